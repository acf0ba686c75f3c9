"""Candidate texts, from the network's search and from the lattice of copy-or-entry choices."""

from collections.abc import Sequence
from typing import NamedTuple

from dge_jax.data.examples import Example, Tag
from dge_jax.data.usage import form_of
from dge_jax.decoding.searcher import Searcher
from dge_jax.editing.draft import Draft
from dge_jax.editing.swaps import Plan, text_after


class Proposal(NamedTuple):
    """`example` is what the network was asked, with this output as its target.

    `plan` is the swaps that were marked. A searched proposal comes with its score; one from the lattice
    can invent nothing, and is scored only if it is chosen.
    """

    text: str
    example: Example
    plan: Plan = ()
    score: float | None = None


def from_lattice(draft: Draft, plans: Sequence[Plan]) -> list[Proposal]:
    """The empty plan gives the base: the source after the glossary."""
    proposals = []
    for plan in plans:
        text = text_after(draft, plan) if plan else draft.brief.base
        example = draft.marking([swap.hint for swap in plan], Tag.SUBSTITUTE)
        proposals.append(Proposal(text, example._replace(target=draft.words_of(text)), plan))
    return proposals


def from_search(
    searcher: Searcher,
    drafts: Sequence[Draft],
    marks: Sequence[Sequence[Plan]],
    n_best: int,
    guarded: bool,
    beam: int | None = None,
) -> list[list[Proposal]]:
    """One search for each plan in `marks` of each draft."""
    requests = [(number, plan) for number, plans in enumerate(marks) for plan in plans]
    examples = [drafts[number].marking([swap.hint for swap in plan]) for number, plan in requests]
    found = searcher.search(
        examples, n_best, [drafts[number].rules for number, _ in requests] if guarded else None, beam
    )
    proposals: list[list[Proposal]] = [[] for _ in drafts]
    for (number, plan), example, candidates in zip(requests, examples, found, strict=True):
        proposals[number] += [
            Proposal(drafts[number].text_of(words), example._replace(target=words), plan, score)
            for words, score in candidates
        ]
    return proposals


def plans_to_search(draft: Draft, plans: Sequence[Plan]) -> list[Plan]:
    """A free rewrite, and one with what the user demands marked."""
    if not draft.preprocessor.config.steering:
        return [()]
    if form_of(draft.brief.base) not in draft.preprocessor.usage.forms:
        return []  # A network that has only rewritten questions turns every statement into one.
    demanded = tuple(swap for plan in plans[:1] for swap in plan if swap.demanded)
    return [(), demanded] if demanded else [()]
