"""The trigram model as a check."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dge_jax.checks.fluency.model import CHANGE_THRESHOLD, Fluency
from paracore.text.tokens import words


@dataclass(frozen=True)
class FluencyCheck:
    """Falls as a changed stretch fits its neighbours worse than the old words did."""

    fluency: Fluency
    name = "fluency"

    def __call__(self, sources: Sequence[str], candidates: Sequence[str]) -> list[float]:
        gains = map(self.fluency.change, map(words, sources), map(words, candidates))
        return [math.exp(min(gain, 1.0) - 1) * (gain >= CHANGE_THRESHOLD) for gain in gains]
