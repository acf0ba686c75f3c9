"""The difference between a source and its paraphrase, as edits of whole words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from dge_jax.results import Edit
from paracore.text.tokens import Token, tokenize, words

# Past this many pairs of words, all that lies between the first and last difference is one edit.
_MAX_CELLS = 250_000
# Less than a kept word, so that an entry never explains words that simply stayed.
_ENTRY_GAIN = 0.75

_Pair = tuple[str, str]


class _Step(NamedTuple):
    """A move through the alignment that consumes source and output tokens together."""

    old_words: int
    new_words: int
    gain: float
    entry: _Pair | None


_KEPT = _Step(1, 1, 1.0, None)


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for edit in edits:
        if edit.start < position or source[edit.start : edit.end] != edit.old:
            raise ValueError(f"{edit} is out of order or does not fit the source")
        pieces += [source[position : edit.start], edit.new]
        position = edit.end
    return "".join(pieces) + source[position:]


def _starts(keys: list[str], phrase: list[str]) -> list[int]:
    return [i for i, key in enumerate(keys) if [key] == phrase[:1] and keys[i : i + len(phrase)] == phrase]


def _entry_steps(
    old: list[Token], new: list[Token], entries: Sequence[_Pair]
) -> dict[tuple[int, int], list[_Step]]:
    old_keys, new_keys = [token.key for token in old], [token.key for token in new]
    steps = defaultdict(list)
    for rank, entry in enumerate(entries):
        phrase, paraphrase = words(entry[0]), words(entry[1])
        if not (targets := _starts(new_keys, paraphrase)):
            continue
        shared = (Counter(phrase) & Counter(paraphrase)).total()
        step = _Step(len(phrase), len(paraphrase), shared + _ENTRY_GAIN + 0.01 / (1 + rank), entry)
        for i in _starts(old_keys, phrase):
            for j in targets:
                steps[i, j].append(step)
    return steps


def _spellings(text: str, tokens: list[Token]) -> list[str]:
    """Each token as written. "Do" and "n't" stay or go together, so that no edit begins inside "don't"."""
    spellings = [text[token.start : token.end] for token in tokens]
    for i in range(1, len(tokens)):
        if tokens[i].key == "n't":
            spellings[i - 1], spellings[i] = spellings[i - 1] + " n't", spellings[i - 1] + spellings[i]
    return spellings


def _align(
    old: list[str], new: list[str], entry_steps: dict[tuple[int, int], list[_Step]]
) -> list[tuple[int, int, _Step]]:
    """A longest common subsequence in which an entry may also join its phrase to its paraphrase."""
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    chosen = {}
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1])
            for step in entry_steps.get((i, j), []) + ([_KEPT] if old[i] == new[j] else []):
                total = step.gain + best[i + step.old_words][j + step.new_words]
                if total >= best[i][j]:
                    best[i][j], chosen[i, j] = total, step
    path, i, j = [], 0, 0
    while i < len(old) and j < len(new):
        if (i, j) in chosen:
            path.append((i, j, step := chosen[i, j]))
            i, j = i + step.old_words, j + step.new_words
        elif best[i + 1][j] >= best[i][j + 1]:
            i += 1
        else:
            j += 1
    return path


def _shared_length(a: Sequence[str], b: Sequence[str]) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _trimmed(start: int, old: str, new: str) -> Edit:
    """The edit of a stretch between kept words, without the white space that both sides share."""
    skip = min(_shared_length(old, new), len(old) - len(old.lstrip()))
    old, new = old[skip:], new[skip:]
    cut = min(_shared_length(old[::-1], new[::-1]), len(old) - len(old.rstrip()))
    old, new = old[: len(old) - cut], new[: len(new) - cut]
    return Edit(start + skip, start + skip + len(old), old, new)


def _credit_moves(edits: list[Edit], entries: Sequence[_Pair]) -> tuple[Edit, ...]:
    """Credits an entry whose paraphrase was written in another place than its phrase stood."""
    removed = [key for edit in edits if edit.entry is None for key in [*words(edit.old), ""]]
    unused = [entry for entry in entries if _starts(removed, words(entry[0]))]

    def credited(edit: Edit) -> Edit:
        written = words(edit.new)
        return replace(edit, entry=next((pair for pair in unused if _starts(written, words(pair[1]))), None))

    return tuple(edit if edit.entry else credited(edit) for edit in edits)


def _ends_only(old: list[str], new: list[str]) -> list[tuple[int, int, _Step]]:
    head = _shared_length(old, new)
    tail = _shared_length(old[head:][::-1], new[head:][::-1])
    kept = [(i, i) for i in range(head)] + [(len(old) - i, len(new) - i) for i in range(tail, 0, -1)]
    return [(i, j, _KEPT) for i, j in kept]


def find_edits(source: str, text: str, entries: Iterable[tuple[str, str]] = ()) -> tuple[Edit, ...]:
    """Sorted, disjoint edits that turn `source` into exactly `text`. Earlier `entries` are credited first."""
    if source == text:
        return ()
    pairs = [(entry[0], entry[1]) for entry in entries]
    old, new = tokenize(source), tokenize(text)
    spellings = _spellings(source, old), _spellings(text, new)
    if len(old) * len(new) > _MAX_CELLS:
        path = _ends_only(*spellings)
    else:
        path = _align(*spellings, _entry_steps(old, new, pairs))
    edits, old_at, new_at = [], 0, 0
    for i, j, step in path:
        start, new_start = old[i].start, new[j].start
        edits.append(_trimmed(old_at, source[old_at:start], text[new_at:new_start]))
        old_at, new_at = old[i + step.old_words - 1].end, new[j + step.new_words - 1].end
        edits.append(Edit(start, old_at, source[start:old_at], text[new_start:new_at], step.entry))
    edits.append(_trimmed(old_at, source[old_at:], text[new_at:]))
    return _credit_moves([edit for edit in edits if edit.old != edit.new], pairs)
