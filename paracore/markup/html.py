"""The prose of HTML."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from paracore.markup.inline import is_opaque_element
from paracore.markup.passages import lines_of
from paracore.markup.spans import Span, Stretch

# These stand inside a sentence; any other element ends one.
_INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd mark math q s samp small span strike "  # noqa: SIM905
    "strong sub sup time tt u var wbr".split()
)
_HEADING = re.compile(r"h[1-6]")
# Among strings' own tags, such as `<link>` and `<0>`, only these are known to end a sentence.
_BLOCK_TAG = re.compile(
    r"</?(?:p|div|[uod]l|li|d[td]|h[1-6r]|t[rdh]|table|blockquote|summary|details)[\s/>]", re.I
)


class Layout(NamedTuple):
    """The lines of each passage with whether it is a heading, the comments, and the defined link labels."""

    runs: list[tuple[list[Stretch], bool]]
    comments: list[Span]
    labels: frozenset[str] = frozenset()


class _Event(NamedTuple):
    start: int
    kind: str
    name: str = ""


class _Events(HTMLParser):
    """Where each tag, comment and stretch of text begins."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._lines = [0, *(line.end() for line in re.finditer("\n", text))]
        self.found: list[_Event] = []
        # Without close(), which takes quadratic time on unclosed tags. The last tag flushes the text.
        self.feed(text + "<hr>")
        self._add("other")

    def _add(self, kind: str, name: str = "") -> None:
        line, column = self.getpos()
        self.found.append(_Event(self._lines[line - 1] + column, kind, name))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._add("opaque" if is_opaque_element(self.get_starttag_text() or "") else "open", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._add("other", tag)

    def handle_endtag(self, tag: str) -> None:
        self._add("close", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("comment")

    def handle_decl(self, decl: str) -> None:
        self._add("other")

    def handle_pi(self, data: str) -> None:
        self._add("other")

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """HTML reads `<![...>` as a comment, where the base class raises."""
        return self.parse_bogus_comment(i)


def is_block_tag(text: str) -> bool:
    return bool(_BLOCK_TAG.match(text))


def _without_opaque(events: list[_Event]) -> Iterator[_Event]:
    """An opaque element counts as its opening tag. One that is never closed hides nothing."""
    opened: dict[str, list[int]] = {}
    closers = {}
    for number, (_, kind, name) in enumerate(events):
        if kind in ("open", "opaque"):
            opened.setdefault(name, []).append(number)
        elif kind == "close" and opened.get(name):
            closers[opened[name].pop()] = number
    resume = 0
    for number, event in enumerate(events):
        if number >= resume:
            yield event
            resume = closers.get(number, number) + 1 if event.kind == "opaque" else 0


def html_layout(text: str, offset: int = 0) -> Layout:
    """`offset` is where `text` stands in its document."""
    events = list(_without_opaque(_Events(text).found))
    layout = Layout([], [])
    start, has_text, is_heading = 0, False, False
    for (at, kind, name), following in zip(events, [*events[1:], events[-1]], strict=True):
        end = min(following.start, len(text))
        if kind == "text":
            has_text = has_text or bool(text[at:end].strip())
        elif name not in _INLINE:
            if kind == "comment":
                layout.comments.append(Span(offset + at, offset + end, "comment"))
            if has_text:
                lines = [(offset + left, offset + right) for left, right in lines_of(text, start, at)]
                layout.runs.append((lines, is_heading))
            start, has_text, is_heading = end, False, kind == "open" and bool(_HEADING.fullmatch(name))
    return layout
