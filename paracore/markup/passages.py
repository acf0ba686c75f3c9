"""A run of prose in a document, and its way back to the document's offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from paracore.markup.inline import Markup, parse
from paracore.markup.spans import Stretch, stripped

_LINE = re.compile(r"[^\r\n]++")


@dataclass(frozen=True)
class Passage:
    """A paragraph, heading, list item or table cell. `text` is its `lines` with one space between them.

    Between two lines the document holds a line break, with any indentation and quotation marks.
    """

    text: str
    lines: tuple[Stretch, ...]
    is_heading: bool = False
    labels: frozenset[str] = field(default=frozenset(), repr=False, compare=False)

    @classmethod
    def of(
        cls,
        document: str,
        lines: Iterable[Stretch],
        is_heading: bool = False,
        labels: frozenset[str] = frozenset(),
    ) -> "Passage":
        lines = tuple(lines)
        return cls(" ".join(document[start:end] for start, end in lines), lines, is_heading, labels)

    @cached_property
    def markup(self) -> Markup:
        """The opaque spans and paired marks, in offsets of `text`."""
        return parse(self.text, self.labels)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((end - start + 1 for start, end in self.lines[:-1]), initial=0))

    def place(self, offset: int) -> int:
        """Where an offset of `text`, a start or an end, lies in the document."""
        line = bisect_right(self._starts, offset) - 1
        return self.lines[line][0] + offset - self._starts[line]

    def breaks(self, start: int, end: int) -> list[int]:
        """The offsets of the spaces in `text[start:end]` that stand for line breaks."""
        first, last = bisect_right(self._starts, start), bisect_right(self._starts, end)
        return [offset - 1 for offset in self._starts[first:last]]


def lines_of(text: str, start: int, end: int) -> Iterator[Stretch]:
    """The lines of a stretch that are not blank, without the white space around them."""
    return (stripped(text, *line.span()) for line in _LINE.finditer(text, start, end) if line.group().strip())
