"""Orders the survivors: the best first, then those that are good and unlike the ones before."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dge_jax.constraints.promises import copy_key
from dge_jax.pipeline.policy import Policy
from dge_jax.pipeline.screening import Checked, is_demanded
from dge_jax.pipeline.source import ParsedSource
from paracore.text.tokens import words

_VARIETY = 2.0

Vet = Callable[[ParsedSource, Policy, Checked], Checked | None]


class _Entry(NamedTuple):
    item: Checked
    merit: float
    change: set[tuple[str, str]]
    vetted: bool


def rank(
    parsed: ParsedSource, survivors: Sequence[Checked], n: int, policy: Policy, vet: Vet | None
) -> list[Checked]:
    """`vet` is slow and can only lower a merit, so it need see only those that come to the top."""
    base = _bigrams(parsed.requirements.base)

    def entry_of(item: Checked, vetted: bool) -> _Entry:
        return _Entry(item, _merit(item, base, policy), _bigrams(item.candidate.text) ^ base, vetted)

    def worth(entry: _Entry) -> float:
        return entry.merit - _VARIETY * max((_overlap(entry.change, e.change) for e in chosen), default=0)

    pool = [entry_of(item, vetted=False) for item in survivors]
    chosen: list[_Entry] = []
    while pool and len(chosen) < n:
        best = max(pool, key=worth)
        if vet is None or best.vetted:
            chosen.append(best)
            key = copy_key(best.item.candidate.text)
            pool = [entry for entry in pool if copy_key(entry.item.candidate.text) != key]
            continue
        # The same text from another search has the same verdict, unless the user's own pairs made it.
        candidate = best.item.candidate
        pool = [
            entry
            for entry in pool
            if entry is not best
            and (
                entry.vetted
                or entry.item.candidate.text != candidate.text
                or is_demanded(entry.item.candidate)
            )
        ]
        if item := vet(parsed, policy, best.item):
            pool.append(entry_of(item, vetted=True))
    return [entry.item for entry in chosen]


def _merit(item: Checked, base: set[tuple[str, str]], policy: Policy) -> float:
    candidate = item.candidate
    text = f" {' '.join(words(candidate.text))} "
    obeyed = sum(swap.demanded and f" {' '.join(swap.phrase_pair.new)} " in text for swap in candidate.path)
    return (
        (policy.lattice_score if candidate.score is None else candidate.score)
        + policy.meaning * math.log(max(item.probability, 0.1))
        + policy.fluency * min(item.fluency, 1.0)
        - policy.uncovered * item.uncovered
        + policy.novelty * (1 - _overlap(_bigrams(candidate.text), base))
        - policy.doubt * item.doubt
        + policy.demanded * obeyed
    )


def _bigrams(text: str) -> set[tuple[str, str]]:
    keys = words(text)
    return set(zip(["", *keys], [*keys, ""], strict=True))


def _overlap(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return len(one & other) / max(1, len(one | other))
