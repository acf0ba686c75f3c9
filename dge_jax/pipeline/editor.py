"""The whole path of a sentence: glossary, entries, search, checks, ranking and edits."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from dge_jax.checks.fluency.model import Fluency
from dge_jax.data.arrays import length_of
from dge_jax.data.config import MAX_TOKENS
from dge_jax.decoding.searcher import Searcher, SearchOptions
from dge_jax.model.generator import FLUENCY, Generator, model_folder
from dge_jax.options import Options
from dge_jax.pipeline.candidates import Candidate, from_lattice, from_search, paths_to_search
from dge_jax.pipeline.edits import find_edits
from dge_jax.pipeline.lattice import LatticePath, find_swaps, paths
from dge_jax.pipeline.policy import policy_for
from dge_jax.pipeline.ranking import Vet, rank
from dge_jax.pipeline.screening import Checks
from dge_jax.pipeline.source import ParsedSource
from dge_jax.pipeline.vetting import Vetting
from dge_jax.results import Paraphrase, Result
from paracore.errors import UserError

MAX_CHARACTERS = 10_000
_PATHS = 6


class Outcome(NamedTuple):
    """A result, and the proposal behind each of its paraphrases."""

    result: Result
    candidates: tuple[Candidate, ...] = ()


# The chosen proposals with the identifier's probabilities, and the reason to give if there is none.
_Choice = tuple[list[tuple[Candidate, float | None]], str]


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

    def run(self, texts: Sequence[str], instructions: Options) -> list[Outcome]:
        if instructions.raw and instructions.n > self.options.beam:
            raise UserError(f"a raw beam of {self.options.beam} holds no {instructions.n} results; lower --n")
        prepared = [self._prepare(text, instructions) for text in texts]
        sources = [parsed for parsed in prepared if isinstance(parsed, ParsedSource)]
        choices = (
            self._raw(sources, instructions) if instructions.raw else self._checked(sources, instructions)
        )
        unscored = [
            candidate.example for chosen, _ in choices for candidate, _ in chosen if candidate.score is None
        ]
        scores = (reading.score for reading in self.searcher.read(unscored))
        outcomes = []
        for parsed, (chosen, reason) in zip(sources, choices, strict=True):
            paraphrases = tuple(
                _paraphrase(
                    parsed,
                    candidate,
                    next(scores) if candidate.score is None else candidate.score,
                    probability,
                )
                for candidate, probability in chosen
            )
            result = Result(parsed.requirements.source, paraphrases, None if chosen else reason)
            outcomes.append(Outcome(result, tuple(candidate for candidate, _ in chosen)))
        edited = iter(outcomes)
        return [next(edited) if isinstance(item, ParsedSource) else Outcome(item) for item in prepared]

    def _prepare(self, text: str, instructions: Options) -> ParsedSource | Result:
        """A draft for the network, or the result of a sentence that needs none."""
        if not text.strip():
            return Result(text, (), "empty")
        if len(text) > MAX_CHARACTERS and instructions.change != "none":
            return Result(text, (), "too_long")
        preprocessor = self.generator.preprocessor
        requirements = instructions.constraints.requirements(text, preprocessor.usage.common.__contains__)
        if requirements.contradictory:
            return Result(text, (), "contradiction")
        if instructions.change == "none":
            if instructions.constraints.avoided_in(requirements.base):
                return Result(text, (), "promise")
            return Result(
                text,
                (
                    Paraphrase(
                        requirements.base,
                        0.0,
                        None,
                        find_edits(text, requirements.base, requirements.applied),
                    ),
                ),
            )
        parsed = ParsedSource.of(requirements, instructions, preprocessor)
        if length_of(parsed.example.source, preprocessor.vocabulary) > MAX_TOKENS:
            return Result(text, (), "too_long")
        return parsed

    def _raw(self, sources: Sequence[ParsedSource], instructions: Options) -> list[_Choice]:
        found = from_search(self.searcher, sources, [[()]] * len(sources), instructions.n, guarded=False)
        return [([(candidate, None) for candidate in candidates], "no_candidate") for candidates in found]

    def _checked(self, sources: Sequence[ParsedSource], instructions: Options) -> list[_Choice]:
        count = max(_PATHS, instructions.n)
        planned = [
            paths(find_swaps(parsed, instructions, self._fluency), instructions.change, count)
            for parsed in sources
        ]
        searched = self._searched(sources, planned, instructions.change)
        choices: list[_Choice] = []
        for parsed, swaps, candidates in zip(sources, planned, searched, strict=True):
            candidates += from_lattice(parsed, [*swaps, *([()] if parsed.requirements.applied else [])])
            policy = policy_for(parsed.requirements.base, self.generator.config.strict, instructions.change)
            survivors, reason = self._checks.survivors(parsed, candidates, instructions.constraints, policy)
            chosen = rank(parsed, survivors, instructions.n, policy, self._vet)
            choices.append(([(item.candidate, item.probability) for item in chosen], reason))
        return choices

    def _searched(
        self, sources: Sequence[ParsedSource], planned: Sequence[Sequence[LatticePath]], change: str
    ) -> list[list[Candidate]]:
        """A strict model also tries each lighter change, at half the beam: its checks fail many bold ones."""
        marks, beam = (
            [paths_to_search(*item) for item in zip(sources, planned, strict=True)],
            self.options.beam,
        )
        can_lighten = self.generator.preprocessor.config.steering and change != "light" and beam > 1
        if not (self.generator.config.strict and can_lighten):
            return from_search(self.searcher, sources, marks, beam, guarded=True)
        lighter = [
            parsed for level in zip(*map(ParsedSource.lighter, sources), strict=True) for parsed in level
        ]
        free = itertools.islice(itertools.cycle(own[:1] for own in marks), len(lighter))
        half = (beam + 1) // 2
        found = from_search(
            self.searcher, [*sources, *lighter], [*marks, *free], half, guarded=True, beam=half
        )
        return [list(itertools.chain(*found[number :: len(sources)])) for number in range(len(sources))]


def _paraphrase(
    parsed: ParsedSource, candidate: Candidate, score: float, probability: float | None
) -> Paraphrase:
    entries = [
        (" ".join(phrase_pair.old), " ".join(phrase_pair.new))
        for phrase_pair in candidate.example.phrase_pairs
        if phrase_pair.start is not None
    ]
    edits = find_edits(parsed.requirements.source, candidate.text, [*parsed.requirements.applied, *entries])
    return Paraphrase(candidate.text, score, probability, edits)
