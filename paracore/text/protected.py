"""The parts of a text that a rewrite must leave byte for byte."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable

from paracore.markup import Span, blank_out, parse
from paracore.text.figures import figure_spans
from paracore.text.names import name_spans
from paracore.text.tokens import tokenize

__all__ = ["Span", "merge_spans", "protected_spans", "symbol_spans"]

# Latin letters, their accents and ordinary punctuation are prose; other scripts and symbols are not.
_FOREIGN = r"[^\s\x00-\xa8\xaa-\xad\xaf-\u024f\u02b0-\u036f\u1e00-\u1eff\u2010-\u2027\ufeff]"
_SYMBOLS = re.compile(rf"{_FOREIGN}++(?>(?: {_FOREIGN}++)*)")


def symbol_spans(text: str) -> list[Span]:
    """Other scripts, emoji and signs."""
    return [Span(*found.span(), "symbol") for found in _SYMBOLS.finditer(text)]


def merge_spans(text: str, spans: Iterable[Span]) -> list[Span]:
    """Widens spans to whole tokens and joins those that overlap, under the longest one's kind."""
    tokens = tokenize(text)
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    widened = [
        Span(starts[bisect_right(ends, start)], ends[bisect_left(starts, end) - 1], kind)
        for start, end, kind in spans
    ]
    merged: list[Span] = []
    for span in sorted(widened, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            last = merged.pop()
            longest = max(last, span, key=lambda span: span.end - span.start)
            span = Span(last.start, max(last.end, span.end), longest.kind)
        merged.append(span)
    return merged


def protected_spans(text: str, is_common: Callable[[str], bool] | None = None) -> list[Span]:
    """Sorted, disjoint spans that begin and end where tokens do.

    The kinds are those of `Markup.opaque`, markup (also each tag, and whole links, emphasis, annotations and
    ICU messages), date, time, version, amount, number, symbol and name. A sentence's first word is a name
    unless a small built-in list, or `is_common` given its lower-case key, knows it as an ordinary word.
    """
    markup = parse(text)
    literals = sorted([*markup.opaque, *(mark._replace(kind="markup") for mark in markup.marks)])
    wrapped = [
        pair.whole._replace(kind="markup")
        for pair in markup.pairs
        if pair.kind not in ("tag", "quote", "bracket")
    ]
    figures = figure_spans(blank_out(text, literals))
    # A digit stands in for what is already protected: it is a word, and no name.
    names = name_spans(blank_out(blank_out(text, literals, "0"), figures, "0"), is_common)
    # A number straight after a name is part of it: "Windows 11", "Python 3.12".
    model_numbers = {
        span.start: span.end
        for span in figures
        if span.kind in ("number", "version") and text[span.start].isdigit()
    }
    names = [
        span._replace(end=model_numbers.get(span.end + 1, span.end))
        if text[span.end : span.end + 1] == " "
        else span
        for span in names
    ]
    return merge_spans(text, [*literals, *wrapped, *symbol_spans(text), *names, *figures])
