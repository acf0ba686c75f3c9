"""A user's glossary: replacements that always apply."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dge_jax.terms.articles import mend_article
from dge_jax.terms.phrases import Key, PhraseSet, phrase_key
from paracore.errors import UserError
from paracore.text.literals import Span, blank_out, literal_spans
from paracore.text.names import is_shouted
from paracore.text.sentences import sentence_spans
from paracore.text.wordlists import STOP_WORDS

_WORD = re.compile(r"\w")


class TermMatch(NamedTuple):
    start: int
    end: int
    pair: tuple[str, str]


class Glossed(NamedTuple):
    """A text after the glossary, with the place of each replacement in it and the pair that put it there."""

    text: str
    spans: tuple[Span, ...]
    pairs: tuple[tuple[str, str], ...]


def _is_capitalised(text: str) -> bool:
    return text[0].isupper() and text[1:] == text[1:].lower()


def _carry_case(old: str, pair: tuple[str, str], opens_sentence: bool, shouted: bool) -> str:
    """The replacement, changed in case as `old` differs from the phrase. Code and "iPhone" keep theirs."""
    phrase, new = pair
    if blank_out(new, literal_spans(new)) != new:
        return new
    if old.isupper() and (shouted or (len(old) > 1 and not phrase.isupper())):
        return new.upper()
    if phrase_key(phrase) == phrase_key(new) and not new.islower():
        return new
    if old[0].isupper() and (opens_sentence or phrase[0].islower()) and new.split()[0].islower():
        return new[0].upper() + new[1:]
    if old.islower() and _is_capitalised(phrase) and _is_capitalised(new):
        return new.lower()
    return new


class Glossary:
    """Whole words, longest match, in one pass: a replacement is never replaced again."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._spellings: dict[Key, dict[str, str]] = {}
        for phrase, new in pairs:
            spellings = self._spellings.setdefault(phrase_key(phrase), {})
            if spellings.setdefault(phrase, new) != new:
                raise UserError(f"the glossary turns {phrase!r} into both {spellings[phrase]!r} and {new!r}")
        self._phrases = PhraseSet(self._spellings)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return (pair for spellings in self._spellings.values() for pair in spellings.items())

    def _pair_for(self, written: str, key: Key) -> tuple[str, str] | None:
        spellings = self._spellings[key]
        for phrase in (written, written.lower(), *spellings):
            # "US" and "IT" must not catch "us" and "it".
            is_homograph = len(phrase) > 1 and phrase.isupper() and phrase.lower() in STOP_WORDS
            if phrase in spellings and (phrase == written or not is_homograph):
                return phrase, spellings[phrase]
        return None

    def matches(self, text: str) -> list[TermMatch]:
        matches: list[TermMatch] = []
        for start, end, key in self._phrases.find(text):
            if (not matches or start >= matches[-1].end) and (pair := self._pair_for(text[start:end], key)):
                matches.append(TermMatch(start, end, pair))
        return matches

    def apply(self, text: str) -> Glossed:
        matches = self.matches(text)
        if not matches:
            return Glossed(text, (), ())
        first_words = (_WORD.search(text, start, end) for start, end in sentence_spans(text))
        openings = {word.start() for word in first_words if word}
        shouted = is_shouted(text)
        pieces, position = [], 0
        for start, end, pair in matches:
            pieces += [text[position:start], _carry_case(text[start:end], pair, start in openings, shouted)]
            position = end
        pieces.append(text[position:])
        for i in reversed(range(len(pieces) - 1)):
            pieces[i] = mend_article(pieces[i], "".join(piece[:60] for piece in pieces[i + 1 : i + 3]))
        spans, position = [], 0
        for i, piece in enumerate(pieces):
            if i % 2:
                spans.append(Span(position, position + len(piece), "glossary"))
            position += len(piece)
        return Glossed("".join(pieces), tuple(spans), tuple(match.pair for match in matches))
