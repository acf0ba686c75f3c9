"""Scores of an identifier on labelled pairs."""

from dataclasses import dataclass

import numpy as np

from paracore.errors import UserError

THRESHOLD = 0.5
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Evaluation:
    """All but `pairs` run from 0 to 1. `majority` is the accuracy of always giving the commoner label.

    `calibration_error` is the mean gap between probability and observed rate, over ten equal bins.
    """

    pairs: int
    accuracy: float
    f1: float
    precision: float
    recall: float
    majority: float
    calibration_error: float


def check_threshold(threshold: float) -> None:
    if not 0 < threshold <= 1:
        raise UserError(f"the threshold must be above 0 and at most 1, not {threshold}")


def evaluate(probabilities: np.ndarray, labels: np.ndarray, threshold: float = THRESHOLD) -> Evaluation:
    if not len(labels):
        raise UserError("there are no labelled pairs to evaluate")
    said = probabilities >= threshold
    right, accepted, positive = int((said & labels).sum()), int(said.sum()), int(labels.sum())
    bins = np.minimum(probabilities * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return Evaluation(
        pairs=len(labels),
        accuracy=float((said == labels).mean()),
        f1=2 * right / max(accepted + positive, 1),
        precision=right / max(accepted, 1),
        recall=right / max(positive, 1),
        majority=max(positive, len(labels) - positive) / len(labels),
        calibration_error=float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels)),
    )
