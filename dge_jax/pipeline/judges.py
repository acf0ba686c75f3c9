"""Which checks and weights a model's candidates get."""

from typing import NamedTuple

from scipy.special import expit, logit

from dge_jax.checks.coverage import CoverageCheck
from dge_jax.checks.fluency.check import FluencyCheck
from dge_jax.checks.fluency.model import Fluency
from dge_jax.checks.meaning import MeaningCheck
from dge_jax.model.generator import FLUENCY, Generator, model_folder
from dge_jax.pipeline.ranking import Weights
from dge_jax.pipeline.screening import Stage

# Of the bars tried on written dev sentences, the highest that answered 92% of them.
LEAST_SOUNDNESS = 0.65
# The verifier's bar where the caller weighs each candidate's `soundness` itself.
_LEAST_POOLED = 0.3
# Below this, a first result is worth the time of another search.
SURE_SOUNDNESS = 0.75
# The user has asked for these swaps, so their bar is lower.
_LEAST_FIT = 0.3


class Judges(NamedTuple):
    """`quick` checks see every candidate, and `slow` ones only those about to be chosen.

    A pair from the user's dictionary is offered where `meaning` gives that swap `least_fit` or more.
    """

    quick: tuple[Stage, ...]
    slow: tuple[Stage, ...]
    weights: Weights
    meaning: MeaningCheck
    least_fit: float
    fluency: Fluency | None


def soundness(probability: float, score: float) -> float:
    """The chance that a strict model's candidate has no fault, from the verifier and the network's score.

    The verifier alone passes many lines that the network was pushed to write against its own judgement.
    This is a logistic regression on 758 model-labelled rewrites of BANKING77's training lines.
    """
    return float(expit(0.59 * logit(min(probability, 0.999)) + 0.82 * score + 3.17))


def judges_for(generator: Generator, pooled: bool = False) -> Judges:
    if generator.config.strict:
        verifier = MeaningCheck("verifier", _LEAST_POOLED if pooled else LEAST_SOUNDNESS)
        weights = Weights(score=0.5, lattice_score=-4.0, novelty=0.0, aim=6.0, demanded=10.0)
        return Judges((), (Stage(verifier, 8.0),), weights, verifier, _LEAST_FIT, None)
    # The weights were chosen on Quora's dev questions, for iBLEU and by reading the results.
    fluency = Fluency.load(generator.fluency or model_folder("fast") / FLUENCY)
    coverage, meaning = CoverageCheck(fluency, generator.preprocessor.dictionary), MeaningCheck("fast", 0.5)
    stages = (Stage(FluencyCheck(fluency), 0.4), Stage(coverage, 0.3), Stage(meaning, 1.5))
    weights = Weights(score=1.0, lattice_score=-2.3, novelty=0.7, aim=0.0, demanded=3.0)
    return Judges(stages, (), weights, meaning, 0.0, fluency)
