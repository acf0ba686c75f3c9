"""Which dictionary entries suit a sentence, and which sets of them are worth trying."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dge_jax.checks.fluency.model import Fluency
from dge_jax.data.examples import PhrasePair, cased_like, lower
from dge_jax.dictionary import Dictionary
from dge_jax.options import Options
from dge_jax.pipeline.source import ParsedSource
from dge_jax.pipeline.surface import substitute
from paracore.text.tokens import words

# An entry's worth in its place: its score above this middling one, plus the fluency that it gains.
_MIDDLING_SCORE = 3.5
_LEAST_WORTH = -1.0
# A user's entry, or one that removes a phrase to avoid, outranks any that the model prefers.
_DEMANDED = 10.0
_MOST_SWAPS = {"light": 1, "medium": 2, "heavy": 5}
_TRIED_FOR_A_PHRASE = 4


class Swap(NamedTuple):
    """`start` and `end` are code points of the base.

    A `given` entry is from the user's dictionary, and `fit` is then the chance that it suits its place.
    """

    phrase_pair: PhrasePair
    start: int
    end: int
    worth: float
    given: bool
    demanded: bool
    fit: float = 1.0


LatticePath = tuple[Swap, ...]


def text_after(parsed: ParsedSource, path: LatticePath) -> str:
    return substitute(
        parsed.requirements.base,
        [(swap.start, swap.end, " ".join(lower(swap.phrase_pair.new))) for swap in path],
    )


def find_swaps(parsed: ParsedSource, options: Options, fluency: Fluency | None) -> list[Swap]:
    """Entries whose phrase stands in the sentence, outside what must be kept, best first."""
    own = _swaps_from(parsed.preprocessor.dictionary, parsed, options, fluency, given=False)
    given = _swaps_from(options.dictionary, parsed, options, fluency, given=True)
    swaps = {swap.phrase_pair: swap for swap in (*own, *given) if swap.worth >= _LEAST_WORTH}
    return sorted(swaps.values(), key=lambda swap: -swap.worth)


def _swaps_from(
    dictionary: Dictionary | None,
    parsed: ParsedSource,
    options: Options,
    fluency: Fluency | None,
    given: bool,
) -> Iterable[Swap]:
    if dictionary is None:
        return
    base, source, avoided_in = (
        parsed.requirements.base,
        parsed.example.source,
        options.constraints.avoided_in,
    )
    fixed = [parsed.is_fixed(token) for token in parsed.tokens]
    for (first, last), matches in itertools.groupby(
        dictionary.matches(lower(source)), lambda match: match[:2]
    ):
        if any(fixed[first:last]):
            continue
        start, end = parsed.tokens[first].start, parsed.tokens[last - 1].end
        demanded = given or bool(avoided_in(base[start:end]))
        usable = (match.entry for match in matches if not avoided_in(match.entry.paraphrase))
        for entry in itertools.islice(usable, _TRIED_FOR_A_PHRASE):
            new = cased_like(source[first:last], tuple(entry.paraphrase.split()))
            phrase_pair = PhrasePair(source[first:last], new, first, marked=True)
            swap = Swap(phrase_pair, start, end, 0.0, given, demanded)
            gain = fluency.change(words(base), words(text_after(parsed, (swap,)))) if fluency else 0.0
            yield swap._replace(
                worth=gain + min(entry.score or 0, 5) - _MIDDLING_SCORE + _DEMANDED * demanded
            )


def paths(swaps: Sequence[Swap], change: str, count: int) -> list[LatticePath]:
    """Up to `count` different sets: each starts from another swap and takes the best that fit beside it."""
    found: dict[frozenset[Swap], LatticePath] = {}
    for most in (_MOST_SWAPS[change], 1):
        for first in swaps[:count]:
            path = [first]
            for swap in swaps:
                has_room = swap.demanded or len(path) < most
                if has_room and all(_apart(swap, other) for other in path):
                    path.append(swap)
            found.setdefault(frozenset(path), tuple(path))
    return list(found.values())


def _apart(one: Swap, other: Swap) -> bool:
    """Each swap's fluency was judged beside the old words, so only demanded ones may be neighbours."""
    gap = 0 if one.demanded and other.demanded else 2
    return one.end + gap <= other.start or other.end + gap <= one.start
