"""The whole path of a sentence: glossary, entries, search, checks, ranking and edits."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dge_jax.checks import Check
from dge_jax.data.arrays import length_of
from dge_jax.data.config import MAX_TOKENS
from dge_jax.data.examples import lower
from dge_jax.decoding.searcher import MIN_P, Searcher, SearchOptions
from dge_jax.model.generator import Generator
from dge_jax.options import Options, Search
from dge_jax.pipeline.candidates import Candidate, from_edits, from_lattice, from_search, paths_to_search
from dge_jax.pipeline.edits import find_edits
from dge_jax.pipeline.judges import SURE_SOUNDNESS, judges_for, soundness
from dge_jax.pipeline.lattice import LatticePath, Swap, find_swaps, paths, text_after
from dge_jax.pipeline.ranking import choose
from dge_jax.pipeline.screening import Pool, Scored, Stage, screen
from dge_jax.pipeline.source import ParsedSource
from dge_jax.results import Paraphrase, Result
from paracore.errors import UserError
from paracore.text.tokens import words

MAX_CHARACTERS = 10_000
_PATHS = 6
# The weight of an edit from a rewrite that failed the checks. One that passed has its probability.
_FAILED_VOTE = 0.15
# A strict model's searches, boldest first.
# It asks for more than it wants, since the bolder candidates are the first to fail the verifier.
_SEARCHES = {
    "heavy": (Search("heavy", 0.6), Search("heavy"), Search("light")),
    "medium": (Search("heavy", 0.2), Search("light")),
}


class Outcome(NamedTuple):
    """A result, and the candidate behind each of its paraphrases."""

    result: Result
    candidates: tuple[Candidate, ...] = ()


# The chosen candidates with the identifier's probabilities, and the reason to give if there is none.
_Choice = tuple[list[tuple[Candidate, float | None]], str]


class Editor:
    def __init__(self, generator: Generator, options: SearchOptions, checks: Iterable[Check] = ()) -> None:
        self.generator, self.options = generator, options.suited_to(generator)
        self.searcher = Searcher(generator, options)
        self._judges = functools.cache(functools.partial(judges_for, generator))
        self._stages = tuple(Stage(check, own=False) for check in checks)
        for check, *_ in self._stages:
            if not isinstance(check, Check):
                raise UserError(
                    f"a check needs a name and __call__(sources, candidates); {check!r} lacks one"
                )

    def run(self, texts: Sequence[str], options: Options) -> list[Outcome]:
        if options.raw and options.n > self.options.beam:
            raise UserError(f"a raw beam of {self.options.beam} holds no {options.n} results; lower --n")
        prepared = [self._prepare(text, options) for text in texts]
        sources = [parsed for parsed in prepared if isinstance(parsed, ParsedSource)]
        way = self._raw if options.raw else self._pooled if options.pooled else self._checked
        choices = self._with_scores(way(sources, options))
        if way == self._pooled:
            choices = list(map(self._surest_first, choices))
        outcomes = []
        for parsed, (chosen, reason) in zip(sources, choices, strict=True):
            paraphrases = tuple(_paraphrase(parsed, *item) for item in chosen)
            result = Result(parsed.requirements.source, paraphrases, None if chosen else reason)
            outcomes.append(Outcome(result, tuple(candidate for candidate, _ in chosen)))
        edited = iter(outcomes)
        return [next(edited) if isinstance(item, ParsedSource) else Outcome(item) for item in prepared]

    def _with_scores(self, choices: Sequence[_Choice]) -> list[_Choice]:
        unscored = [c.example for chosen, _ in choices for c, _ in chosen if c.score is None]
        scores = (reading.score for reading in self.searcher.read(unscored))
        return [
            ([(c._replace(score=next(scores)) if c.score is None else c, p) for c, p in chosen], reason)
            for chosen, reason in choices
        ]

    def _surest_first(self, choice: _Choice) -> _Choice:
        chosen, reason = choice
        if self.generator.config.strict:
            chosen = [(c, soundness(p or 1.0, c.score or 0.0)) for c, p in chosen]
        return sorted(chosen, key=lambda item: -(item[1] or 0)), reason

    def parsed(self, texts: Sequence[str], options: Options) -> list[ParsedSource]:
        """Those of the texts that the network would be asked about."""
        return [item for text in texts if isinstance(item := self._prepare(text, options), ParsedSource)]

    def _prepare(self, text: str, options: Options) -> ParsedSource | Result:
        """The sentence as the network reads it, or the result of a sentence that needs none."""
        if not text.strip():
            return Result(text, (), "empty")
        if len(text) > MAX_CHARACTERS and options.change != "none":
            return Result(text, (), "too_long")
        preprocessor = self.generator.preprocessor
        requirements = options.constraints.requirements(text, preprocessor.usage.common.__contains__)
        if requirements.contradictory:
            return Result(text, (), "contradiction")
        if options.change == "none":
            if options.constraints.avoided_in(requirements.base):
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
        parsed = ParsedSource.of(requirements, options, preprocessor)
        if length_of(parsed.example.source, preprocessor.vocabulary) > MAX_TOKENS:
            return Result(text, (), "too_long")
        return parsed

    def _raw(self, sources: Sequence[ParsedSource], options: Options) -> list[_Choice]:
        found = from_search(
            self.searcher, sources, [[()]] * len(sources), options.n, False, seed=options.seed
        )
        return [([(candidate, None) for candidate in candidates], "no_candidate") for candidates in found]

    def _checked(self, sources: Sequence[ParsedSource], options: Options) -> list[_Choice]:
        """A sentence with too few results, or a doubtful first one, is searched again at a lighter change."""
        pools = [Pool(parsed) for parsed in sources]
        chosen = self._choose(pools, self.candidates(sources, options), options)
        for search in self._searches(options)[1:]:
            wanting = [
                number
                for number, own in enumerate(chosen)
                if len(own) < options.n or own[0].probability < SURE_SOUNDNESS
            ]
            found = self._search([sources[number] for number in wanting], None, search, options)
            again = self._choose([pools[number] for number in wanting], found, options)
            for number, own in zip(wanting, again, strict=True):
                chosen[number] = own
        return list(map(_choice, pools, chosen))

    def _pooled(self, sources: Sequence[ParsedSource], options: Options) -> list[_Choice]:
        """What passes of every search, and of their edits taken singly."""
        pools = [Pool(parsed) for parsed in sources]
        chosen = self._choose(pools, self.candidates(sources, options), options)
        for search in self._searches(options)[1:]:
            chosen = self._choose(pools, self._search(sources, None, search, options), options)
        singles = []
        for pool, own in zip(pools, chosen, strict=True):
            sure = {item.candidate.text: item.probability for item in own}
            texts = dict.fromkeys(item.candidate.text for item in pool.members)
            votes = [(text, sure.get(text, _FAILED_VOTE)) for text in texts]
            singles.append(from_edits(pool.parsed, votes, self.options.beam))
        return list(map(_choice, pools, self._choose(pools, singles, options)))

    def _searches(self, options: Options) -> tuple[Search, ...]:
        generator = self.generator
        can_lighten = (
            generator.config.strict and generator.preprocessor.config.steering and self.options.beam > 1
        )
        plain = (Search(options.change),)
        return (options.pooled or _SEARCHES.get(options.change, plain)) if can_lighten else plain

    def _choose(
        self, pools: Sequence[Pool], found: Sequence[Sequence[Candidate]], options: Options
    ) -> list[list[Scored]]:
        """Adds the candidates to their pools, and chooses from all that these then hold."""
        judges = self._judges(bool(options.pooled))
        for pool, candidates in zip(pools, found, strict=True):
            items, base = pool.honest(candidates, options.constraints), words(pool.parsed.requirements.base)
            for item in items:
                item.merit = judges.weights.merit(base, item.candidate, options.change)
            # One call a sentence, so that no rounding depends on the rest of the batch.
            pool.members += itertools.compress(items, screen([(pool, item) for item in items], judges.quick))
        return choose(pools, options.n, (*judges.slow, *self._stages), len(judges.quick))

    def candidates(self, sources: Sequence[ParsedSource], options: Options) -> list[list[Candidate]]:
        """Each sentence's unchecked candidates, from the search and from the lattice."""
        count = max(_PATHS, options.n)
        lattices = [paths(self.swaps(parsed, options), options.change, count) for parsed in sources]
        searched = self._search(sources, lattices, self._searches(options)[0], options)
        return [
            found + from_lattice(parsed, [*own, *([()] if parsed.requirements.applied else [])])
            for parsed, own, found in zip(sources, lattices, searched, strict=True)
        ]

    def swaps(self, parsed: ParsedSource, options: Options) -> list[Swap]:
        """The checks trust a pair of the user's, so each is first judged alone in its place.

        No model can judge a word that it has never met, so the user's own terms are taken on trust.
        """
        judges, usage = self._judges(bool(options.pooled)), parsed.preprocessor.usage
        swaps = find_swaps(parsed, options, judges.fluency)
        given = [swap for swap in swaps if swap.given and all(map(usage.knows, lower(swap.phrase_pair.new)))]
        texts = [text_after(parsed, (swap,)) for swap in given]
        fits = judges.meaning.probabilities([parsed.requirements.base] * len(texts), texts)
        judged = {swap: swap._replace(fit=fit) for swap, fit in zip(given, fits, strict=True)}
        return [swap for swap in (judged.get(swap, swap) for swap in swaps) if swap.fit >= judges.least_fit]

    def _search(
        self,
        sources: Sequence[ParsedSource],
        lattices: Sequence[Sequence[LatticePath]] | None,
        search: Search,
        options: Options,
    ) -> list[list[Candidate]]:
        """Where a lighter search may follow, each has half the beam."""
        is_one_of_many = len(self._searches(options)) > 1 and not options.pooled
        beam = (self.options.beam + 1) // 2 if is_one_of_many else self.options.beam
        asked = [parsed.changed_by(search) for parsed in sources]
        marks = list(map(paths_to_search, asked, lattices or itertools.repeat(())))
        seed = None if search.min_p is None else options.seed
        return from_search(self.searcher, asked, marks, beam, True, beam, seed, search.min_p or MIN_P)


def _choice(pool: Pool, items: Iterable[Scored]) -> _Choice:
    return [(item.candidate, item.probability) for item in items], pool.reached[1]


def _paraphrase(parsed: ParsedSource, candidate: Candidate, probability: float | None) -> Paraphrase:
    assert candidate.score is not None
    entries = [
        (" ".join(lower(phrase_pair.old)), " ".join(lower(phrase_pair.new)))
        for phrase_pair in candidate.example.phrase_pairs
        if phrase_pair.start is not None
    ]
    edits = find_edits(parsed.requirements.source, candidate.text, [*parsed.requirements.applied, *entries])
    return Paraphrase(candidate.text, candidate.score, probability, edits)
