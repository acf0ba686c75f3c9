"""TF-KLD-KNN as a scikit-learn transformer."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.validation import check_is_fitted

from paracore.errors import UserError
from paracore.storage.files import PathLike
from paracore.values import is_missing
from pid.embeddings.vectors import Embeddings
from pid.features.weighted import UnitPairs, vector_features, vector_names
from pid.limits import checked_labels, checked_pairs
from pid.stored import load_embeddings
from pid.tfkld.weights import UnitWeights, Weighting
from pid.training.cross_fitting import FOLDS, check_labels

Pairs = Iterable[Sequence[str]]


class TfKldKnn(TransformerMixin, BaseEstimator):
    """Turns pairs of sentences into the cosine, sum and absolute difference of their weighted vectors.

    `embeddings` is a folder from `pid embed` or a file of vectors; by default those of `fast`.
    As with scikit-learn's TargetEncoder, `fit_transform` differs from `fit` and then `transform`:
    it weighs each pair by the other folds' labels, unless `in_sample` is set.

    The labels are any two values. Unless they are 0 and 1, the one whose pairs share more units
    is taken to mean a paraphrase.
    """

    def __init__(
        self,
        embeddings: PathLike | None = None,
        *,
        scheme: str = Weighting.scheme,
        backoff: str = Weighting.backoff,
        k: int = Weighting.k,
        smoothing: float = Weighting.smoothing,
        in_sample: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.embeddings = embeddings
        self.scheme = scheme
        self.backoff = backoff
        self.k = k
        self.smoothing = smoothing
        self.in_sample = in_sample
        self.random_state = random_state

    def fit(self, X: Pairs, y: Iterable[Any]) -> "TfKldKnn":
        self._fit(X, y)
        return self

    def transform(self, X: Pairs) -> np.ndarray:
        check_is_fitted(self)
        return vector_features(_units(X, self.weights_.embeddings), self.weights_)

    def fit_transform(self, X: Pairs, y: Any = None, **_: Any) -> np.ndarray:
        units, labels = self._fit(X, () if y is None else y)
        if self.in_sample:
            return vector_features(units, self.weights_)
        embeddings, weighting = self.weights_.embeddings, self.weights_.weighting
        features = np.empty((len(units), len(vector_names(embeddings.width))))
        for rest, fold in StratifiedKFold(FOLDS, shuffle=True, random_state=self.random_state).split(
            labels, labels
        ):
            weights = UnitWeights.fit([units[row] for row in rest], labels[rest], embeddings, weighting)
            features[fold] = vector_features([units[row] for row in fold], weights)
        return features

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(vector_names(self.weights_.embeddings.width), object)

    def _fit(self, pairs: Pairs, given: Iterable[Any]) -> tuple[UnitPairs, np.ndarray]:
        weighting = Weighting(self.scheme, self.backoff, int(self.k), self.smoothing)
        embeddings = load_embeddings(self.embeddings)
        units = _units(pairs, embeddings)
        labels = checked_labels(_are_paraphrases(list(given), units), len(units))
        check_labels(labels)
        self.weights_ = UnitWeights.fit(units, labels, embeddings, weighting)
        return units, np.array(labels)


def _are_paraphrases(labels: list[Any], units: UnitPairs) -> list[Any]:
    kinds = list(dict.fromkeys(labels))
    if set(kinds) <= {0, 1} or len(labels) != len(units):
        return labels
    if len(kinds) != 2 or any(map(is_missing, kinds)):
        raise UserError(f"expected two kinds of label, not {kinds[:5]}")
    overlap = np.array([len({*a} & {*b}) / max(len({*a, *b}), 1) for a, b in units])
    positive = max(kinds, key=lambda kind: overlap[[label == kind for label in labels]].mean())
    return [label == positive for label in labels]


def _units(pairs: Pairs, embeddings: Embeddings) -> UnitPairs:
    return [(embeddings.units(a), embeddings.units(b)) for a, b in checked_pairs(pairs)]
