"""How much content a candidate drops or adds with no entry to vouch for it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dge_jax.checks.fluency.model import Fluency
from dge_jax.data.examples import Words, find
from dge_jax.dictionary import Dictionary
from paracore.markup import parse
from paracore.metrics.links import snowball_stem
from paracore.text.form import asks_the_same
from paracore.text.tokens import words
from paracore.text.wordlists import STOP_WORDS

# Words commoner than this, in nats, such as "way" and "make", come and go with the phrasing.
_PLAIN_RARITY = 7.5
_MOST_FOR_A_WORD = 3.0
# About one rare word, or two middling ones.
_MOST_UNCOVERED = 3.5


def uncovered(old: Words, new: Words, entries: Iterable[tuple[Words, Words]], fluency: Fluency) -> float:
    """The rarity, in nats, of the words that only one side has in any form. `entries` are those of `old`."""
    shared = set(map(snowball_stem, old)) & set(map(snowball_stem, new))
    vouched = {
        word for phrase, other in entries if find(new, other) is not None for word in (*phrase, *other)
    }
    changed = [word for word in (*old, *new) if word[0].isalpha() and snowball_stem(word) not in shared]
    return sum(
        min(_MOST_FOR_A_WORD, max(0.0, fluency.rarity(word) - _PLAIN_RARITY))
        for word in sorted(set(changed) - vouched - STOP_WORDS)
    )


@dataclass(frozen=True)
class CoverageCheck:
    """Falls with what is `uncovered`, and rejects a question that asks for another kind of answer."""

    fluency: Fluency
    dictionary: Dictionary | None
    name = "meaning"

    def __call__(self, sources: Sequence[str], candidates: Sequence[str]) -> list[float]:
        entries = {source: self._entries(words(source)) for source in set(sources)}
        scores = []
        for source, candidate in zip(sources, candidates, strict=True):
            old, new = words(source), words(candidate)
            gap = uncovered(tuple(old), tuple(new), entries[source], self.fluency)
            prose = (words(parse(text).masked()) for text in (source, candidate))
            scores.append(math.exp(-gap) * (gap <= _MOST_UNCOVERED and asks_the_same(*prose)))
        return scores

    def _entries(self, old: list[str]) -> list[tuple[Words, Words]]:
        matches = () if self.dictionary is None else self.dictionary.matches(old)
        return [(tuple(old[start:end]), tuple(entry.paraphrase.split())) for start, end, entry in matches]
