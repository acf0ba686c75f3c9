"""Orders the survivors: the best first, then those that are good and unlike the ones before."""

import math
from collections.abc import Sequence

from dge_jax.editing.checks import Checked
from dge_jax.editing.draft import Draft
from dge_jax.editing.promises import copy_key
from paracore.text.tokens import words

# Chosen on Quora's dev questions, for iBLEU and by reading the results.
_LATTICE_SCORE = -2.3
_MEANING, _FLUENCY, _DRIFT, _NOVELTY, _DEMANDED, _VARIETY = 1.5, 0.4, 0.3, 0.7, 3.0, 2.0


def rank(draft: Draft, survivors: Sequence[Checked], n: int) -> list[Checked]:
    base = _bigrams(draft.brief.base)
    pool = [(item, _merit(item, base), _bigrams(item.proposal.text) ^ base) for item in survivors]
    chosen: list[Checked] = []
    changes: list[set[tuple[str, str]]] = []
    while pool and len(chosen) < n:
        best, _, change = max(
            pool,
            key=lambda entry: (
                entry[1] - _VARIETY * max((_overlap(entry[2], other) for other in changes), default=0)
            ),
        )
        chosen.append(best)
        changes.append(change)
        pool = [entry for entry in pool if copy_key(entry[0].proposal.text) != copy_key(best.proposal.text)]
    return chosen


def _merit(item: Checked, base: set[tuple[str, str]]) -> float:
    proposal = item.proposal
    text = f" {' '.join(words(proposal.text))} "
    obeyed = sum(swap.demanded and f" {' '.join(swap.hint.new)} " in text for swap in proposal.plan)
    return (
        (_LATTICE_SCORE if proposal.score is None else proposal.score)
        + _MEANING * math.log(max(item.probability, 0.1))
        + _FLUENCY * min(item.fluency, 1.0)
        - _DRIFT * item.drift
        + _NOVELTY * (1 - _overlap(_bigrams(proposal.text), base))
        + _DEMANDED * obeyed
    )


def _bigrams(text: str) -> set[tuple[str, str]]:
    keys = words(text)
    return set(zip(["", *keys], [*keys, ""], strict=True))


def _overlap(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return len(one & other) / max(1, len(one | other))
