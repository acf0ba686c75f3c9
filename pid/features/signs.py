"""Operators and signs, which are as exact as numbers but which the tokeniser takes for punctuation."""

import re
from collections.abc import Iterator

from paracore.markup import blank_out, parse
from paracore.text.tokens import words

_OPERAND = r"(?:(?<=[\d)])|(?<=\b[A-Za-z]))"
_SIGN = re.compile(
    r"[-=]>|[=!]==?|[-+*/<>]=|<>|<<|>>|&&|\|\||(?<=\w)\+\+|(?<=\b\w)--(?!\w)|[=<>+^≠≤≥≈±×÷]"
    rf"|{_OPERAND}(?: [-−*/] |\*|(?<!\d)[-−/](?=[A-Za-z]\b))(?=[\d(]|[A-Za-z]\b)|(?<=\b[A-Z])[-#](?![\w#-])"
)
_SPELLINGS = {"≠": "!=", "<>": "!=", "≤": "<=", "≥": ">=", "×": "*", "÷": "/", "−": "-"}
_NEGATIVE_NUMBER = re.compile(r"(?<![^\s(])[-−](?=[$€£]?\d)")
_NOT = re.compile(r"(?<![^\s(`])!(?=[A-Za-z_(])")
_MAY_HIDE_SIGNS = re.compile(r"[<=*]|\?\S")


def without_addresses(text: str) -> str:
    """Addresses, tags and placeholders hold signs and question marks that say nothing."""
    if not _MAY_HIDE_SIGNS.search(text):
        return text
    return blank_out(text, [span for span in parse(text).literals if span.kind not in ("code", "formula")])


def keys_and_signs(text: str) -> Iterator[tuple[str, bool]]:
    """The tokens, each with whether it is an operator. "-5" reads as "minus 5", "!done" as "not done"."""
    text = _NOT.sub("not ", _NEGATIVE_NUMBER.sub("minus ", text))
    position = 0
    for found in _SIGN.finditer(without_addresses(text)):
        yield from ((key, False) for key in words(text[position : found.start()]))
        sign, position = found.group().strip(), found.end()
        yield _SPELLINGS.get(sign, sign), True
    yield from ((key, False) for key in words(text[position:]))
