"""A preset's groups of features, as named columns."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from paracore.text.tokens import words
from pid.embeddings.vectors import Embeddings
from pid.features import factors, weighted
from pid.features.alignment import align
from pid.features.analysis import Analyser
from pid.features.mismatch import mismatch_features
from pid.features.order import order_features
from pid.features.overlap import overlap_features, soft_features
from pid.features.relations import Relations
from pid.tfkld.weights import UnitWeights

if TYPE_CHECKING:
    from pid.features.mt import MtMetrics

TextPair = tuple[str, str]


def ordered(a: str, b: str) -> TextPair:
    """The shorter sentence first. Every pair passes through here, so (a, b) and (b, a) score the same."""
    return (a, b) if (_size(a), a) <= (_size(b), b) else (b, a)


def _size(text: str) -> int:
    return len("".join(text.split()))


class Featurizer:
    """`fixed` features need no labels and are computed once; `weighted` ones follow the units' weights."""

    def __init__(
        self,
        groups: Sequence[str],
        embeddings: Embeddings | None,
        relations: Relations | None,
        metrics: "MtMetrics | None",
    ) -> None:
        self.groups = groups
        self.embeddings = embeddings
        self.relations = relations if "extended" in groups else None
        self.metrics = metrics if "mt" in groups else None
        self._analyser = Analyser(embeddings, self.relations) if embeddings and self.relations else None

    def units(self, text: str) -> list[str]:
        if "factors" in self.groups:
            return factors.ngram_units(text)
        return self.embeddings.units(text) if self.embeddings else words(text)

    def names(self, weights: UnitWeights | None) -> list[str]:
        width = weights.embeddings.width if weights else 0
        by_group = {
            "vectors": weighted.vector_names(width),
            "discriminativity": weighted.DISCRIMINATIVITY,
            "factors": factors.factor_names(width),
        }
        return [
            *self._fixed_row("a", "a"),
            *(name for group in self.groups for name in by_group.get(group, ())),
        ]

    def fixed(self, pairs: Iterable[TextPair]) -> np.ndarray:
        return np.array([np.fromiter(self._fixed_row(a, b).values(), np.float32) for a, b in pairs])

    def weighted(self, pairs: weighted.UnitPairs, weights: UnitWeights | None) -> np.ndarray:
        if weights is None:
            return np.zeros((len(pairs), 0), np.float32)
        by_group = {
            "vectors": weighted.vector_features,
            "discriminativity": weighted.discriminativity_features,
            "factors": factors.factor_features,
        }
        blocks = [by_group[group](pairs, weights) for group in self.groups if group in by_group]
        return np.hstack(blocks, dtype=np.float32)

    def _fixed_row(self, a: str, b: str) -> dict[str, float]:
        row = dict(self.metrics.features(a, b)) if self.metrics else {}
        if self._analyser:
            first, second = self._analyser.analyse(a), self._analyser.analyse(b)
            alignment = align(first, second, self._analyser.relations)
            row |= overlap_features(first, second)
            row |= soft_features(first, second, alignment)
            row |= order_features(first, second, alignment)
            row |= mismatch_features(first, second, alignment, self._analyser.relations)
        return row
