"""The one tokeniser of dictionaries, networks and the identifier."""

import re
from typing import NamedTuple

# Combining marks are no \w to Python, but belong to the letter before them.
_LETTER = r"[\w\u0300-\u036f]"
_CLITIC = rf"(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
# Clitics are split as in the Penn Treebank, which PPDB and Meteor's table follow.
_TOKEN = re.compile(
    rf"{_CLITIC}|\d+(?:[.,:]\d+)+|{_LETTER}+?(?=n['’]t(?!{_LETTER}))"
    rf"|{_LETTER}+(?:(?!{_CLITIC})['’-]{_LETTER}+)*|\S",
    re.IGNORECASE,
)
_PLAIN_QUOTES = str.maketrans("’‘“”", "''\"\"")


class Token(NamedTuple):
    """`key` is the lower-case form with plain quotes; `start` and `end` are code points of the text."""

    key: str
    start: int
    end: int


def normalize(text: str) -> str:
    return text.lower() if text.isascii() else text.lower().translate(_PLAIN_QUOTES)


def _plain(text: str) -> str:
    return text.translate(_PLAIN_QUOTES)


def tokenize(text: str, *, cased: bool = False) -> list[Token]:
    """With `cased`, the keys keep their capitals."""
    key = _plain if cased else normalize
    return [Token(key(match.group()), *match.span()) for match in _TOKEN.finditer(text)]


def token_spans(text: str) -> list[tuple[int, int]]:
    """The places of `tokenize(text)`, faster."""
    return [match.span() for match in _TOKEN.finditer(text)]


def words(text: str) -> list[str]:
    """The keys of `tokenize(text)`, faster."""
    if text.isascii():
        return _TOKEN.findall(text.lower())
    return [normalize(token) for token in _TOKEN.findall(text)]
