"""Differences that keep two lines apart whatever a model says: in a number, name, direction or negation."""

import itertools
import re
from collections import defaultdict
from typing import NamedTuple

from paracore.metrics.links import snowball_stem
from paracore.text.form import count_negations
from paracore.text.names import name_spans
from paracore.text.tokens import words
from paracore.text.wordlists import FUNCTION_WORDS, NEGATIONS, NUMBER_WORDS, PREPOSITIONS
from pid.wordlists import SPELLED_OUT

_NUMBER = re.compile(r"(?:(?<![^\s(])-)?\d+(?:[.:]\d+)*")
# Thousands' separators, and the zeros of "5.00" and "9:00".
_NEEDLESS = re.compile(r"(?<=\d)(?:,(?=\d{3}\b)|[.:]00?\b)")
_LETTERS = re.compile(r"[^\W\d_]+")
# As often a pronoun or an adverb as a number.
_SPELLED = {word: digits for word, digits in NUMBER_WORDS.items() if word not in ("one", "first")}


class Facts(NamedTuple):
    """`mentions` holds all that may stand for a name: every word, and the initials of each name."""

    numbers: frozenset[str]
    names: frozenset[str]
    mentions: frozenset[str]
    origins: frozenset[str]
    destinations: frozenset[str]
    content: frozenset[str]
    negated: bool

    @classmethod
    def of(cls, text: str) -> "Facts":
        keys = " ".join(SPELLED_OUT.get(key, key) for key in words(text)).split()
        # Every line opens with a capital, so a first word alone is no name.
        spans = name_spans(text, is_common=lambda key: True)
        names = [_stems(text[start:end]) for start, end, _ in spans]
        initials = ["".join(word[0] for word in name) for name in names if len(name) > 1]
        governed, preposition = defaultdict(set), ""
        for key in keys:
            if key in PREPOSITIONS:
                preposition = key
            elif key[0].isalnum() and key not in FUNCTION_WORDS and key not in NEGATIONS:
                governed[preposition].add(snowball_stem(key))
        origins, destinations = governed["from"], governed["to"] | governed["into"]
        return cls(
            _numbers(text),
            frozenset(itertools.chain(*names)),
            frozenset([*_stems(text), *initials]),
            frozenset(origins - destinations),
            frozenset(destinations - origins),
            frozenset().union(*governed.values()),
            count_negations(keys) % 2 == 1,
        )

    def conflict(self, other: "Facts") -> bool:
        """Each has a number or a name that the other lacks, or one is the other reversed or negated."""
        return bool(
            (self.numbers - other.numbers and other.numbers - self.numbers)
            or (self._names_more_than(other) and other._names_more_than(self))
            or (self.origins & other.destinations and self.destinations & other.origins)
            or (self.negated != other.negated and self.content == other.content)
        )

    def _names_more_than(self, other: "Facts") -> bool:
        """A name may be the start of another form of it, as "Russia" is of "Russian"."""
        return any(
            not any(name.startswith(theirs) or theirs.startswith(name) for theirs in other.names)
            for name in self.names - other.mentions
        )


def _stems(text: str) -> list[str]:
    return [snowball_stem(word) for word in _LETTERS.findall(text.lower())]


def _numbers(text: str) -> frozenset[str]:
    """A number of several words, such as "five thousand", is left to the model."""
    numbers = _NUMBER.findall(_NEEDLESS.sub("", text))
    for spelled, (word, *more) in itertools.groupby(_LETTERS.findall(text.lower()), _SPELLED.__contains__):
        if spelled and not more:
            numbers += _NUMBER.findall(_SPELLED[word])
    return frozenset(numbers)
