"""Orders the survivors: the best first, then those that are good and unlike the ones before."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dge_jax.editing.checks import Checked, is_demanded
from dge_jax.editing.draft import Draft
from dge_jax.editing.policy import Policy
from dge_jax.editing.promises import copy_key
from paracore.text.tokens import words

_VARIETY = 2.0

Vet = Callable[[Draft, Policy, Checked], Checked | None]


class _Entry(NamedTuple):
    item: Checked
    merit: float
    change: set[tuple[str, str]]
    vetted: bool


def rank(
    draft: Draft, survivors: Sequence[Checked], n: int, policy: Policy, vet: Vet | None
) -> list[Checked]:
    """`vet` is slow and can only lower a merit, so it need see only those that come to the top."""
    base = _bigrams(draft.brief.base)

    def entry_of(item: Checked, vetted: bool) -> _Entry:
        return _Entry(item, _merit(item, base, policy), _bigrams(item.proposal.text) ^ base, vetted)

    def worth(entry: _Entry) -> float:
        return entry.merit - _VARIETY * max((_overlap(entry.change, e.change) for e in chosen), default=0)

    pool = [entry_of(item, vetted=False) for item in survivors]
    chosen: list[_Entry] = []
    while pool and len(chosen) < n:
        best = max(pool, key=worth)
        if vet is None or best.vetted:
            chosen.append(best)
            key = copy_key(best.item.proposal.text)
            pool = [entry for entry in pool if copy_key(entry.item.proposal.text) != key]
            continue
        # The same text from another search has the same verdict, unless the user's own pairs made it.
        proposal = best.item.proposal
        pool = [
            entry
            for entry in pool
            if entry is not best
            and (
                entry.vetted or entry.item.proposal.text != proposal.text or is_demanded(entry.item.proposal)
            )
        ]
        if item := vet(draft, policy, best.item):
            pool.append(entry_of(item, vetted=True))
    return [entry.item for entry in chosen]


def _merit(item: Checked, base: set[tuple[str, str]], policy: Policy) -> float:
    proposal = item.proposal
    text = f" {' '.join(words(proposal.text))} "
    obeyed = sum(swap.demanded and f" {' '.join(swap.hint.new)} " in text for swap in proposal.plan)
    return (
        (policy.lattice_score if proposal.score is None else proposal.score)
        + policy.meaning * math.log(max(item.probability, 0.1))
        + policy.fluency * min(item.fluency, 1.0)
        - policy.drift * item.drift
        + policy.novelty * (1 - _overlap(_bigrams(proposal.text), base))
        - policy.doubt * item.doubt
        + policy.demanded * obeyed
    )


def _bigrams(text: str) -> set[tuple[str, str]]:
    keys = words(text)
    return set(zip(["", *keys], [*keys, ""], strict=True))


def _overlap(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return len(one & other) / max(1, len(one | other))
