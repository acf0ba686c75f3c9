"""Confidence intervals, and tests of whether two systems differ on the same sentences."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from paracore.errors import UserError
from paracore.metrics.statistics import Statistics, check_aligned, ratio

Labels = Sequence[bool] | Sequence[int] | np.ndarray

# Random numbers drawn at once, which bounds the memory for any number of sentences.
_BATCH_CELLS = 1 << 21
# Sums taken in another order differ in their last digits, and a tie must count as a tie.
_ROUNDING = 1e-9


def bootstrap_interval(
    statistics: Statistics, samples: int = 1000, confidence: float = 0.95, seed: int = 0
) -> tuple[float, float]:
    """The percentile interval of the score over test sets drawn with replacement (Koehn 2004)."""
    rows, random = statistics.rows, np.random.default_rng(seed)
    count = len(rows)
    scores = []
    for size in _batches(samples, count):
        drawn = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * count).reshape(size, count)
        scores.append(statistics.formula(times.astype(float) @ rows))
    low, high = np.quantile(np.concatenate(scores), [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def paired_test(first: Statistics, second: Statistics, trials: int = 10_000, seed: int = 0) -> float:
    """The two-sided p-value of approximate randomisation (Noreen 1989) for two systems on one metric.

    Each trial swaps the two systems' outputs on a random half of the sentences.
    """
    check_aligned(**{"sentences in one system": first.rows, "in the other": second.rows})
    changes = second.rows - first.rows
    changes = changes[changes.any(axis=1)]
    totals = first.rows.sum(axis=0), second.rows.sum(axis=0)
    observed = abs(first.score - second.score)
    random = np.random.default_rng(seed)
    as_large = 0
    for size in _batches(trials, len(changes)):
        moved = random.integers(2, size=(size, len(changes)), dtype=bool).astype(float) @ changes
        # Counts that should cancel may end a hair below zero.
        ours, theirs = np.maximum(totals[0] + moved, 0), np.maximum(totals[1] - moved, 0)
        as_large += int((abs(first.formula(ours) - first.formula(theirs)) >= observed - _ROUNDING).sum())
    return (as_large + 1) / (trials + 1)


def approximate_randomization(
    labels: Labels,
    first: Labels,
    second: Labels,
    metric: Literal["accuracy", "f1"] = "accuracy",
    trials: int = 10_000,
    seed: int = 0,
) -> float:
    """`paired_test` for the predictions of two binary classifiers."""
    systems = (classifier_statistics(labels, predictions, metric) for predictions in (first, second))
    return paired_test(next(systems), next(systems), trials, seed)


def classifier_statistics(
    labels: Labels, predictions: Labels, metric: Literal["accuracy", "f1"]
) -> Statistics:
    """Accuracy, or F1 of the positive class, from 0 to 1."""
    check_aligned(labels=labels, predictions=predictions)
    truth, guess = np.asarray(labels, float), np.asarray(predictions, float)
    if not np.isin([truth, guess], (0, 1)).all():
        raise UserError("labels and predictions must be true or false, not probabilities")
    if metric == "accuracy":
        return Statistics(np.column_stack([truth == guess, np.ones(len(truth))]), _fraction)
    if metric == "f1":
        return Statistics(np.column_stack([2 * truth * guess, truth + guess]), _fraction)
    raise UserError(f"no metric {metric!r}; choose accuracy or f1")


def _fraction(totals: np.ndarray) -> np.ndarray:
    return ratio(totals[..., 0], totals[..., 1])


def _batches(total: int, width: int) -> Iterator[int]:
    if total < 1:
        raise UserError(f"resampling needs at least one trial, not {total}")
    step = max(1, _BATCH_CELLS // max(1, width))
    return (min(step, total - done) for done in range(0, total, step))
