"""TF-KLD weights of units, and the back-offs for units that training never saw (section 4)."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from paracore.errors import UserError
from pid.embeddings.neighbours import nearest
from pid.embeddings.vectors import Embeddings

Units = Sequence[str]
SCHEMES = ("none", "tf-idf", "tf-kld")
BACKOFFS = ("knn", "zero", "type-average", "context-average")


@dataclass(frozen=True)
class Weighting:
    """`smoothing` is added to the count of each outcome, shared and unshared, under each label."""

    scheme: str = "tf-kld"
    backoff: str = "knn"
    k: int = 3
    smoothing: float = 0.5

    def __post_init__(self) -> None:
        if self.scheme not in SCHEMES or self.backoff not in BACKOFFS:
            raise UserError(f"the weighting must be one of {SCHEMES}, and the back-off one of {BACKOFFS}")
        if self.k < 1 or not 0 < self.smoothing < math.inf:
            raise UserError("k and the smoothing must be above 0")


@dataclass(frozen=True)
class Weight:
    """`source` is "training", the back-off's name, "unweighted" or "no vector"."""

    unit: str
    weight: float
    source: str
    neighbours: tuple[str, ...] = ()


def bernoulli_kld(p: float, q: float) -> float:
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


def tf_kld(pairs: Iterable[tuple[Units, Units]], labels: Iterable[int], smoothing: float) -> dict[str, float]:
    """KL(p_k || q_k): the chance that a unit of one sentence is in the other, in paraphrases and otherwise.

    Either sentence of a pair may play v, so a shared unit counts twice and an unshared one once.
    """
    held: list[Counter[str]] = [Counter(), Counter()]
    shared: list[Counter[str]] = [Counter(), Counter()]
    for (a, b), label in zip(pairs, map(int, labels), strict=True):
        first, second = set(a), set(b)
        held[label].update([*first, *second])
        shared[label].update(first & second)

    def chance(unit: str, label: int) -> float:
        return (2 * shared[label][unit] + smoothing) / (held[label][unit] + 2 * smoothing)

    return {unit: bernoulli_kld(chance(unit, 1), chance(unit, 0)) for unit in sorted({*held[0], *held[1]})}


def idf(pairs: Sequence[tuple[Units, Units]]) -> dict[str, float]:
    sentences = Counter(unit for pair in pairs for sentence in pair for unit in set(sentence))
    return {unit: math.log(2 * len(pairs) / count) for unit, count in sorted(sentences.items())}


class UnitWeights:
    """Weighs the units of sentences. A unit with no vector is ignored, as in the paper."""

    def __init__(self, known: Mapping[str, float], embeddings: Embeddings, weighting: Weighting) -> None:
        self.known = {unit: weight for unit, weight in known.items() if unit in embeddings.rows}
        self.embeddings = embeddings
        self.weighting = weighting
        self._average = sum(self.known.values()) / max(len(self.known), 1)
        self._borrowed: dict[str, Weight] = {}

    @classmethod
    def fit(
        cls,
        pairs: Sequence[tuple[Units, Units]],
        labels: Iterable[int],
        embeddings: Embeddings,
        weighting: Weighting,
    ) -> "UnitWeights":
        if weighting.scheme == "tf-kld":
            return cls(tf_kld(pairs, labels, weighting.smoothing), embeddings, weighting)
        return cls(idf(pairs) if weighting.scheme == "tf-idf" else {}, embeddings, weighting)

    def prepare(self, sentences: Iterable[Units]) -> None:
        """TF-KLD-KNN: finds the k nearest known units of each unseen one, many to a matrix product."""
        if self.weighting.backoff != "knn" or not self.known:
            return
        rows = self.embeddings.rows
        units = {unit for sentence in sentences for unit in sentence if unit not in self.known}
        unseen = sorted(unit for unit in units if unit in rows and unit not in self._borrowed)
        if not unseen:
            return
        names, directions = self._known_directions
        queries = self.embeddings.directions([rows[unit] for unit in unseen])
        for unit, found in zip(unseen, nearest(queries, directions, self.weighting.k).tolist(), strict=True):
            neighbours = tuple(names[at] for at in found)
            weight = sum(self.known[name] for name in neighbours) / len(neighbours)
            self._borrowed[unit] = Weight(unit, weight, "knn", neighbours)

    def weigh(self, units: Units) -> list[float]:
        known = self.known
        return [
            known[unit] if unit in known else self._unseen(units, at).weight for at, unit in enumerate(units)
        ]

    def explain(self, units: Units) -> list[Weight]:
        return [
            Weight(unit, self.known[unit], "training") if unit in self.known else self._unseen(units, at)
            for at, unit in enumerate(units)
        ]

    def vector(self, units: Units) -> np.ndarray:
        """The sentence's vector: the weighted sum of its units' vectors."""
        rows = [self.embeddings.rows.get(unit, 0) for unit in units]
        return np.array(self.weigh(units), np.float32) @ self.embeddings.take(rows)

    def _unseen(self, units: Units, at: int) -> Weight:
        unit, backoff = units[at], self.weighting.backoff
        if unit not in self.embeddings.rows:
            return Weight(unit, 0.0, "no vector")
        if self.weighting.scheme == "none":
            return Weight(unit, 1.0, "unweighted")
        if backoff == "knn" and self.known:
            if unit not in self._borrowed:
                self.prepare([units])
            return self._borrowed[unit]
        if backoff == "context-average":
            adjacent = tuple(other for other in units[max(at - 1, 0) : at + 2] if other in self.known)
            mean = sum(self.known[other] for other in adjacent) / max(len(adjacent), 1)
            return Weight(unit, mean, backoff, adjacent)
        return Weight(unit, self._average if backoff == "type-average" else 0.0, backoff)

    @functools.cached_property
    def _known_directions(self) -> tuple[list[str], np.ndarray]:
        names = list(self.known)
        return names, self.embeddings.directions([self.embeddings.rows[name] for name in names])
