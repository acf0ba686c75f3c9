"""Finding a user's phrases in a text, as whole words and whatever their case."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from paracore.markup import blank_out, parse
from paracore.text.tokens import Token, tokenize, words

Key = tuple[str, ...]
_PART = re.compile(r"[^-]+")


class Found(NamedTuple):
    start: int
    end: int
    key: Key


def composed(key: str) -> str:
    return key if key.isascii() else unicodedata.normalize("NFC", key)


@functools.lru_cache(1 << 16)
def phrase_key(phrase: str) -> Key:
    return tuple(map(composed, words(phrase)))


def _without_hyphens(text: str, tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if "-" not in token.key[1:]:
            yield token
            continue
        parts = _PART.finditer(text, token.start, token.end)
        yield from (Token(key, *part.span()) for key, part in zip(token.key.split("-"), parts, strict=True))


class PhraseSet:
    """With `in_compounds`, a hyphen inside a word counts as a space: "cheap" is found in "dirt-cheap"."""

    def __init__(self, keys: Iterable[Key], in_compounds: bool = False) -> None:
        self._in_compounds = in_compounds
        if in_compounds:
            keys = (tuple(part for word in key for part in _PART.findall(word) or [word]) for key in keys)
        self._keys = set(keys)
        self._longest: dict[str, int] = {}
        for key in self._keys:
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))

    def find(self, text: str) -> list[Found]:
        """Every occurrence, leftmost and then longest first, but none inside code or an address."""
        if not self._keys:
            return []
        # The tokeniser would join an underscore, or the "n" of a written line break, to the word beside it.
        literals = parse(text).literals
        tokens = tokenize(blank_out(text, [span for span in literals if span.kind in ("emphasis", "escape")]))
        if self._in_compounds:
            tokens = list(_without_hyphens(text, tokens))
        keys = tuple(composed(token.key) for token in tokens)
        found = [
            Found(token.start, tokens[i + length - 1].end, keys[i : i + length])
            for i, token in enumerate(tokens)
            for length in range(min(self._longest.get(keys[i], 0), len(keys) - i), 0, -1)
            if keys[i : i + length] in self._keys
        ]
        if not found:
            return []
        inside = {position for start, end, _ in literals for position in range(start + 1, end)}
        # "Do" is no whole word in "don't".
        inside.update(
            token.start for token in tokens if token.key == "n't" and text[token.start - 1].isalpha()
        )
        return [match for match in found if match.start not in inside and match.end not in inside]
