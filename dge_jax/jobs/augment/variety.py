"""Chooses each utterance's new lines for what they add to its label: new words and new shapes."""

import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from dge_jax.constraints.promises import copy_key
from dge_jax.jobs.augment.drawing import Drawn
from dge_jax.jobs.augment.utterances import Utterance, carried_over
from paracore.text.tokens import words
from paracore.text.wordlists import FUNCTION_WORDS

# Of new words, new pairs of words, a new set of content words and a new frame of function words.
_WEIGHTS = (2.0, 1.0, 0.25, 0.25)
_SURENESS = 0.5


class Selection(NamedTuple):
    """`missing` counts the lines that were asked for and not delivered, by cause."""

    added: list[list[Utterance]]
    missing: Counter[str]


class _Traits(NamedTuple):
    kinds: tuple[Sequence[Hashable], ...]
    bag: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "_Traits":
        keys = [key for key in words(text) if any(map(str.isalnum, key))] or [text]
        frame = [key for key, _ in itertools.groupby(key if key in FUNCTION_WORDS else "_" for key in keys)]
        content = frozenset(keys) - FUNCTION_WORDS
        return cls(
            (keys, list(itertools.pairwise(["", *keys])), [content], [" ".join(["", *frame])]),
            tuple(sorted(keys)),
        )

    def novelty(self, used: Counter[Hashable]) -> float:
        return sum(
            weight * statistics.fmean(1 / (1 + used[trait]) ** 2 for trait in kind)
            for weight, kind in zip(_WEIGHTS, self.kinds, strict=True)
        )


def select(utterances: Sequence[Utterance], drawn: Sequence[Drawn], n: int) -> Selection:
    """The utterances take one line each in turn, so that none uses up what another could have said."""
    used = defaultdict[str | None, Counter[Hashable]](Counter)
    for one in utterances:
        used[one.label].update(itertools.chain(*_Traits.of(one.text).kinds))
    added: list[list[Utterance]] = [[] for _ in utterances]
    left = [{text: _Traits.of(text) for text in own.usable} for own in drawn]
    refused = [list(own.refused) for own in drawn]
    taken, bags = set(), set()
    for _, (at, source) in itertools.product(range(n), enumerate(utterances)):
        counts, chances = used[source.label], drawn[at].usable
        worth = {text: own.novelty(counts) + _SURENESS * chances[text] for text, own in left[at].items()}
        for text in sorted(worth, key=worth.__getitem__, reverse=True):
            traits, key = left[at].pop(text), copy_key(text)
            if key in taken or (at, traits.bag) in bags:
                refused[at].append("repeat" if key in taken else "reordering")
            elif new := carried_over(source, text):
                added[at].append(new)
                taken.add(key)
                bags.add((at, traits.bag))
                counts.update(itertools.chain(*traits.kinds))
                break
    missing = Counter[str]()
    for lines, causes, own in zip(added, refused, drawn, strict=True):
        missing.update([*causes, *[own.reason or "too_few"] * n][: n - len(lines)])
    return Selection(added, missing)
