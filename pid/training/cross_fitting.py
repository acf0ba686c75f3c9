"""Training a feature model: out-of-fold weights, choices on a dev split, and calibration."""

import itertools
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from paracore.errors import UserError
from pid.classifiers import Classifier
from pid.embeddings.vectors import Embeddings
from pid.feature_model import FeatureModel
from pid.features.factors import fit_basis
from pid.features.featurizer import Featurizer, ordered
from pid.presets import FeaturePreset
from pid.tfkld.weights import UnitWeights
from pid.training import fitting

FOLDS = 5
MIN_PAIRS_A_LABEL = 10

_LOG = logging.getLogger(__name__)
_COSTS = (0.001, 0.01, 0.1)
# The hundreds of sums and differences need a stronger penalty than the few other features.
_VECTOR_SCALES = (0.03, 0.1, 0.3, 1.0)


class LabelledPair(NamedTuple):
    """A made-up pair is not `real`; it stays in the fold of its `parent`, the index of a real pair."""

    a: str
    b: str
    label: bool
    weight: float = 1.0
    real: bool = True
    parent: int | None = None


@dataclass(frozen=True)
class Choice:
    k: int
    cost: float = _COSTS[1]
    vector_scale: float = 1.0


def check_labels(labels: Sequence[bool]) -> None:
    positive = sum(labels)
    if min(positive, len(labels) - positive) < MIN_PAIRS_A_LABEL:
        raise UserError(
            f"training needs at least {MIN_PAIRS_A_LABEL} pairs of each label; "
            f"these hold {positive} paraphrases and {len(labels) - positive} others"
        )


def train(examples: Sequence[LabelledPair], preset: FeaturePreset, featurizer: Featurizer) -> FeatureModel:
    """Chooses and calibrates on a fifth of the pairs, then fits all of them."""
    trainer = Trainer(examples, preset, featurizer)
    rows = np.arange(len(examples))
    held_out = trainer.ranks % FOLDS == 0
    fit, dev = rows[~held_out], rows[held_out]
    choice, scores = trainer.choose(fit, dev)
    slope, shift = fitting.platt_scaling(scores, trainer.labels[dev], trainer.importance[dev])
    correct = ((slope * scores + shift >= 0) == trainer.labels[dev])[trainer.real[dev]]
    _LOG.info("dev accuracy %.1f%% on %d pairs; fitting all pairs", 100 * correct.mean(), len(correct))
    features, weights = trainer.features(rows, choice.k)
    classifier = trainer.fit(features, rows, weights, choice)
    if preset.classifier != "majority":
        classifier = classifier.rescaled(slope, shift)
    record = {"pairs": int(trainer.real.sum()), "dev_accuracy": float(correct.mean()), **asdict(choice)}
    chosen = replace(preset, weighting=replace(preset.weighting, k=choice.k))
    return FeatureModel(chosen, featurizer, weights, classifier, record)


class Trainer:
    """Holds what every fit shares. `rows` are always indices of examples."""

    def __init__(
        self, examples: Sequence[LabelledPair], preset: FeaturePreset, featurizer: Featurizer
    ) -> None:
        check_labels([example.label for example in examples if example.real])
        self.preset, self.featurizer = preset, featurizer
        self.labels = np.array([example.label for example in examples], bool)
        self.importance = np.array([example.weight for example in examples], float)
        self.real = np.array([example.real for example in examples], bool)
        self.ranks = shuffled_ranks(examples, preset.seed)
        pairs = [ordered(example.a, example.b) for example in examples]
        self.fixed = featurizer.fixed(tqdm(pairs, "features", unit=" pairs", disable=None))
        self.units = [(featurizer.units(a), featurizer.units(b)) for a, b in pairs]

    def choose(self, fit: np.ndarray, dev: np.ndarray) -> tuple[Choice, np.ndarray]:
        """The penalties and then k that lose least on `dev`, and the dev scores that they give."""
        weighting = self.preset.weighting
        choices = [Choice(weighting.k)]
        if self.preset.classifier == "svm":
            scales = _VECTOR_SCALES if self.preset.weighted else (1.0,)
            choices = [Choice(weighting.k, *penalties) for penalties in itertools.product(_COSTS, scales)]
        scores = self._dev_scores(fit, dev, choices)

        def loss(choice: Choice) -> float:
            """The SVM's own squared hinge, which is steadier than accuracy on a few hundred pairs."""
            margins = np.where(self.labels[dev], scores[choice], -scores[choice])
            return float(np.average(np.maximum(1 - margins, 0) ** 2, weights=self.importance[dev]))

        best = min(scores, key=loss)
        if self.preset.weighted and weighting.scheme != "none" and weighting.backoff == "knn":
            for k in sorted(set(self.preset.k_choices) - {weighting.k}):
                scores |= self._dev_scores(fit, dev, [replace(best, k=k)])
        best = min(scores, key=loss)
        return best, scores[best]

    def features(self, rows: np.ndarray, k: int) -> tuple[np.ndarray, UnitWeights | None]:
        """The training features of `rows`, and the weights that serve every other pair.

        Weights fitted on a pair's own label would tell the classifier that label, so each
        pair is weighed by the other folds' pairs.
        """
        if not self.preset.weighted:
            return self.fixed[rows], None
        embeddings = self.featurizer.embeddings
        if "factors" in self.preset.groups or embeddings is None:
            pairs = [self.units[row] for row in rows]
            embeddings = fit_basis(
                pairs, self.labels[rows], self.preset.weighting.smoothing, self.preset.seed
            )
        weights = self._weights(rows, embeddings, k)
        if self.preset.in_sample:
            return self.transform(rows, weights), weights
        features = np.empty((len(rows), len(self.featurizer.names(weights))), np.float32)
        folds = self.ranks[rows] // FOLDS % FOLDS
        for inside in (folds == fold for fold in np.unique(folds)):
            features[inside] = self.transform(rows[inside], self._weights(rows[~inside], embeddings, k))
        return features, weights

    def transform(self, rows: np.ndarray, weights: UnitWeights | None) -> np.ndarray:
        return np.hstack(
            [self.fixed[rows], self.featurizer.weighted([self.units[row] for row in rows], weights)]
        )

    def fit(
        self, features: np.ndarray, rows: np.ndarray, weights: UnitWeights | None, choice: Choice
    ) -> Classifier:
        labels, importance, names = self.labels[rows], self.importance[rows], self.featurizer.names(weights)
        if self.preset.classifier == "majority":
            return fitting.fit_majority(labels, importance)
        if self.preset.classifier == "trees":
            return fitting.fit_trees(features, labels, importance, names, self.preset.trees, self.preset.seed)
        scales = np.array([choice.vector_scale if name.endswith("]") else 1.0 for name in names])
        return fitting.fit_svm(features, labels, importance, choice.cost, scales)

    def _dev_scores(
        self, fit: np.ndarray, dev: np.ndarray, choices: list[Choice]
    ) -> dict[Choice, np.ndarray]:
        features, weights = self.features(fit, choices[0].k)
        dev_features = self.transform(dev, weights)
        return {choice: self.fit(features, fit, weights, choice).scores(dev_features) for choice in choices}

    def _weights(self, rows: np.ndarray, embeddings: Embeddings, k: int) -> UnitWeights:
        rows = rows[self.real[rows]]
        weighting = replace(self.preset.weighting, k=k)
        return UnitWeights.fit([self.units[row] for row in rows], self.labels[rows], embeddings, weighting)


def shuffled_ranks(examples: Sequence[LabelledPair], seed: int) -> np.ndarray:
    """A random order in which each label is one run, so that every n-th rank is a stratified sample."""
    order = np.random.default_rng(seed).permutation(len(examples)).tolist()
    order.sort(key=lambda row: (examples[row].real, examples[row].label))
    ranks = np.argsort(order)
    return ranks[[row if example.parent is None else example.parent for row, example in enumerate(examples)]]
