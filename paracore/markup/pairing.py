"""Which marks open, which close, and which belong together."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from paracore.markup.spans import Span, any_of

PUNCTUATION = any_of(
    {
        "square": r"!?\[|\]",
        "bracket": r"[()（）]",
        "quote": r"""["“”„«»「」]|(?<![^\W_])['‘’](?!\d\ds)|['’](?![^\W_])""",
        "emphasis": r"\*++|(?<!\w)_++|(?<!_)_++(?!\w)|~~++",
    }
)
_TAG_NAME = re.compile(r"[<\[]/?([^\s/>\]=]*+)")
_SECTION = re.compile(r"\{[{%][-~#^\s]*+(/|end)?(\w*+)")
# A pair never crosses one of an earlier rank.
_RANKS = (("message", "branch"), ("tag",), ("square", "target"), ("bracket",), ("quote", "emphasis"))
MARKS = frozenset(kind for rank in _RANKS for kind in rank)


class MarkPair(NamedTuple):
    """Two marks around prose.

    The kinds are quote, bracket, emphasis, tag, link, shortcut (a link whose words are its label),
    annotation (Rasa's), and ICU's message and branch.
    """

    opener: Span
    closer: Span

    @property
    def kind(self) -> str:
        return self.opener.kind

    @property
    def whole(self) -> Span:
        return Span(self.opener.start, self.closer.end, self.kind)

    @property
    def inside(self) -> tuple[int, int]:
        return self.opener.end, self.closer.start


class _Role(NamedTuple):
    """Marks with one key can pair."""

    key: str
    opens: bool
    closes: bool


def tag_name(tag: str) -> str:
    name = _TAG_NAME.match(tag)
    return name[1].lower() if name else ""


def _role(text: str, span: Span) -> _Role:
    mark = text[span.start : span.end]
    if section := _SECTION.match(mark) if span.kind == "tag" else None:
        return _Role("{" + section[2], not section[1], bool(section[1]))
    if span.kind == "tag":
        name, closes = tag_name(mark), mark[1] == "/"
        return _Role(mark[0] + name, not (closes or mark.endswith("/>")), closes)
    if span.kind in ("message", "branch"):
        return _Role(span.kind, mark[-1] != "}", mark[-1] == "}")
    if span.kind in ("square", "target"):
        return _Role("square", mark[0] != "]", mark[0] == "]")
    if span.kind == "bracket" or mark in "«»「」":
        return _Role(span.kind, mark in "(（«「", mark in ")）»」")
    before, after = text[span.start - 1 : span.start].strip(), text[span.end : span.end + 1].strip()
    if span.kind == "emphasis":
        # CommonMark's flanking rule: no space on the inner side, nor punctuation if a word is on the outer.
        opens = bool(after) and (after.isalnum() or not before.isalnum())
        return _Role(mark, opens, bool(before) and (before.isalnum() or not after.isalnum()))
    is_double = mark in '"“”„'
    is_loose = is_double and not before and not after
    opens = mark not in "”’" and (is_loose or (bool(after) and not before.isalnum()))
    return _Role('"' if is_double else "'", opens, is_loose or (bool(before) and not after.isalnum()))


def pair_up(text: str, marks: Sequence[Span]) -> list[MarkPair]:
    """The pairs among sorted marks, properly nested and in the order of their openers."""
    partners: dict[Span, Span] = {}
    present = {mark.kind for mark in marks}
    for rank in (rank for rank in _RANKS if not present.isdisjoint(rank)):
        # One scope for each open pair of an earlier rank: its waiting openers, and their number by key.
        scopes: list[tuple[list[tuple[str, Span]], Counter[str]]] = [([], Counter())]
        for mark in marks:
            if mark in partners and partners[mark] > mark:
                scopes.append(([], Counter()))
            elif mark in partners:
                scopes.pop()
            elif mark.kind in rank:
                (waiting, counts), role = scopes[-1], _role(text, mark)
                if role.closes and counts[role.key]:
                    while mark not in partners:
                        key, opener = waiting.pop()
                        counts[key] -= 1
                        if key == role.key:
                            partners[opener], partners[mark] = mark, opener
                elif role.opens:
                    waiting.append((role.key, mark))
                    counts[role.key] += 1
    return [MarkPair(mark, partners[mark]) for mark in marks if partners.get(mark, mark) > mark]
