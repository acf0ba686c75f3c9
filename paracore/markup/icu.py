"""ICU messages with branches: `{count, plural, one {# file} other {# files}}`."""

import re

from paracore.markup.spans import Span

_HEAD = re.compile(r"\{\s*+[\w.]++\s*+,\s*+(?:plural|selectordinal|select)\s*+,(?:\s*+offset:\s*+\d++)?")
_SELECTOR = re.compile(r"\s*+=?[\w.-]++\s*+\{")
_TAIL = re.compile(r"\s*+\}")
_BRACE = re.compile(r"'[{}]'|[{}]")  # A quoted brace is text.
_COUNT = re.compile(r"(?<![&\w])#(?![\w{])")


def _closers(text: str) -> dict[int, int]:
    opened, closers = [], {}
    for brace in _BRACE.finditer(text):
        if brace.group() == "{":
            opened.append(brace.start())
        elif opened and brace.group() == "}":
            closers[opened.pop()] = brace.start()
    return closers


def icu_spans(text: str) -> list[Span]:
    """All that is not prose in the messages: their marks, of kinds message and branch, and each `#`."""
    heads = list(_HEAD.finditer(text))
    closers = _closers(text) if heads else {}
    spans, covered = [], 0
    for head in heads:
        marks, position = [Span(*head.span(), "message")], head.end()
        while (selector := _SELECTOR.match(text, position)) and selector.end() - 1 in closers:
            position = closers[selector.end() - 1] + 1
            marks += [Span(*selector.span(), "branch"), Span(position - 1, position, "branch")]
        if len(marks) > 1 and (tail := _TAIL.match(text, position)):
            spans += [*marks, Span(*tail.span(), "message")]
            counts = _COUNT.finditer(text, max(covered, head.end()), position)
            spans += [Span(*count.span(), "placeholder") for count in counts]
            covered = max(covered, position)
    return spans
