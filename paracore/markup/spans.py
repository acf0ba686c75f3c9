"""Stretches of a text, and finding them by pattern."""

import re
from collections.abc import Iterable
from typing import NamedTuple

Stretch = tuple[int, int]


class Span(NamedTuple):
    """Code points `start` to `end` of a text, and what stands there."""

    start: int
    end: int
    kind: str


def any_of(patterns: dict[str, str]) -> re.Pattern[str]:
    """One pattern whose groups are named after kinds. At one position, an earlier kind wins."""
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items()))


def scan(pattern: re.Pattern[str], text: str) -> list[Span]:
    """Trailing underscores only tell apart patterns of one kind. What the kind "_" matches is passed over."""
    found = (match for match in pattern.finditer(text) if match.lastgroup != "_")
    return [Span(*match.span(), str(match.lastgroup).rstrip("_")) for match in found]


def blank_out(text: str, spans: Iterable[Span], filler: str = "\x00") -> str:
    """`text` with the sorted, disjoint `spans` overwritten, so that offsets stay valid."""
    pieces, position = [], 0
    for start, end, _ in spans:
        pieces += [text[position:start], filler * (end - start)]
        position = end
    return "".join(pieces) + text[position:]


def outermost(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, less those that begin inside another."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return kept


def stripped(text: str, start: int, end: int) -> Stretch:
    """The stretch without the white space at its ends."""
    piece = text[start:end].lstrip()
    return end - len(piece), end - len(piece) + len(piece.rstrip())
