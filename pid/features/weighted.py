"""Features of the two sentences' weighted units."""

from collections.abc import Sequence

import numpy as np

from pid.features.overlap import cosine
from pid.tfkld.weights import Units, UnitWeights

UnitPairs = Sequence[tuple[Units, Units]]
DISCRIMINATIVITY = (
    "kld_cosine",
    "kld_shared",
    "kld_heaviest_shared",
    *(f"kld_{name}_{side}" for side in "ab" for name in ("unshared", "heaviest_unshared", "share")),
    "kld_unshared",
)


def vector_names(width: int) -> list[str]:
    return ["vector_cosine", *(f"{kind}[{at}]" for kind in ("sum", "difference") for at in range(width))]


def compare_vectors(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Section 5.1: the cosine, the element-wise sum and the absolute difference of each pair of rows."""
    cosines = [cosine(a, b) for a, b in zip(first, second, strict=True)]
    return np.column_stack([cosines, first + second, np.abs(first - second)])


def sentence_vectors(pairs: UnitPairs, weights: UnitWeights) -> tuple[np.ndarray, np.ndarray]:
    weights.prepare(units for pair in pairs for units in pair)
    vectors = np.array([[weights.vector(units) for units in pair] for pair in pairs], np.float32)
    vectors = vectors.reshape(len(pairs), 2, weights.embeddings.width)
    return vectors[:, 0], vectors[:, 1]


def vector_features(pairs: UnitPairs, weights: UnitWeights) -> np.ndarray:
    return compare_vectors(*sentence_vectors(pairs, weights))


def discriminativity_features(pairs: UnitPairs, weights: UnitWeights) -> np.ndarray:
    """The weight that the sentences share, and the weight that each holds alone."""
    weights.prepare(units for pair in pairs for units in pair)
    rows = []
    for a, b in pairs:
        first, second = (dict(zip(units, weights.weigh(units), strict=True)) for units in (a, b))
        shared = [weight for unit, weight in first.items() if unit in second]
        row = [cosine(weights.vector(a), weights.vector(b)), sum(shared), max(shared, default=0)]
        unshared = 0.0
        for ours, theirs in ((first, second), (second, first)):
            alone = [weight for unit, weight in ours.items() if unit not in theirs]
            row += [sum(alone), max(alone, default=0), sum(alone) / max(sum(ours.values()), 1e-9)]
            unshared += sum(alone)
        rows.append([*row, unshared])
    return np.array(rows, np.float32).reshape(len(pairs), len(DISCRIMINATIVITY))
