"""A segment lifted out of its text as one line for the editor, and its rewrite fitted back in."""

import html
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cached_property

from dge_jax.pipeline.edits import apply_edits, find_edits
from dge_jax.pipeline.segments import Segment
from dge_jax.results import Edit, Paraphrase
from dge_jax.terms.entries import MAX_PHRASE_CHARACTERS
from paracore.markup import Passage, blank_out, parse
from paracore.markup.literals import is_positional

# At the head of a line, these would open a list, heading, quotation, definition, fence or HTML block.
_BLOCK_MARK = re.compile(
    r"(?:[-+*:~]|#{1,6}|\d{1,9}[.)]|[-=_]{2,}|=)(?!\S)|>|```|~~~|!!!|:::|\$\$|\[\^|<(?:[!?]|/?(?:p|div|table)\b)"
)


def _moved(place: int, edits: tuple[Edit, ...]) -> int:
    """Where a place in the source lies after the edits."""
    shift = 0
    for edit in edits:
        if edit.end <= place:
            shift += len(edit.new) - len(edit.old)
        elif edit.start <= place:
            return edit.start + shift + (place - edit.start) * len(edit.new) // len(edit.old)
    return place + shift


@dataclass(frozen=True)
class Excerpt:
    """`segment` of a `passage` of `document`, whose syntax is `syntax`."""

    document: str
    syntax: str
    passage: Passage
    segment: Segment

    @property
    def _flat(self) -> str:
        return self.passage.text[self.segment.start : self.segment.end]

    @cached_property
    def _lifted(self) -> tuple[str, list[tuple[str, str]]]:
        """The editor's text, and the (stand-in, original) replacements that undo it.

        A shortcut link gets a label, so that its words may change. A placeholder stands in for a span too
        long for any model; for ICU's "#", which means nothing outside its message; and for a second "%s",
        which could otherwise change places with the first unseen.
        """
        (start, end, _), text, markup = self.segment, self.passage.text, self.passage.markup
        opaque = markup.opaque[bisect_left(markup.opaque, (start,)) : bisect_left(markup.opaque, (end,))]
        pairs = markup.pairs[bisect_left(markup.pairs, ((start,),)) : bisect_left(markup.pairs, ((end,),))]
        counts = {span.start + start for span in parse(self._flat).opaque} if "#" in self._flat else ()
        unused = "x" * (1 + max(map(len, re.findall(r"[\[{:](x++)\d", self._flat)), default=0))
        swaps: list[tuple[int, int, str]] = []
        undo = []
        seen = set()
        for left, right, kind in opaque:
            span = text[left:right]
            is_twin = span in seen and kind == "placeholder" and is_positional(span)
            if is_twin or len(span) > MAX_PHRASE_CHARACTERS or (span == "#" and left not in counts):
                swaps.append((left, right, stand_in := f"{{{':' * is_twin}{unused}{len(swaps)}}}"))
                undo.append((stand_in, span))
            seen.add(span)
        for pair in (pair for pair in pairs if pair.kind == "shortcut"):
            left, right, _ = pair.closer
            swaps.append((left, right, stand_in := f"][{unused}{len(swaps)}]"))
            label = text[slice(*pair.inside)]
            undo += [(f"[{label}{stand_in}", f"[{label}{text[left:right]}"), (stand_in, f"][{label}]")]
        pieces, position = [], start
        for left, right, stand_in in sorted(swaps):
            pieces += [text[position:left], stand_in]
            position = right
        return "".join(pieces) + text[position:end], undo

    @property
    def text(self) -> str:
        return self._lifted[0]

    def fitted(self, paraphrase: Paraphrase) -> Paraphrase | None:
        """The paraphrase with its edits in the document's offsets, or None if it would change the layout."""
        start, end = map(self.passage.place, self.segment[:2])
        old, text, edits = self.document[start:end], paraphrase.text, paraphrase.edits
        if text == self.text:
            return replace(paraphrase, text=old, edits=())
        entries = [edit.entry for edit in edits if edit.entry]
        if self.syntax == "html":
            edits = tuple(replace(e, new=_escaped(e.new)) if e.entry else e for e in edits)
            text = apply_edits(self.text, edits)
        for stand_in, original in self._lifted[1]:
            text = text.replace(stand_in, original)
        if self.syntax in ("markdown", "mdx") and self._opens_block(text):
            return None
        if (wrapped := self._rewrapped(text, entries)) is None:
            return None
        if (old, wrapped) != (self.text, paraphrase.text):
            edits = find_edits(old, wrapped, entries)
        shifted = (replace(edit, start=edit.start + start, end=edit.end + start) for edit in edits)
        return replace(paraphrase, text=wrapped, edits=tuple(shifted))

    def _opens_block(self, text: str) -> bool:
        if any(text.count(mark) != self._flat.count(mark) for mark in "|*\n\r"):
            return True
        return bool(_BLOCK_MARK.match(text)) and not _BLOCK_MARK.match(self._flat)

    def _rewrapped(self, text: str, entries: list[tuple[str, str]]) -> str | None:
        """`text` with the segment's line breaks, each near the words that it stood between."""
        passage, (start, end, _) = self.passage, self.segment
        if not (breaks := passage.breaks(start, end)):
            return text
        edits = find_edits(self._flat, text, entries)
        wanted = [_moved(at - start, edits) for at in breaks]
        # A break may stay where it was; a new place must be outside code and open no block.
        prose = blank_out(text, parse(text).literals)
        allowed = {i for i, char in enumerate(prose) if char == " " and not _BLOCK_MARK.match(text, i + 1)}
        for at, i in zip(breaks, wanted, strict=True):
            is_safe = _BLOCK_MARK.match(passage.text, at + 1) or not _BLOCK_MARK.match(text, i + 1)
            if text[i : i + 1] == " " and is_safe:
                allowed.add(i)
        spaces = sorted(allowed)
        if len(spaces) < len(breaks):
            return None
        pieces, position, low = [], 0, 0
        for number, (at, i) in enumerate(zip(breaks, wanted, strict=True)):
            high = len(spaces) - (len(breaks) - number - 1)
            near = bisect_right(spaces, i, low, high)
            low = 1 + min((abs(spaces[j] - i), j) for j in (near - 1, near) if low <= j < high)[1]
            pieces += [
                text[position : spaces[low - 1]],
                self.document[passage.place(at) : passage.place(at + 1)],
            ]
            position = spaces[low - 1] + 1
        return "".join(pieces) + text[position:]


def _escaped(words: str) -> str:
    """A user's replacement as HTML text. An entity that it holds stays one."""
    return html.escape(html.unescape(words), quote=False) if re.search(r"[<>]|&(?!#?\w+;)", words) else words
