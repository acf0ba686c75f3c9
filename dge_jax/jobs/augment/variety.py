"""Chooses each utterance's new lines for what they add to its label: new wording that is surely sound."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dge_jax.constraints.promises import copy_key
from dge_jax.jobs.augment.drawing import Drawn
from dge_jax.jobs.augment.utterances import Utterance, carried_over
from paracore.text.tokens import words
from paracore.text.wordlists import STOP_WORDS

# What a sure fault weighs against novelty. Of those tried on dev, the highest that gained four points.
CAUTION = 4.0
# The worth of a new pair of words, beside a new word.
_PAIR = 0.1


class Selection(NamedTuple):
    """`missing` counts the lines that were asked for and not delivered, by cause."""

    added: list[list[Utterance]]
    missing: Counter[str]


class _Wording:
    """How many of one label's lines hold each word, and each pair of words."""

    def __init__(self) -> None:
        self._words, self._pairs, self._lines = Counter[str](), Counter[tuple[str, str]](), 0

    def add(self, keys: Sequence[str]) -> None:
        self._words.update(set(keys))
        self._pairs.update(set(itertools.pairwise(keys)))
        self._lines += 1

    def novelty(self, keys: Sequence[str]) -> float:
        """A stop word that most lines share counts against it: a classifier would take it for a cue."""
        distinct = dict.fromkeys(keys)
        new_words = sum(1 / (1 + self._words[key]) ** 2 for key in distinct)
        new_pairs = sum(1 / (1 + self._pairs[pair]) ** 2 for pair in itertools.pairwise(keys))
        worn = sum(self._words[key] for key in distinct if key in STOP_WORDS) / self._lines
        return (new_words + _PAIR * new_pairs - worn) / math.sqrt(len(distinct))


def _keys(text: str) -> list[str]:
    return [key for key in words(text) if any(map(str.isalnum, key))] or [text]


def select(
    utterances: Sequence[Utterance], drawn: Sequence[Drawn], n: int, caution: float = CAUTION
) -> Selection:
    """The utterances take one line each in turn, so that none uses up what another could have said."""
    used = defaultdict[str | None, _Wording](_Wording)
    for one in utterances:
        used[one.label].add(_keys(one.text))
    added: list[list[Utterance]] = [[] for _ in utterances]
    left = [{text: _keys(text) for text in own.usable} for own in drawn]
    refused = [list(own.refused) for own in drawn]
    taken, bags = set(), set()
    for _, (at, source) in itertools.product(range(n), enumerate(utterances)):
        wording, chances = used[source.label], drawn[at].usable
        worth = {text: wording.novelty(keys) + caution * chances[text] for text, keys in left[at].items()}
        for text in sorted(worth, key=worth.__getitem__, reverse=True):
            keys, key = left[at].pop(text), copy_key(text)
            if key in taken or (at, *sorted(keys)) in bags:
                refused[at].append("repeat" if key in taken else "reordering")
            elif new := carried_over(source, text):
                added[at].append(new)
                taken.add(key)
                bags.add((at, *sorted(keys)))
                wording.add(keys)
                break
    missing = Counter[str]()
    for lines, causes, own in zip(added, refused, drawn, strict=True):
        missing.update([*causes, *[own.reason or "too_few"] * n][: n - len(lines)])
    return Selection(added, missing)
