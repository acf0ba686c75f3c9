"""How far a model's candidates are trusted: the checks' limits, and the weights that rank what passes."""

from typing import NamedTuple

from dge_jax.editing.fluency import CHANGE_THRESHOLD


class Policy(NamedTuple):
    """Drift is in nats: 3.5 is about one rare word, or two middling ones.

    `lattice_score` stands in for the network's score of a proposal that it did not search for.
    """

    least_fluency: float
    most_drift: float
    least_probability: float
    lattice_score: float
    meaning: float
    fluency: float
    drift: float
    novelty: float


# Chosen on Quora's dev questions, for iBLEU and by reading the results.
PLAIN = Policy(
    CHANGE_THRESHOLD, 3.5, 0.5, lattice_score=-2.3, meaning=1.5, fluency=0.4, drift=0.3, novelty=0.7
)
# For results that must also pass the entailment check. Chosen likewise, and on model-written sentences.
STRICT = Policy(
    CHANGE_THRESHOLD, 3.5, 0.0, lattice_score=-2.3, meaning=0.5, fluency=0.4, drift=0.3, novelty=2.0
)
