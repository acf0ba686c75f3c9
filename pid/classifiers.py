"""Fitted classifiers as plain arrays, so that prediction needs NumPy alone. Scores are log-odds."""

from dataclasses import dataclass, replace

import numpy as np

_ROWS_AT_ONCE = 128


@dataclass(frozen=True)
class Linear:
    """`centre` is the mean of the training features, against which a contribution is measured."""

    weights: np.ndarray
    centre: np.ndarray
    bias: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        return ((features - self.centre) * self.weights).sum(axis=1) + self.bias

    def contributions(self, row: np.ndarray) -> np.ndarray:
        return (row - self.centre) * self.weights

    def rescaled(self, slope: float, shift: float) -> "Linear":
        return Linear(self.weights * slope, self.centre, self.bias * slope + shift)


@dataclass(frozen=True)
class Trees:
    """Boosted trees in one table of nodes. A leaf is both of its own children.

    `values` holds, for an inner node too, the mean score of the training pairs that pass it.
    """

    roots: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    values: np.ndarray
    depth: np.ndarray
    bias: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        scores = np.empty(len(features))
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = features[start : start + _ROWS_AT_ONCE]
            scores[start : start + _ROWS_AT_ONCE] = self.values[self._paths(rows)[-1]].sum(
                axis=1, dtype=float
            )
        return scores + self.bias

    def contributions(self, row: np.ndarray) -> np.ndarray:
        """Each split is credited with the change of mean score that it causes (Saabas's method)."""
        path = np.concatenate(self._paths(row[None]))
        changes = np.diff(self.values[path], axis=0)
        return np.bincount(self.features[path[:-1]].ravel(), changes.ravel(), len(row))

    def rescaled(self, slope: float, shift: float) -> "Trees":
        return replace(self, values=(self.values * slope).astype(np.float32), bias=self.bias * slope + shift)

    def _paths(self, rows: np.ndarray) -> list[np.ndarray]:
        """For each depth, the node that each row has reached in each tree."""
        starts = np.arange(len(rows))[:, None] * rows.shape[1]
        path = [np.broadcast_to(self.roots, (len(rows), len(self.roots)))]
        for _ in range(int(self.depth)):
            nodes = path[-1]
            goes_right = rows.take(starts + self.features.take(nodes)) > self.thresholds.take(nodes)
            path.append(self.children.take(2 * nodes + goes_right))
        return path


Classifier = Linear | Trees


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -scores))
