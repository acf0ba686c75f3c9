"""Why a pair got its probability."""

from dataclasses import dataclass

from pid.tfkld.weights import Weight


@dataclass(frozen=True)
class Contribution:
    """`effect` is the feature's part of the log-odds: above zero it speaks for a paraphrase."""

    feature: str
    value: float
    effect: float


@dataclass(frozen=True)
class Explanation:
    """`features` come strongest first. They are empty if a rule, not the model, gave the probability."""

    a: str
    b: str
    probability: float
    units_a: tuple[Weight, ...]
    units_b: tuple[Weight, ...]
    features: tuple[Contribution, ...]
