"""What a sampled rewrite earns: its chance of being sound, less a price for staying close to its source."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Amount(NamedTuple):
    """An amount of change: its share of prompts, the mean self-BLEU it is held at, and its first price."""

    share: float
    aim: float
    price: float


AMOUNTS = {
    "light": Amount(0.12, 0.64, 0.8),
    "medium": Amount(0.53, 0.41, 1.2),
    "heavy": Amount(0.35, 0.26, 2.2),
}
# Overlap this far below the aim costs nothing, so no sample gains by being stranger still.
_FREE_BELOW = 0.25
_PROPORTIONAL, _INTEGRAL, _WIDEST = 6.0, 0.2, 1.6


class Sample(NamedTuple):
    """One that breaks a promise has a `soundness` of 0, and is not shown to the judge."""

    source: str
    change: str
    text: str
    overlap: float
    keeps_promises: bool
    soundness: float = 0.0


@dataclass
class Prices:
    """Soundness alone would teach copying. A PI controller moves each price to hold its amount's aim."""

    errors: dict[str, float] = field(default_factory=lambda: dict.fromkeys(AMOUNTS, 0.0))
    integrals: dict[str, float] = field(default_factory=lambda: dict.fromkeys(AMOUNTS, 0.0))

    def of(self, change: str) -> float:
        shift = _PROPORTIONAL * self.errors[change] + self.integrals[change]
        return AMOUNTS[change].price * math.exp(_clipped(shift))

    def reward(self, sample: Sample) -> float:
        excess = max(0.0, sample.overlap - AMOUNTS[sample.change].aim + _FREE_BELOW)
        return sample.soundness - self.of(sample.change) * excess**2

    def observe(self, samples: Sequence[Sample]) -> None:
        for change, amount in AMOUNTS.items():
            if (overlap := delivered_overlap([s for s in samples if s.change == change])) is not None:
                self.errors[change] = (self.errors[change] + overlap - amount.aim) / 2
                self.integrals[change] = _clipped(self.integrals[change] + _INTEGRAL * self.errors[change])


def _clipped(shift: float) -> float:
    return max(-_WIDEST, min(shift, _WIDEST))


def delivered_overlap(samples: Sequence[Sample]) -> float | None:
    """Users see the sound samples, and a corpus's self-BLEU counts long sentences for more."""
    weights = [sample.soundness * len(sample.source) for sample in samples]
    total = sum(weight * sample.overlap for weight, sample in zip(weights, samples, strict=True))
    return total / sum(weights) if any(weights) else None
