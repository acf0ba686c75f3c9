"""Fitting the classifiers with scikit-learn, and turning them into arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from pid.classifiers import Linear, Trees

# More of these can only count against a paraphrase, whatever noise the labels hold.
_AGAINST = (
    "numbers_changed",
    "numbers_unmatched",
    "names_changed",
    "names_unmatched",
    "negation_changed",
    "antonyms",
    "reversed_roles",
    "question_word_changed",
    "person_changed",
    "gender_changed",
)
_MAX_DEPTH = 8


def fit_majority(labels: np.ndarray, weights: np.ndarray) -> Linear:
    share = np.average(labels, weights=weights)
    return Linear(np.zeros(0), np.zeros(0), np.log(share / (1 - share)))


def fit_svm(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, cost: float, scales: np.ndarray
) -> Linear:
    """LIBLINEAR's L2-loss SVM on standardised features, each then multiplied by its entry of `scales`."""
    centre, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    factors = np.divide(scales, spread, out=np.zeros_like(spread), where=spread > 1e-9)
    svm = LinearSVC(C=cost, dual=False, tol=1e-3).fit((features - centre) * factors, labels, weights)
    return Linear(svm.coef_[0] * factors, centre, svm.intercept_[0])


def fit_trees(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, names: Sequence[str], trees: int, seed: int
) -> Trees:
    booster = HistGradientBoostingClassifier(
        learning_rate=0.07,
        max_iter=trees,
        max_leaf_nodes=40,
        max_depth=_MAX_DEPTH,
        min_samples_leaf=int(np.clip(len(labels) // 50, 2, 60)),
        l2_regularization=20,
        max_features=0.3,
        max_bins=63,
        monotonic_cst=[-(name in _AGAINST) for name in names],
        early_stopping=False,
        random_state=seed,
    )
    return export_trees(booster.fit(features, labels, weights))


def export_trees(booster: Any) -> Trees:
    """scikit-learn offers no public view of these trees; a test holds the result to its own scores."""
    tables = [predictor.nodes for (predictor,) in booster._predictors]
    sizes = [len(table) for table in tables]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes, own = np.concatenate(tables), np.arange(sum(sizes))
    leaf = nodes["is_leaf"].astype(bool)
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    children[leaf] = own[leaf, None]
    values = nodes["value"].copy()
    for node in own[~leaf][::-1]:  # Children come after their parent.
        values[node] = np.average(values[children[node]], weights=nodes["count"][children[node]])
    return Trees(
        roots.astype(np.int32),
        nodes["feature_idx"].astype(np.int32),
        nodes["num_threshold"].astype(np.float64),
        children.astype(np.int32),
        values.astype(np.float32),
        np.array(nodes["depth"].max()),
        np.array(booster._baseline_prediction.item()),
    )


def platt_scaling(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The slope and shift that make held-out scores log-odds. A few scores that mislead change nothing."""
    fitted = LogisticRegression(C=10).fit(scores[:, None], labels, weights)
    slope, shift = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
    return (slope, shift) if slope > 0 else (1.0, 0.0)
