"""A sentence as the extended features see it: lemmas without punctuation, and what is known of each."""

import functools
import math
import re
import unicodedata
from typing import NamedTuple

import numpy as np

from paracore.text.names import inner_capitals
from paracore.text.wordlists import FUNCTION_WORDS, NEGATIONS, NUMBER_WORDS
from pid.embeddings.vectors import Embeddings
from pid.features.relations import Relations
from pid.features.signs import keys_and_signs, without_addresses
from pid.wordlists import SPELLED_OUT

_PUNCTUATION = frozenset(".,;:!?\"'`()[]{}-–—…/\\*_|«»")
_PAUSES = frozenset(",;:(")
_THOUSANDS = re.compile(r",(?=\d{3}\b)|\.0+$|:00$")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd)$")
_NUMBER_AND_UNIT = re.compile(r"(?<=\d)(?=(?!th$)[a-z]+$)")
_UNKNOWN_RANK = 200_000
_NUMBER_RARITY = 0.7


class Word(NamedTuple):
    """`rarity` is the log of the word's rank, which Zipf's law makes its IDF, scaled to at most 1."""

    text: str
    lemma: str
    row: int
    rarity: float
    content: bool
    number: bool
    name: bool


class Analysis(NamedTuple):
    """`pauses` holds the positions of words that follow a comma or the like."""

    words: tuple[Word, ...]
    lemmas: tuple[str, ...]
    vectors: np.ndarray
    rarities: np.ndarray
    names: frozenset[str]
    pauses: frozenset[int]
    question: bool


def _sign(operator: str) -> Word:
    """Few labelled pairs hold an operator, so it counts as a number does."""
    return Word(operator, operator, -1, _NUMBER_RARITY, content=True, number=True, name=False)


class Analyser:
    def __init__(self, embeddings: Embeddings, relations: Relations) -> None:
        self.embeddings = embeddings
        self.relations = relations
        self._words_of = functools.lru_cache(maxsize=1 << 17)(self._look_up)
        self.analyse = functools.lru_cache(maxsize=1 << 10)(self._analyse)

    def _analyse(self, text: str) -> Analysis:
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text)
        found: list[Word] = []
        pauses = []
        for key, is_sign in keys_and_signs(text):
            if key in _PAUSES:
                pauses.append(len(found))
            new = (_sign(key),) if is_sign else self._words_of(key)
            if new and new[0].number and found and found[-1].text == "minus":
                found[-1:] = [new[0]._replace(text=f"-{new[0].text}", lemma=f"-{new[0].lemma}"), *new[1:]]
            else:
                found += new
        capitalised = {word.partition("-")[0] for word in inner_capitals(text)}
        names = [word.lemma for word in found if word.name or (word.content and word.text in capitalised)]
        rows = np.array([word.row for word in found], np.intp)
        vectors = self.embeddings.directions(rows)
        vectors[rows < 0] = 0
        return Analysis(
            tuple(found),
            tuple([word.lemma for word in found]),
            vectors,
            np.array([word.rarity for word in found], np.float32),
            frozenset(names),
            frozenset(pauses),
            "?" in without_addresses(text),
        )

    def _look_up(self, key: str) -> tuple[Word, ...]:
        if key in _PUNCTUATION:
            return ()
        spelled = _NUMBER_AND_UNIT.sub(" ", _ORDINAL.sub("th", SPELLED_OUT.get(key, key)))
        return tuple(map(self._word, spelled.replace("-", " ").split()))

    def _word(self, text: str) -> Word:
        row = self.embeddings.rows.get(text, -1)
        number = text[0].isdigit() or text in NUMBER_WORDS
        lemma = NUMBER_WORDS.get(text, _THOUSANDS.sub("", text)) if number else self.relations.lemma(text)
        content = text not in FUNCTION_WORDS and text not in NEGATIONS
        rarity = math.log(min(row + 2, _UNKNOWN_RANK), _UNKNOWN_RANK) if row >= 0 else 1.0
        if number:  # "9:30" matters no more and no less for being rarer than "9".
            rarity = _NUMBER_RARITY
        name = not number and content and (text in self.relations.names or (row < 0 and text.isalpha()))
        return Word(text, lemma, row, rarity if content else rarity / 3, content, number, name)
