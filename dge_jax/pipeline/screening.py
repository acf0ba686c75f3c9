"""The checks that a candidate must pass: the promises, then its language, then its meaning."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from dge_jax.checks.coverage import uncovered
from dge_jax.checks.fluency.model import CHANGE_THRESHOLD, Fluency
from dge_jax.constraints.lexical import Constraints
from dge_jax.constraints.promises import broken_promise, copy_key
from dge_jax.pipeline.candidates import Candidate
from dge_jax.pipeline.policy import Policy
from dge_jax.pipeline.source import ParsedSource
from paracore.text.form import asks_the_same
from paracore.text.tokens import words
from pid import Identifier


class Checked(NamedTuple):
    candidate: Candidate
    fluency: float
    uncovered: float
    probability: float
    doubt: float = 0.0


class Checks:
    def __init__(self, fluency: Fluency) -> None:
        self._fluency = fluency

    @functools.cached_property
    def _identifier(self) -> Identifier:
        return Identifier.load("fast")

    def survivors(
        self, parsed: ParsedSource, candidates: Sequence[Candidate], constraints: Constraints, policy: Policy
    ) -> tuple[list[Checked], str]:
        """Those that pass, and the reason to give if there is none: the last check that any reached."""
        base = parsed.requirements.base
        honest = [
            candidate for candidate in candidates if _keeps_promises(parsed, candidate.text, constraints)
        ]
        gains = [
            (candidate, self._fluency.change(words(base), words(candidate.text))) for candidate in honest
        ]
        fluent = [
            (candidate, gain)
            for candidate, gain in gains
            if is_demanded(candidate)
            or (gain >= _least_fluency(candidate, policy) and _has_only_real_words(parsed, candidate))
        ]
        if not fluent:
            return [], "fluency" if honest else "promise" if candidates else "no_candidate"
        gaps = self._uncovered(parsed, [candidate for candidate, _ in fluent])
        close = [
            (candidate, gain, gap)
            for (candidate, gain), gap in zip(fluent, gaps, strict=True)
            if is_demanded(candidate)
            or (gap <= policy.most_uncovered and asks_the_same(words(base), words(candidate.text)))
        ]
        # One call a sentence, so that no rounding depends on the rest of the batch.
        probabilities = self._identifier.predict_proba([(base, candidate.text) for candidate, *_ in close])
        checked = [
            Checked(*item, float(probability)) for item, probability in zip(close, probabilities, strict=True)
        ]
        likely = [
            item
            for item in checked
            if item.probability >= policy.least_probability or is_demanded(item.candidate)
        ]
        return likely, "meaning"

    def _uncovered(self, parsed: ParsedSource, candidates: Sequence[Candidate]) -> list[float]:
        old, dictionary = tuple(words(parsed.requirements.base)), parsed.preprocessor.dictionary
        matches = () if dictionary is None else dictionary.matches(old)
        own = [(old[start:end], tuple(entry.paraphrase.split())) for start, end, entry in matches]
        return [
            uncovered(old, tuple(words(text)), own + [swap.phrase_pair[:2] for swap in path], self._fluency)
            for text, _, path, _ in candidates
        ]


def _keeps_promises(parsed: ParsedSource, text: str, constraints: Constraints) -> bool:
    broken = broken_promise(parsed.requirements, text, constraints)
    # The glossary's work alone is a copy of the base, but no copy of the input.
    return broken is None or (
        broken == "copy"
        and text == parsed.requirements.base
        and copy_key(text) != copy_key(parsed.requirements.source)
    )


def is_demanded(candidate: Candidate) -> bool:
    """Nothing but the user's own pairs has changed, and no model's opinion outranks those."""
    return candidate.score is None and all(swap.given for swap in candidate.path)


def _least_fluency(candidate: Candidate, policy: Policy) -> float:
    """No network has vouched for the language of a proposal from the lattice."""
    return CHANGE_THRESHOLD if candidate.score is None else policy.least_fluency


def _has_only_real_words(parsed: ParsedSource, candidate: Candidate) -> bool:
    """A network that spells with pieces can make words up."""
    usage = parsed.preprocessor.usage
    hinted = (word for phrase_pair in candidate.example.phrase_pairs for word in phrase_pair.new)
    offered = {*parsed.example.source, *hinted}
    return all(
        word in usage.common or word in usage.cased or not word[0].isalpha()
        for written in candidate.example.target
        if written not in offered
        for word in words(written)
    )
