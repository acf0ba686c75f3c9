"""De-duplication: average linkage, in which the vectors propose each merge and the identifier decides."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pid.limits import is_too_long
from pid.mining.conflicts import Facts
from pid.mining.linkage import Merge, agglomerate
from pid.mining.pairs import Scorer
from pid.mining.search import Edges, Space, Vectors, copies, neighbour_pairs

_NEIGHBOURS = 20
# A typical pair that is this far from the threshold decides alone.
_MARGIN = 0.15
# What a pair loses in log-odds for each unit of cosine below `Space.sure`. Chosen on Quora's train split.
_DOUBT = 10
_MOST_MEMBERS_TO_COMPARE = 200
# The longer the list, the more groups lie near each one, so its lines share an allowance of refusals.
_REFUSALS, _FEWEST_REFUSALS = 30_000, 2


class Deduplicated(NamedTuple):
    """A value for each line. Groups are numbered from 1, in the order of their first lines."""

    group: list[int]
    representative: list[bool]


def dedupe(sentences: Sequence[str], space: Space, score: Scorer, threshold: float) -> Deduplicated:
    """An empty line stands alone, and one too long to judge is grouped only with its copies."""
    distinct = copies(sentences)
    places = [own for own in distinct if not is_too_long(sentences[own[0]])]
    texts = [sentences[own[0]] for own in places]
    vectors, facts = space.embed(texts), list(map(Facts.of, texts))
    judge = _MergeJudge(texts, vectors, facts, score, threshold, space.sure)
    leader = list(range(len(sentences)))
    for own in distinct:
        for at in own:
            leader[at] = own[0]
    for members in agglomerate(vectors, _edges(vectors, facts, space.alike), space.alike, judge):
        centre = np.array([len(places[member]) for member in members]) @ vectors[members]
        # Two lines are equally near their centre, and rounding must not choose between them.
        nearness = vectors[members] @ centre
        chosen = members[np.argmax(nearness >= nearness.max() * (1 - 1e-5))]
        for at in itertools.chain.from_iterable(places[member] for member in members):
            leader[at] = places[chosen][0]
    numbers = {first: number for number, first in enumerate(dict.fromkeys(leader), 1)}
    return Deduplicated([numbers[own] for own in leader], [own == at for at, own in enumerate(leader)])


def _edges(vectors: Vectors, facts: Sequence[Facts], least: float) -> Edges:
    """Lines with the same numbers are also searched apart, lest "order 17" be lost among other orders."""
    by_numbers = defaultdict(list)
    for row, own in enumerate(facts):
        by_numbers[own.numbers].append(row)
    parts = [rows for numbers, rows in by_numbers.items() if numbers and len(rows) > 1]
    found = [
        rows[neighbour_pairs(vectors[rows], None, [least] * _NEIGHBOURS)]
        for rows in (np.arange(len(facts)), *map(np.array, parts))
    ]
    return np.unique(np.concatenate(found), axis=0)


def _identity(group: list[int]) -> tuple[int, int]:
    """Groups only grow, so a member and the size name one."""
    return group[0], len(group)


class _MergeJudge:
    """Estimates the mean probability across two groups from a typical pair, the farthest and the nearest."""

    def __init__(
        self,
        texts: Sequence[str],
        vectors: Vectors,
        facts: Sequence[Facts],
        score: Scorer,
        threshold: float,
        sure: float,
    ) -> None:
        self._texts, self._vectors, self._facts = texts, vectors, facts
        self._score, self._threshold, self._sure = score, threshold, sure
        self._known: dict[tuple[int, int], float] = {}
        self._refusals = Counter[tuple[int, int]]()
        self._patience = max(_FEWEST_REFUSALS, _REFUSALS // max(len(texts), 1))

    def __call__(self, merges: Sequence[Merge]) -> list[bool]:
        samples = [
            [] if self._given_up(merge) or self._conflict(*merge) else self._sample(*merge)
            for merge in merges
        ]
        self._ask(sample[0] for sample in samples if sample)
        for sample in samples:
            if sample and abs(self._known[sample[0]] - self._threshold) >= _MARGIN:
                del sample[1:]
        self._ask(itertools.chain(*samples))
        verdicts = [
            bool(sample and np.mean([self._known[pair] for pair in sample]) >= self._threshold)
            for sample in samples
        ]
        for merge, sample, agreed in zip(merges, samples, verdicts, strict=True):
            if sample and not agreed:
                self._refusals.update(map(_identity, merge))
        return verdicts

    def _given_up(self, merge: Merge) -> bool:
        """The model has refused both groups their nearer partners. A rule's refusals cost nothing."""
        return all(self._refusals[_identity(group)] >= self._patience for group in merge)

    def _conflict(self, one: list[int], other: list[int]) -> bool:
        return any(self._facts[a].conflict(self._facts[b]) for a in one for b in other)

    def _sample(self, one: list[int], other: list[int]) -> list[tuple[int, int]]:
        one, other = (group[:: 1 + len(group) // _MOST_MEMBERS_TO_COMPARE] for group in (one, other))
        order = np.argsort(self._vectors[one] @ self._vectors[other].T, axis=None, kind="stable")
        cells = (divmod(int(order[rank]), len(other)) for rank in (len(order) // 2, 0, -1))
        pairs = ((one[row], other[column]) for row, column in cells)
        return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))

    def _ask(self, pairs: Iterable[tuple[int, int]]) -> None:
        if new := [pair for pair in pairs if pair not in self._known]:
            scores = self._score([(self._texts[a], self._texts[b]) for a, b in new])
            # Nearness never adds to a score, since near misses are the nearest pairs of all.
            gaps = np.maximum(self._sure - np.einsum("nh,nh->n", *self._vectors[np.transpose(new)]), 0)
            scores = scores / (scores + (1 - scores) * np.exp(_DOUBT * gaps))
            self._known.update(zip(new, scores.tolist(), strict=True))
