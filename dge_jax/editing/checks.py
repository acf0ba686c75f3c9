"""The checks that a candidate must pass: the promises, then its language, then its meaning."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from dge_jax.editing.demands import Demands
from dge_jax.editing.draft import Draft
from dge_jax.editing.drift import drift
from dge_jax.editing.fluency import CHANGE_THRESHOLD, Fluency
from dge_jax.editing.policy import Policy
from dge_jax.editing.promises import broken_promise, copy_key
from dge_jax.editing.proposals import Proposal
from dge_jax.editing.sentence_form import asks_the_same
from paracore.text.tokens import words
from pid import Identifier


class Checked(NamedTuple):
    proposal: Proposal
    fluency: float
    drift: float
    probability: float
    doubt: float = 0.0


class Checks:
    def __init__(self, fluency: Fluency) -> None:
        self._fluency = fluency

    @functools.cached_property
    def _identifier(self) -> Identifier:
        return Identifier.load("fast")

    def survivors(
        self, draft: Draft, proposals: Sequence[Proposal], demands: Demands, policy: Policy
    ) -> tuple[list[Checked], str]:
        """Those that pass, and the reason to give if there is none: the last check that any reached."""
        base = draft.brief.base
        honest = [proposal for proposal in proposals if _keeps_promises(draft, proposal.text, demands)]
        gains = [(proposal, self._fluency.change(words(base), words(proposal.text))) for proposal in honest]
        fluent = [
            (proposal, gain)
            for proposal, gain in gains
            if is_demanded(proposal)
            or (gain >= _least_fluency(proposal, policy) and _has_only_real_words(draft, proposal))
        ]
        if not fluent:
            return [], "fluency" if honest else "promise" if proposals else "no_candidate"
        drifts = self._drifts(draft, [proposal for proposal, _ in fluent])
        close = [
            (proposal, gain, drifted)
            for (proposal, gain), drifted in zip(fluent, drifts, strict=True)
            if is_demanded(proposal)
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
            if item.probability >= policy.least_probability or is_demanded(item.proposal)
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


def is_demanded(proposal: Proposal) -> bool:
    """Nothing but the user's own pairs has changed, and no model's opinion outranks those."""
    return proposal.score is None and all(swap.given for swap in proposal.plan)


def _least_fluency(proposal: Proposal, policy: Policy) -> float:
    """No network has vouched for the language of a proposal from the lattice."""
    return CHANGE_THRESHOLD if proposal.score is None else policy.least_fluency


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
