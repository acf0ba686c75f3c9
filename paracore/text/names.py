"""Names, told by their capitals."""

import re
from collections.abc import Callable

from paracore.markup import Span
from paracore.text.ordinary_words import is_opener, is_ordinary
from paracore.text.sentences import sentence_spans
from paracore.text.tokens import Token, tokenize
from paracore.text.wordlists import STOP_WORDS

# Names that hold punctuation, which the tokeniser takes apart.
_PUNCTUATED = re.compile(
    r"(?<![\w.])(?:(?:[A-Z][a-z]?\.){2,8}|[A-Z]\.[A-Z][A-Za-z]{0,4}\b|[A-Z]{1,4}&[A-Z]{1,4}\b"
    r"|[A-Za-z]\+\+|[A-Za-z]#|(?:Mrs?|Ms|Dr|Prof|St|Mt|Gov|Sen|Gen|[A-HJ-Z])\.(?= [A-Z]))"
)
_JOINT = re.compile(r"[ \xa0](?:(?:&|de|del|da|van|von|der|bin|al) )?|-")
_OPENS_CLAUSE = re.compile(r"""(?:[:;.?!|] ["“‘'(]?|\s["“‘'(]|[.?!]|[-–—] )\Z""")
_INNER_WORD = re.compile(r"(?<=[^\s.!?\"“`])[\s\"“`(]+([^\W\d_][\w-]*)")


def inner_words(text: str) -> list[str]:
    """The words that open no sentence, so that a capital on one says something of the word."""
    return _INNER_WORD.findall(text)


def inner_capitals(text: str) -> list[str]:
    """Those of them that have a capital, in lower case."""
    return [word.lower() for word in inner_words(text) if "A" <= word[0] <= "Z"]


def is_shouted(text: str) -> bool:
    """Whether a sentence is written in capitals, which then say nothing about names."""
    return text.isupper() and len(text.split(maxsplit=3)) > 3


def _is_capitalised(word: str) -> bool:
    return word != word.lower() and word != "I" and word[0] not in "'’" and word.lower() not in ("n't", "n’t")


def _in_sentence(sentence: str, is_common: Callable[[str], bool]) -> list[Token]:
    tokens = [token for token in tokenize(sentence) if token.key[0].isalnum()]
    capitals = [i for i, token in enumerate(tokens) if _is_capitalised(sentence[token.start : token.end])]
    if is_shouted(sentence):
        return [tokens[i] for i in capitals if not is_common(tokens[i].key) and tokens[i].key != "n't"]
    first = {
        i
        for i in capitals
        if i == 0 or _OPENS_CLAUSE.search(sentence, max(0, tokens[i].start - 3), tokens[i].start)
    }
    certain = {tokens[i].key for i in capitals if i not in first} - STOP_WORDS
    capital_starts = {tokens[i].start for i in capitals}
    names: list[Token] = []
    for i in capitals:
        key, start, end = tokens[i]
        leads_name = end + 1 in capital_starts and sentence[end] == " "
        if sentence[start + 1 : end] != sentence[start + 1 : end].lower():
            is_name = True
        elif i in first:
            is_name = key in certain or not is_common(key) or (leads_name and not is_opener(key))
        else:
            is_name = key not in STOP_WORDS or len(key) == 1 or leads_name
            is_name = is_name or bool(names and names[-1].end + 1 == start)
        if is_name:
            names.append(tokens[i])
    return names


def _continues(text: str, name: Span, start: int) -> bool:
    gap = text[name.end : start]
    # "Bank of America" is one name; "the CEO of Google" holds two.
    return (
        start <= name.end or bool(_JOINT.fullmatch(gap)) or (gap == " of " and text[name.end - 1].islower())
    )


def name_spans(text: str, is_common: Callable[[str], bool] | None = None) -> list[Span]:
    """Runs of capitalised words. `is_common` gets the lower-case key of a word that opens a sentence."""

    def is_no_name(key: str) -> bool:
        parts = key.split("-")
        return all(map(is_ordinary, parts)) or bool(
            is_common and (is_common(key) or all(map(is_common, parts)))
        )

    pieces = [match.span() for match in _PUNCTUATED.finditer(text)]
    for start, end in sentence_spans(text):
        pieces += [
            (start + word.start, start + word.end) for word in _in_sentence(text[start:end], is_no_name)
        ]
    names: list[Span] = []
    for start, end in sorted(pieces):
        if names and _continues(text, names[-1], start):
            names[-1] = Span(names[-1].start, max(end, names[-1].end), "name")
        else:
            names.append(Span(start, end, "name"))
    return names
