"""Comments that switch findings off: `<!-- dge off -->` to `<!-- dge on -->`, and `<!-- dge ignore -->`."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from paracore.markup import Document

_SWITCH = re.compile(r"(?:<!--|\{/\*)\s*(?:dge(?:[ -]terms)?|vale)[\s:-]+(off|on|ignore)\b", re.IGNORECASE)
_NEXT = re.compile(r"\S")


class Switches:
    """`lines` are the offsets at which the document's lines start."""

    def __init__(self, document: Document, lines: Sequence[int]) -> None:
        self._places, self._is_off, self._ignored = [0], [False], set[int]()
        text = document.text
        for start, end, _ in document.comments:
            if not (switch := _SWITCH.match(text, start)):
                continue
            if switch[1].lower() != "ignore":
                self._places.append(start)
                self._is_off.append(switch[1].lower() == "off")
                continue
            # After words, it is for its own line; before them or alone, for the line of the next.
            line, following = bisect_right(lines, start), _NEXT.search(text, end)
            is_trailing = any(map(str.isalpha, text[lines[line - 1] : start]))
            self._ignored.add(
                line if is_trailing or not following else bisect_right(lines, following.start())
            )

    def is_off(self, position: int, line: int) -> bool:
        return line in self._ignored or self._is_off[bisect_right(self._places, position) - 1]
