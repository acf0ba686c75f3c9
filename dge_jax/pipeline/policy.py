"""How far a model's candidates are trusted: the checks' limits, and the weights that rank what passes."""

from typing import NamedTuple

from dge_jax.checks.fluency.model import CHANGE_THRESHOLD


class Policy(NamedTuple):
    """The defaults were chosen for `fast` on Quora's dev questions, for iBLEU and by reading the results."""

    least_fluency: float = CHANGE_THRESHOLD
    # In nats: about one rare word, or two middling ones.
    most_uncovered: float = 3.5
    least_probability: float = 0.5
    least_soundness: float = 0.0
    # Stands in for the network's score of a proposal that it did not search for.
    lattice_score: float = -2.3
    meaning: float = 1.5
    fluency: float = 0.4
    uncovered: float = 0.3
    novelty: float = 0.7
    doubt: float = 0.0
    demanded: float = 3.0


_PLAIN = Policy()
# Trigrams misjudge a moved clause, and `fast` a passive, so the vetting takes over from both.
_VETTED = Policy(least_fluency=-3.0, least_probability=0.0, lattice_score=-3.5, meaning=0.0, demanded=10.0)
# Chosen on model-written sentences, by reading the results.
_STATEMENT = _VETTED._replace(least_soundness=0.7, fluency=0.2, uncovered=0.6, novelty=7.0, doubt=1.3)
# People type questions loosely, and the critic holds a slip in the source against every paraphrase.
_QUESTION = _VETTED._replace(uncovered=0.2, novelty=2.0, doubt=0.25)
_NOVELTY_SCALE = {"light": 0.25, "medium": 1.0, "heavy": 2.0}


def policy_for(base: str, strict: bool, change: str) -> Policy:
    if not strict:
        return _PLAIN
    policy = _QUESTION if "?" in base else _STATEMENT
    return policy._replace(novelty=policy.novelty * _NOVELTY_SCALE[change])
