"""Passes candidates through the promises, and then through checks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dge_jax.checks import Check
from dge_jax.checks.meaning import MeaningCheck
from dge_jax.constraints.lexical import Constraints
from dge_jax.constraints.promises import broken_promise, copy_key
from dge_jax.data.examples import lower
from dge_jax.pipeline.candidates import Candidate
from dge_jax.pipeline.lattice import text_after
from dge_jax.pipeline.source import ParsedSource
from paracore.errors import UserError
from paracore.text.tokens import words

# How far a candidate can get before the checks.
_EARLY_REASONS = ("no_candidate", "promise", "fluency")


class Stage(NamedTuple):
    """A check, and the weight of its score's logarithm in a merit. The model's own trust the user's pairs."""

    check: Check
    weight: float = 1.0
    own: bool = True


@dataclass
class Scored:
    """`reference` is the base with the user's pairs that the candidate has taken."""

    candidate: Candidate
    reference: str
    probability: float
    merit: float = 0.0

    @property
    def key(self) -> tuple[str, str]:
        return self.candidate.text, self.reference


@dataclass
class Pool:
    """One sentence's candidates. `reached` is the furthest step that any got to, and its reason.

    `verdicts` has the member that passed, or None, for each text and reference that has been checked.
    """

    parsed: ParsedSource
    members: list[Scored] = field(default_factory=list)
    reached: tuple[int, str] = (0, _EARLY_REASONS[0])
    verdicts: dict[tuple[str, str], Scored | None] = field(default_factory=dict)

    def honest(self, candidates: Sequence[Candidate], constraints: Constraints) -> list[Scored]:
        """Those that keep the promises and make up no word."""
        kept = [c for c in candidates if _keeps_promises(self.parsed, c.text, constraints)]
        step = bool(candidates) + bool(kept)
        self.reached = max(self.reached, (step, _EARLY_REASONS[step]))
        return [_unchecked(self.parsed, c) for c in kept if _has_real_words(self.parsed, c)]


def screen(items: Sequence[tuple[Pool, Scored]], stages: Sequence[Stage], first_step: int = 0) -> list[bool]:
    """Which pass every stage. Each check is called once, on those still standing, and lowers their merits."""
    standing = list(range(len(items)))
    for step, stage in enumerate(stages, len(_EARLY_REASONS) + first_step):
        batch = [items[number] for number in standing]
        for (pool, item), score in zip(batch, scores := _scores(stage, batch), strict=True):
            pool.reached = max(pool.reached, (step, stage.check.name))
            item.merit += stage.weight * math.log(score) if score else 0.0
            if stage.own and isinstance(stage.check, MeaningCheck):
                item.probability *= score
        standing = [number for number, score in zip(standing, scores, strict=True) if score]
    passed = set(standing)
    return [number in passed for number in range(len(items))]


def _scores(stage: Stage, batch: Sequence[tuple[Pool, Scored]]) -> list[float]:
    sources = [item.reference if stage.own else pool.parsed.requirements.source for pool, item in batch]
    scores = (
        list(map(float, stage.check(sources, [item.candidate.text for _, item in batch]))) if batch else []
    )
    if len(scores) != len(batch) or not all(0 <= score <= 1 for score in scores):
        raise UserError(f"the check {stage.check.name!r} must return one score from 0 to 1 for each pair")
    return scores


def _unchecked(parsed: ParsedSource, candidate: Candidate) -> Scored:
    taken = tuple(swap for swap in candidate.obeyed if swap.given)
    reference = text_after(parsed, taken) if taken else parsed.requirements.base
    return Scored(candidate, reference, math.prod(swap.fit for swap in taken))


def _keeps_promises(parsed: ParsedSource, text: str, constraints: Constraints) -> bool:
    broken = broken_promise(parsed.requirements, text, constraints)
    # The glossary's work alone is a copy of the base, but no copy of the input.
    return broken is None or (
        broken == "copy"
        and text == parsed.requirements.base
        and copy_key(text) != copy_key(parsed.requirements.source)
    )


def _has_real_words(parsed: ParsedSource, candidate: Candidate) -> bool:
    """A network that spells with pieces can make words up."""
    usage = parsed.preprocessor.usage
    listed = (word for phrase_pair in candidate.example.phrase_pairs for word in phrase_pair.new)
    offered = {*lower(parsed.example.source), *lower(tuple(listed))}
    return all(
        usage.knows(word) or word in offered or not word[0].isalpha()
        for written in lower(candidate.example.target)
        if written not in offered
        for word in words(written)
    )
