"""The whole path of a sentence: glossary, entries, search, checks, ranking and edits."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from dge_jax.data.arrays import length_of
from dge_jax.data.config import MAX_TOKENS
from dge_jax.decoding.searcher import Searcher, SearchOptions
from dge_jax.editing.checks import Checks
from dge_jax.editing.draft import Draft
from dge_jax.editing.edits import find_edits
from dge_jax.editing.fluency import Fluency
from dge_jax.editing.instructions import Instructions
from dge_jax.editing.policy import policy_for
from dge_jax.editing.proposals import Proposal, from_lattice, from_search, plans_to_search
from dge_jax.editing.ranking import Vet, rank
from dge_jax.editing.records import Paraphrase, Result
from dge_jax.editing.swaps import Plan, find_swaps, plans
from dge_jax.editing.vetting import Vetting
from dge_jax.model.generator import FLUENCY, Generator, model_folder
from paracore.errors import UserError

MAX_CHARACTERS = 10_000
_PLANS = 6


class Outcome(NamedTuple):
    """A result, and the proposal behind each of its paraphrases."""

    result: Result
    proposals: tuple[Proposal, ...] = ()


# The chosen proposals with the identifier's probabilities, and the reason to give if there is none.
_Choice = tuple[list[tuple[Proposal, float | None]], str]


class Editor:
    def __init__(self, generator: Generator, options: SearchOptions) -> None:
        self.generator, self.options = generator, options.suited_to(generator)
        self.searcher = Searcher(generator, options)

    @functools.cached_property
    def _fluency(self) -> Fluency:
        return Fluency.load(self.generator.fluency or model_folder("fast") / FLUENCY)

    @functools.cached_property
    def _checks(self) -> Checks:
        return Checks(self._fluency)

    @functools.cached_property
    def _vet(self) -> Vet | None:
        return Vetting() if self.generator.config.strict else None

    def run(self, texts: Sequence[str], instructions: Instructions) -> list[Outcome]:
        if instructions.raw and instructions.n > self.options.beam:
            raise UserError(f"a raw beam of {self.options.beam} holds no {instructions.n} results; lower --n")
        prepared = [self._prepare(text, instructions) for text in texts]
        drafts = [draft for draft in prepared if isinstance(draft, Draft)]
        choices = self._raw(drafts, instructions) if instructions.raw else self._checked(drafts, instructions)
        unscored = [
            proposal.example for chosen, _ in choices for proposal, _ in chosen if proposal.score is None
        ]
        scores = (reading.score for reading in self.searcher.read(unscored))
        outcomes = []
        for draft, (chosen, reason) in zip(drafts, choices, strict=True):
            paraphrases = tuple(
                _paraphrase(
                    draft, proposal, next(scores) if proposal.score is None else proposal.score, probability
                )
                for proposal, probability in chosen
            )
            result = Result(draft.brief.source, paraphrases, None if chosen else reason)
            outcomes.append(Outcome(result, tuple(proposal for proposal, _ in chosen)))
        edited = iter(outcomes)
        return [next(edited) if isinstance(item, Draft) else Outcome(item) for item in prepared]

    def _prepare(self, text: str, instructions: Instructions) -> Draft | Result:
        """A draft for the network, or the result of a sentence that needs none."""
        if not text.strip():
            return Result(text, (), "empty")
        if len(text) > MAX_CHARACTERS and instructions.change != "none":
            return Result(text, (), "too_long")
        preprocessor = self.generator.preprocessor
        brief = instructions.demands.brief(text, preprocessor.usage.common.__contains__)
        if brief.contradictory:
            return Result(text, (), "contradiction")
        if instructions.change == "none":
            if instructions.demands.avoided_in(brief.base):
                return Result(text, (), "promise")
            return Result(
                text, (Paraphrase(brief.base, 0.0, None, find_edits(text, brief.base, brief.applied)),)
            )
        draft = Draft.of(brief, instructions, preprocessor)
        if length_of(draft.example.source, preprocessor.vocabulary) > MAX_TOKENS:
            return Result(text, (), "too_long")
        return draft

    def _raw(self, drafts: Sequence[Draft], instructions: Instructions) -> list[_Choice]:
        found = from_search(self.searcher, drafts, [[()]] * len(drafts), instructions.n, guarded=False)
        return [([(proposal, None) for proposal in proposals], "no_candidate") for proposals in found]

    def _checked(self, drafts: Sequence[Draft], instructions: Instructions) -> list[_Choice]:
        count = max(_PLANS, instructions.n)
        planned = [
            plans(find_swaps(draft, instructions, self._fluency), instructions.change, count)
            for draft in drafts
        ]
        searched = self._searched(drafts, planned, instructions.change)
        choices: list[_Choice] = []
        for draft, swaps, proposals in zip(drafts, planned, searched, strict=True):
            proposals += from_lattice(draft, [*swaps, *([()] if draft.brief.applied else [])])
            policy = policy_for(draft.brief.base, self.generator.config.strict, instructions.change)
            survivors, reason = self._checks.survivors(draft, proposals, instructions.demands, policy)
            chosen = rank(draft, survivors, instructions.n, policy, self._vet)
            choices.append(([(item.proposal, item.probability) for item in chosen], reason))
        return choices

    def _searched(
        self, drafts: Sequence[Draft], planned: Sequence[Sequence[Plan]], change: str
    ) -> list[list[Proposal]]:
        """A strict model also tries each lighter change, at half the beam: its checks fail many bold ones."""
        marks, beam = (
            [plans_to_search(*item) for item in zip(drafts, planned, strict=True)],
            self.options.beam,
        )
        can_lighten = self.generator.preprocessor.config.steering and change != "light" and beam > 1
        if not (self.generator.config.strict and can_lighten):
            return from_search(self.searcher, drafts, marks, beam, guarded=True)
        lighter = [draft for level in zip(*map(Draft.lighter, drafts), strict=True) for draft in level]
        free = itertools.islice(itertools.cycle(own[:1] for own in marks), len(lighter))
        half = (beam + 1) // 2
        found = from_search(
            self.searcher, [*drafts, *lighter], [*marks, *free], half, guarded=True, beam=half
        )
        return [list(itertools.chain(*found[number :: len(drafts)])) for number in range(len(drafts))]


def _paraphrase(draft: Draft, proposal: Proposal, score: float, probability: float | None) -> Paraphrase:
    entries = [
        (" ".join(hint.old), " ".join(hint.new)) for hint in proposal.example.hints if hint.start is not None
    ]
    edits = find_edits(draft.brief.source, proposal.text, [*draft.brief.applied, *entries])
    return Paraphrase(proposal.text, score, probability, edits)
