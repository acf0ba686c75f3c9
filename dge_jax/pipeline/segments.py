"""Which stretches of a marked-up text are rewritten, each as a sentence of its own.

A pair of marks inside a sentence stays in it, to be carried whole. One that wraps whole sentences, such as a
quotation or an ICU branch, is left out, as are line breaks and what merely opens or closes a string.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from paracore.markup import MarkPair, Markup, Span, blank_out
from paracore.markup.html import is_block_tag
from paracore.markup.passages import lines_of
from paracore.markup.spans import Stretch, outermost, stripped
from paracore.text.sentences import sentence_spans

# In the masked text, these stand for what reads as a word and for what does not.
_THING, _MARK = "\ufffc", "\x00"
_WORD = re.compile(r"[^\W\d_][\w'’-]*+")
_READ = re.compile(rf"[\w{_THING}]++")
_LINE_BREAK = re.compile(r"\\[nrt]|<br ?/?>", re.IGNORECASE)
_STOPPED = re.compile(rf"""[.?!:…][\s{_MARK}"'”’)]*+\Z""")
_STOPS = re.compile(rf"[\s{_MARK}]*+[.?!:…]| [-–—] ")
_OPENING = re.compile(
    rf"""(?>(?:[\s{_MARK}"“„«(\[…¿¡]|\.\.++|[^\w\s{_THING}]++(?=\s)|\d\d?[.)](?=\s)|[\w{_THING}]++:(?=\s++\S))*)"""
)
# After the last word: what clings to it, and the mark that ends its sentence.
_ENDING = re.compile(rf"""[%+#°'’$€£¢]*+(?:[^{_MARK}"”»)\]….?!]*+(?!\.\.)[.?!]++)?""")
_VALUE = re.compile(rf"(?<=\w)\s?:[\s{_THING}{_MARK}]*{_THING}\Z")
_FEW_WORDS, _ENOUGH_WORDS = 3, 4
_DEEPEST = 12
# How far from a mark its neighbouring punctuation is looked for.
_NEAR = 24


class Segment(NamedTuple):
    """A `fixed` one, such as a label or a quotation, changes only where the user demands it."""

    start: int
    end: int
    fixed: bool = False


class _Cutter:
    def __init__(self, markup: Markup, breaks: Sequence[int], by_sentence: bool) -> None:
        self.text, self.by_sentence = markup.text, by_sentence
        silent = [span for span in markup.opaque if span.kind in ("markup", "comment", "escape")]
        marks = sorted([*silent, *(mark for pair in markup.pairs for mark in pair)])
        self.masked = blank_out(blank_out(self.text, markup.opaque, _THING), marks, _MARK)
        self.words = [word.start() for word in _WORD.finditer(self.masked)]
        self.read = [word.span() for word in _READ.finditer(self.masked)]
        cuts = [Span(at, at + 1, "break") for at in breaks] + list(filter(self._is_break, silent))
        self.children: dict[MarkPair | None, list[MarkPair | Span]] = defaultdict(list)
        ancestors: list[MarkPair] = []
        items: list[MarkPair | Span] = [*markup.pairs, *cuts]
        for item in sorted(items, key=_extent):
            while ancestors and ancestors[-1].closer.start < _extent(item)[1]:
                ancestors.pop()
            self.children[ancestors[-1] if ancestors else None].append(item)
            if isinstance(item, MarkPair):
                ancestors.append(item)

    def _is_break(self, span: Span) -> bool:
        """A written line break is one, unless it is talked about or only wraps a sentence."""
        start, end, kind = span
        if kind == "markup" and self.text[start] == "{":
            return True  # A template's "else".
        if not _LINE_BREAK.fullmatch(self.text, start, end):
            return is_block_tag(self.text[start:end])
        before, after = self.masked[start - 1 : start], self.masked[end : end + 1]
        if self.text[start] == "<" or _STOPPED.search(self.masked, max(0, start - _NEAR), start):
            return True
        return not (before == after == " " or (after.islower() and before not in ("", _MARK)))

    def _count(self, start: int, end: int) -> int:
        return bisect_left(self.words, end) - bisect_left(self.words, start)

    def _stands_alone(self, pair: MarkPair, start: int, end: int) -> bool:
        """Whether it holds whole sentences. `start` and `end` are those of the free stretch around it."""
        left, right, kind = pair.whole
        if kind in ("annotation", "shortcut") or not self._count(left, right):
            return kind == "branch"
        if kind == "branch" or is_block_tag(self.text[left : pair.opener.end]):
            return True
        if self._count(start, end) == self._count(left, right):
            return True
        before, after = bisect_left(self.read, (left,)) - 1, bisect_left(self.read, (right,))
        is_first = before < 0 or self.read[before][0] < start
        if not is_first and not _STOPPED.search(self.masked, max(start, left - _NEAR), left):
            return False
        if after == len(self.read) or self.read[after][0] >= end or _STOPS.match(self.masked, right, end):
            return True
        last = self.read[after - 1][1]
        is_stopped = _STOPS.match(self.masked, last, min(right, last + _NEAR))
        return bool(is_stopped) and (
            self.masked[last] == ":" or not self.masked[self.read[after][0]].islower()
        )

    def _is_fixed(self, pair: MarkPair) -> bool:
        inside = self._count(*pair.inside)
        outside = len(self.words) - inside
        if pair.kind == "link" and inside <= _ENOUGH_WORDS:
            return True  # A title, or an entity in Rasa's older syntax.
        if (
            pair.kind == "branch"
            or not outside
            or is_block_tag(self.text[pair.opener.start : pair.opener.end])
        ):
            return False
        return inside < _ENOUGH_WORDS or (pair.kind in ("quote", "link") and outside >= _ENOUGH_WORDS)

    def cut(self, parent: MarkPair | None, fixed: bool = False, depth: int = 0) -> Iterator[Segment]:
        start, end = parent.inside if parent else (0, len(self.text))
        children = self.children[parent]
        limits = [child.start for child in children if isinstance(child, Span)] + [end]
        carried: list[Span] = []
        for child in children:
            left, right = _extent(child)
            limit = limits[bisect_left(limits, left)]
            if isinstance(child, MarkPair) and not (
                depth < _DEEPEST and self._stands_alone(child, start, limit)
            ):
                carried.append(Span(left - start, right - start, ""))
                continue
            yield from self._sentences(start, left, carried, fixed)
            if isinstance(child, MarkPair):
                yield from self.cut(child, fixed or self._is_fixed(child), depth + 1)
            start, carried = right, []
        yield from self._sentences(start, end, carried, fixed)

    def _sentences(self, start: int, end: int, carried: list[Span], fixed: bool) -> Iterator[Segment]:
        masked = blank_out(self.masked[start:end], carried, _THING)
        whole = [stripped(masked, 0, len(masked))]
        for left, right in sentence_spans(masked) if self.by_sentence else whole:
            first, last = _core(masked, left, right)
            # What is trimmed off may still be the glossary's business.
            for low, high in (left, first), (first, last), (last, right):
                if masked[low:high].strip().strip(_MARK):
                    is_prose = low == first and _WORD.search(masked, low, high)
                    yield Segment(*stripped(self.text, start + low, start + high), fixed or not is_prose)


def _extent(item: MarkPair | Span) -> Stretch:
    return (item.whole if isinstance(item, MarkPair) else item)[:2]


def _core(masked: str, start: int, end: int) -> Stretch:
    """A sentence without its bullet or label, a stray quote, "...", or a value after a colon."""
    opening = _OPENING.match(masked, start, end)
    first = opening.end() if opening else start
    last = max((word.end() for word in _READ.finditer(masked, first, end)), default=first)
    if value := _VALUE.search(masked, first, last):
        return first, value.start()
    ending = _ENDING.match(masked, last, end)
    return first, ending.end() if ending else last


def segments(markup: Markup, breaks: Sequence[int] = (), by_sentence: bool = False) -> list[Segment]:
    """Sorted and disjoint. `breaks` are the offsets of spaces that part one statement from the next."""
    cutter = _Cutter(markup, breaks, by_sentence)
    found = list(cutter.cut(None))
    lengths = [0 if fixed else len(_READ.findall(cutter.masked, start, end)) for start, end, fixed in found]
    least = min(_FEW_WORDS, max(lengths, default=0))
    return [
        item._replace(fixed=item.fixed or length < least) for item, length in zip(found, lengths, strict=True)
    ]


def whole_sentences(markup: Markup, breaks: Sequence[int] = ()) -> list[Segment]:
    """Sentences with all their marks, for a glossary alone."""
    masked = blank_out(markup.text, [Span(at, at + 1, "break") for at in breaks], "\n")
    masked = blank_out(masked, outermost([*markup.opaque, *(pair.whole for pair in markup.pairs)]), _THING)
    return [
        Segment(line + start, line + end)
        for line, line_end in lines_of(masked, 0, len(masked))
        for start, end in sentence_spans(masked[line:line_end])
    ]
