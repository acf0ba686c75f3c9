"""The checks that a candidate must pass: the promises, then its language, then its meaning."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from dge_jax.editing.demands import Demands
from dge_jax.editing.draft import Draft
from dge_jax.editing.drift import drift
from dge_jax.editing.fluency import Fluency
from dge_jax.editing.policy import Policy
from dge_jax.editing.promises import broken_promise, copy_key
from dge_jax.editing.proposals import Proposal
from dge_jax.editing.sentence_form import asks_the_same
from paracore.text.tokens import words
from pid import Identifier

_LEAST_ENTAILMENT = 0.5


class Checked(NamedTuple):
    proposal: Proposal
    fluency: float
    drift: float
    probability: float


class Checks:
    def __init__(self, fluency: Fluency, policy: Policy) -> None:
        self._fluency, self._policy = fluency, policy

    @functools.cached_property
    def _identifier(self) -> Identifier:
        return Identifier.load("fast")

    @functools.cached_property
    def _strict_identifier(self) -> Identifier:
        return Identifier.load("default", strict=True)

    def entailed(self, draft: Draft, item: Checked) -> Checked | None:
        """The slow check, with its own probability: the base and the proposal must entail each other."""
        [probability] = self._strict_identifier.predict_proba([(draft.brief.base, item.proposal.text)])
        passes = probability >= _LEAST_ENTAILMENT or _is_demanded(item.proposal)
        return item._replace(probability=float(probability)) if passes else None

    def survivors(
        self, draft: Draft, proposals: Sequence[Proposal], demands: Demands
    ) -> tuple[list[Checked], str]:
        """Those that pass, and the reason to give if there is none: the last check that any reached."""
        base, policy = draft.brief.base, self._policy
        honest = [proposal for proposal in proposals if _keeps_promises(draft, proposal.text, demands)]
        gains = [(proposal, self._fluency.change(words(base), words(proposal.text))) for proposal in honest]
        fluent = [
            (proposal, gain)
            for proposal, gain in gains
            if _is_demanded(proposal)
            or (gain >= policy.least_fluency and _has_only_real_words(draft, proposal))
        ]
        if not fluent:
            return [], "fluency" if honest else "promise" if proposals else "no_candidate"
        drifts = self._drifts(draft, [proposal for proposal, _ in fluent])
        close = [
            (proposal, gain, drifted)
            for (proposal, gain), drifted in zip(fluent, drifts, strict=True)
            if _is_demanded(proposal)
            or (drifted <= policy.most_drift and asks_the_same(words(base), words(proposal.text)))
        ]
        # One call a sentence, so that no rounding depends on the rest of the batch.
        probabilities = self._identifier.predict_proba([(base, proposal.text) for proposal, *_ in close])
        checked = [
            Checked(*item, float(probability)) for item, probability in zip(close, probabilities, strict=True)
        ]
        likely = [
            item
            for item in checked
            if item.probability >= policy.least_probability or _is_demanded(item.proposal)
        ]
        return likely, "meaning"

    def _drifts(self, draft: Draft, proposals: Sequence[Proposal]) -> list[float]:
        old, dictionary = tuple(words(draft.brief.base)), draft.preprocessor.dictionary
        matches = () if dictionary is None else dictionary.matches(old)
        own = [(old[start:end], tuple(entry.paraphrase.split())) for start, end, entry in matches]
        return [
            drift(old, tuple(words(text)), own + [swap.hint[:2] for swap in plan], self._fluency)
            for text, _, plan, _ in proposals
        ]


def _keeps_promises(draft: Draft, text: str, demands: Demands) -> bool:
    broken = broken_promise(draft.brief, text, demands)
    # The glossary's work alone is a copy of the base, but no copy of the input.
    return broken is None or (
        broken == "copy" and text == draft.brief.base and copy_key(text) != copy_key(draft.brief.source)
    )


def _is_demanded(proposal: Proposal) -> bool:
    """Nothing but the user's own pairs has changed, and no model's opinion outranks those."""
    return proposal.score is None and all(swap.given for swap in proposal.plan)


def _has_only_real_words(draft: Draft, proposal: Proposal) -> bool:
    """A network that spells with pieces can make words up."""
    usage = draft.preprocessor.usage
    hinted = (word for hint in proposal.example.hints for word in hint.new)
    offered = {*draft.example.source, *hinted}
    return all(
        word in usage.common or word in usage.cased or not word[0].isalpha()
        for written in proposal.example.target
        if written not in offered
        for word in words(written)
    )
