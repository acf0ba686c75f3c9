"""Examples as padded arrays.

Axis names, here and in the model: `batch`; `source` and `target` positions; `entries` (the paper's M);
`packed`, the tokens of one side of all entries end to end; `keys`, which is source then packed;
`queries`, target positions in training and beams in a search; `embed`, `hidden` and `vocab` widths.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from dge_jax.data.config import DataConfig
from dge_jax.data.examples import Example, PhrasePair
from dge_jax.data.vocabulary import BOS, EOS, UNK, Vocabulary

CONTEXT, GLOSS = 3, 6


class Entries(NamedTuple):
    """`*_entry` gives the entry that each packed token belongs to, counted from 1; 0 is padding."""

    old: Int[np.ndarray, "batch packed"]
    old_entry: Int[np.ndarray, "batch packed"]
    new: Int[np.ndarray, "batch packed"]
    new_entry: Int[np.ndarray, "batch packed"]


class Steering(NamedTuple):
    tag: Int[np.ndarray, " batch"]
    marked: Bool[np.ndarray, "batch keys"]
    # The source position where each packed token's entry stands, counted from 1; 0 is nowhere.
    anchor: Int[np.ndarray, "batch packed"]
    # The tokens before each key, nearest last, once the marked entries have been applied.
    preceding: Int[np.ndarray, "batch keys context"]
    # How often each key's token occurs before it in that same text.
    earlier: Int[np.ndarray, "batch keys"]
    # The first tokens of the text behind a slot; padding at every other position.
    gloss: Int[np.ndarray, "batch source gloss"]


class Inputs(NamedTuple):
    source: Int[np.ndarray, "batch source"]
    entries: Entries | None
    steering: Steering | None


class Batch(NamedTuple):
    """In training, `step` holds the update's number in each row."""

    inputs: Inputs
    target: Int[np.ndarray, "batch target"]
    step: Int[np.ndarray, " batch"] | None = None


def length_of(words: Sequence[str], vocabulary: Vocabulary) -> int:
    """Tokens, with the end of sentence."""
    return len(vocabulary.encode(words)) + 1


def fitting_pairs(
    phrase_pairs: Sequence[PhrasePair], vocabulary: Vocabulary, config: DataConfig
) -> list[PhrasePair]:
    """The best hints, in order, that fit the room a sentence has for them."""
    kept: list[PhrasePair] = []
    old_used = new_used = 0
    for phrase_pair in phrase_pairs:
        old, new = len(vocabulary.encode(phrase_pair.old)), len(vocabulary.encode(phrase_pair.new))
        if len(kept) < config.entries and max(old_used + old, new_used + new) <= config.entry_tokens:
            kept.append(phrase_pair)
            old_used, new_used = old_used + old, new_used + new
    return kept


def to_batch(
    examples: Sequence[Example],
    vocabulary: Vocabulary,
    config: DataConfig,
    rows: int,
    widths: tuple[int, int],
) -> Batch:
    """`widths` are the source's and the target's. Rows past the examples are padding and add no loss."""

    def blank(*shape: int) -> np.ndarray:
        return np.zeros((rows, *shape), np.int32)

    packed, keys = config.entry_tokens, widths[0] + config.entry_tokens
    source, target = blank(widths[0]), blank(widths[1])
    source[:, 0] = EOS
    entries = Entries(*(blank(packed) for _ in Entries._fields)) if config.entries else None
    steering = None
    if config.steering:
        steering = Steering(
            blank(),
            blank(keys).astype(bool),
            blank(packed),
            blank(keys, CONTEXT),
            blank(keys),
            blank(widths[0], GLOSS),
        )
    for row, example in enumerate(examples):
        _put(source[row], [*vocabulary.encode(example.source), EOS])
        _put(target[row], [*vocabulary.encode(example.target), EOS])
        phrase_pairs = fitting_pairs(example.phrase_pairs, vocabulary, config)
        if entries:
            _pack(
                [phrase_pair.old for phrase_pair in phrase_pairs],
                vocabulary,
                entries.old[row],
                entries.old_entry[row],
            )
            _pack(
                [phrase_pair.new for phrase_pair in phrase_pairs],
                vocabulary,
                entries.new[row],
                entries.new_entry[row],
            )
        if steering:
            steering.tag[row] = example.tag
            _steer(example.source, phrase_pairs, vocabulary, Steering(*(array[row] for array in steering)))
            for slot, words in example.glosses:
                tokens = [token for token in dict.fromkeys(vocabulary.encode(words)) if token != UNK][:GLOSS]
                steering.gloss[row, source[row] == vocabulary.encode_word(slot), : len(tokens)] = tokens
    return Batch(Inputs(source, entries, steering), target)


def _put(row: np.ndarray, values: Sequence[int]) -> None:
    row[: len(values)] = values


def _pack(
    phrases: Sequence[Sequence[str]], vocabulary: Vocabulary, ids: np.ndarray, owner: np.ndarray
) -> None:
    spelled = [vocabulary.encode(phrase) for phrase in phrases]
    _put(ids, [token for phrase in spelled for token in phrase])
    _put(owner, [number for number, phrase in enumerate(spelled, 1) for _ in phrase])


def _steer(
    words: Sequence[str], phrase_pairs: Sequence[PhrasePair], vocabulary: Vocabulary, row: Steering
) -> None:
    spelled = [*map(vocabulary.encode_word, words), (EOS,)]
    offsets = [0, *itertools.accumulate(map(len, spelled))]
    marks = {
        phrase_pair.start: phrase_pair
        for phrase_pair in phrase_pairs
        if phrase_pair.marked and phrase_pair.start is not None
    }

    def describe(key: int, tokens: Sequence[int], before: list[int], marked: bool) -> None:
        before = before.copy()
        for at, token in enumerate(tokens, key):
            row.preceding[at], row.earlier[at], row.marked[at] = (
                before[-CONTEXT:],
                before.count(token),
                marked,
            )
            before.append(token)

    edited, prefixes, marked_until = [BOS] * CONTEXT, [], 0
    for at, tokens in enumerate(spelled):
        prefixes.append(edited)
        if at in marks:
            marked_until = at + len(marks[at].old)
        describe(offsets[at], tokens, edited, at < marked_until)
        if at in marks:
            edited = edited + vocabulary.encode(marks[at].new)
        elif at >= marked_until:
            edited = [*edited, *tokens]

    used, first_packed = 0, len(row.marked) - len(row.anchor)
    for phrase_pair in phrase_pairs:
        new = vocabulary.encode(phrase_pair.new)
        describe(
            first_packed + used,
            new,
            [0] * CONTEXT if phrase_pair.start is None else prefixes[phrase_pair.start],
            phrase_pair.marked,
        )
        row.anchor[used : used + len(new)] = (
            0 if phrase_pair.start is None else offsets[phrase_pair.start] + 1
        )
        used += len(new)
