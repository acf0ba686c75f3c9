"""The verifier: the chance that two sentences mean the same and that both are sound English."""

import functools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from paracore.metrics.links import snowball_stem
from paracore.pretrained.hub import Trunk
from paracore.pure import Params, load_params
from paracore.storage.artifacts import Artifact
from paracore.text.tokens import words
from paracore.text.wordlists import STOP_WORDS
from pid.classifiers import sigmoid
from pid.entailment.encoder import CrossEncoder
from pid.entailment.layerwise import MergedWeights
from pid.explanation import Contribution
from pid.features.featurizer import TextPair
from pid.tfkld.weights import Weight

SIGNALS = ("weaker_direction", "stronger_direction", "content_gap", "echoes", "length")


def _stems(text: str) -> Counter[str]:
    return Counter(snowball_stem(key) for key in words(text) if key[0].isalnum() and key not in STOP_WORDS)


def _counted(a: str, b: str) -> tuple[float, float, float]:
    """What counting sees better than attention does. Overlap is left out, lest it punish boldness."""
    one, other = _stems(a), _stems(b)
    echoes = sum(max(one[stem], other[stem]) > max(1, min(one[stem], other[stem])) for stem in one | other)
    sizes = one.total() + 2, other.total() + 2
    return math.log(max(sizes) / min(sizes)), min(echoes, 2), math.log(sum(sizes))


@dataclass(frozen=True)
class Verifier:
    """`stack` holds a weight for each of `SIGNALS`, and the `bias`."""

    encoder: CrossEncoder
    adapters: Params
    stack: Mapping[str, float]
    screen = None

    @classmethod
    def read(cls, artifact: Artifact) -> Self:
        encoder = CrossEncoder(Trunk.read(artifact.path), artifact.meta["dtype"])
        return cls(encoder, load_params(artifact.path), artifact.meta["stack"])

    @functools.cached_property
    def _weights(self) -> MergedWeights:
        return self.encoder.weights(self.adapters)

    def signals(self, pairs: Sequence[TextPair]) -> np.ndarray:
        directions = np.sort(self.encoder.read(self._weights, pairs).paraphrase, axis=1)
        return np.column_stack([directions, [_counted(*pair) for pair in pairs]])

    def probabilities(self, pairs: Sequence[TextPair]) -> np.ndarray:
        """A pair too long to be read cannot be vouched for, and gets 0."""
        scores = (self.signals(pairs) * [self.stack[name] for name in SIGNALS]).sum(axis=1)
        return sigmoid(np.where(np.isnan(scores), -np.inf, scores + self.stack["bias"]))

    def unit_weights(self, text: str) -> list[Weight]:
        return []

    def contributions(self, a: str, b: str) -> list[Contribution]:
        values = zip(SIGNALS, np.nan_to_num(self.signals([(a, b)])[0]).tolist(), strict=True)
        return [Contribution(name, value, value * self.stack[name]) for name, value in values]
