"""The cross-encoder stacked with a feature model, and the folder that stores both."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from paracore.pretrained.hub import Trunk
from paracore.pure import Params, load_params
from paracore.storage.artifacts import Artifact
from pid.classifiers import sigmoid
from pid.entailment.encoder import CrossEncoder
from pid.entailment.layerwise import MergedWeights
from pid.explanation import Contribution
from pid.feature_model import FeatureModel
from pid.features.featurizer import TextPair
from pid.stored import FEATURES, open_model
from pid.tfkld.weights import Weight


def features_folder(artifact: Artifact) -> Path | str:
    """A model stored with no copy of its feature model uses the bundled `fast`."""
    return artifact.path / FEATURES if (artifact.path / FEATURES).is_dir() else "fast"


def feature_scores(features: FeatureModel, pairs: Sequence[TextPair]) -> np.ndarray:
    return features.classifier.scores(features.features(pairs))


@dataclass(frozen=True)
class StackedModel:
    """`stack` weighs the encoder's log-odds, the feature model's, and 1."""

    encoder: CrossEncoder
    adapters: Params
    screen: FeatureModel
    stack: Sequence[float]

    @classmethod
    def read(cls, artifact: Artifact) -> Self:
        features = FeatureModel.read(open_model(features_folder(artifact)))
        encoder = CrossEncoder(Trunk.read(artifact.path), artifact.meta.get("dtype", "float32"))
        return cls(encoder, load_params(artifact.path), features, artifact.meta["stack"])

    @functools.cached_property
    def _weights(self) -> MergedWeights:
        return self.encoder.weights(self.adapters)

    def _encoder_scores(self, pairs: Sequence[TextPair]) -> np.ndarray:
        return np.asarray(self.encoder.read(self._weights, pairs).paraphrase).mean(axis=1)

    def probabilities(self, pairs: Sequence[TextPair]) -> np.ndarray:
        """A pair too long for the encoder is judged by the features alone."""
        encoded, features = self._encoder_scores(pairs), feature_scores(self.screen, pairs)
        stacked = self.stack[0] * encoded + self.stack[1] * features + self.stack[2]
        return sigmoid(np.where(np.isnan(encoded), features, stacked))

    def strict(self) -> "StrictModel":
        return StrictModel(self.encoder, self.adapters, self.screen, stack=(1.0, 0.0, 0.0))

    def unit_weights(self, text: str) -> list[Weight]:
        return self.screen.unit_weights(text)

    def contributions(self, a: str, b: str) -> list[Contribution]:
        score, own = float(self._encoder_scores([(a, b)])[0]), self.screen.contributions(a, b)
        if np.isnan(score):
            return own
        scaled = [replace(part, effect=part.effect * self.stack[1]) for part in own]
        return [Contribution("cross_encoder", score, score * self.stack[0]), *scaled]


class StrictModel(StackedModel):
    """Asks the untuned trunk for entailment both ways, since paraphrase labels let a detail come and go."""

    @functools.cached_property
    def _weights(self) -> MergedWeights:
        return self.encoder.weights()

    def _encoder_scores(self, pairs: Sequence[TextPair]) -> np.ndarray:
        return np.asarray(self.encoder.read(self._weights, pairs).entailment).min(axis=1)
