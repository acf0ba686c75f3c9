"""Orders the survivors: the best first, then those that are good and unlike the ones before."""

import math
from collections.abc import Callable, Sequence

from dge_jax.editing.checks import Checked
from dge_jax.editing.draft import Draft
from dge_jax.editing.policy import Policy
from dge_jax.editing.promises import copy_key
from paracore.text.tokens import words

_DEMANDED, _VARIETY = 3.0, 2.0

Vet = Callable[[Draft, Checked], Checked | None]


def rank(
    draft: Draft, survivors: Sequence[Checked], n: int, policy: Policy, vet: Vet | None
) -> list[Checked]:
    """`vet` is a slow check, so it sees only those about to be chosen."""
    base = _bigrams(draft.brief.base)
    pool = [(item, _merit(item, base, policy), _bigrams(item.proposal.text) ^ base) for item in survivors]
    chosen: list[Checked] = []
    changes: list[set[tuple[str, str]]] = []
    while pool and len(chosen) < n:
        best, _, change = max(
            pool,
            key=lambda entry: (
                entry[1] - _VARIETY * max((_overlap(entry[2], other) for other in changes), default=0)
            ),
        )
        if vetted := vet(draft, best) if vet else best:
            chosen.append(vetted)
            changes.append(change)
        pool = [entry for entry in pool if copy_key(entry[0].proposal.text) != copy_key(best.proposal.text)]
    return chosen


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
        + _DEMANDED * obeyed
    )


def _bigrams(text: str) -> set[tuple[str, str]]:
    keys = words(text)
    return set(zip(["", *keys], [*keys, ""], strict=True))


def _overlap(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return len(one & other) / max(1, len(one | other))
