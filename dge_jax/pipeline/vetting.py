"""The slow checks of a strict model, for candidates that are about to be chosen."""

import functools
from pathlib import Path

from scipy.special import logit

from dge_jax.pipeline.policy import Policy
from dge_jax.pipeline.screening import Checked, is_demanded
from dge_jax.pipeline.slips import drops_a_qualifier, is_ragged
from dge_jax.pipeline.source import ParsedSource
from paracore.text.tokens import words
from pid import Identifier
from pid.entailment.model import StackedModel
from pid.stored import open_model

CRITIC = Path(__file__).parent.parent / "bundled" / "critic"
_LEAST_ENTAILMENT = 0.5
# From these log-odds up, the critic has no doubt.
_SOUND = 4.0


class Vetting:
    @functools.cached_property
    def _judges(self) -> tuple[Identifier, Identifier]:
        """The untuned trunk, and the critic's adapters on it."""
        critic = StackedModel.read(open_model(CRITIC))
        return Identifier(critic.strict()), Identifier(critic)

    def __call__(self, parsed: ParsedSource, policy: Policy, item: Checked) -> Checked | None:
        """None if it fails; else it comes back with the probability of entailment, and the critic's doubt."""
        pair, exempt = (parsed.requirements.base, item.candidate.text), is_demanded(item.candidate)
        old, new = map(words, pair)
        if not exempt and (is_ragged(old, new) or drops_a_qualifier(old, new)):
            return None
        strict, critic = self._judges
        item = item._replace(probability=float(strict.predict_proba([pair])[0]))
        if exempt:
            return item
        if item.probability < _LEAST_ENTAILMENT:
            return None
        [soundness] = critic.predict_proba([pair])
        if soundness < policy.least_soundness:
            return None
        return item._replace(doubt=max(0.0, _SOUND - float(logit(soundness))))
