"""One string prose apart into opaque spans, paired marks and prose."""

import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from paracore.markup.icu import icu_spans
from paracore.markup.literals import LITERAL, VERBATIM, is_positional
from paracore.markup.pairing import MARKS, PUNCTUATION, MarkPair, pair_up, tag_name
from paracore.markup.spans import Span, blank_out, outermost, scan

# Elements whose content is not prose.
_OPAQUE_ELEMENTS = frozenset(
    "code kbd samp var tt pre script style math svg textarea codeblock xliff:g ph".split()  # noqa: SIM905
)
_UNTRANSLATED = re.compile(r"""\btranslate=["']?no\b|\bnotranslate\b""")
_SLOT = re.compile(r"[^\s\[\]]*+| |[\w-]++(?: [\w-]++){1,2}|[A-Z][A-Z_ ]++")
_LONGEST_LABEL = 999  # CommonMark's limit.
_STRAY = re.compile(r"""["“”„«»()\[\]{}<>`|\\\n\r\t]""")
# White space to every pattern, but no line break.
_HIDDEN = "\x1f"


class Piece(NamedTuple):
    role: Literal["prose", "opaque", "open", "close"]
    kind: str
    text: str


@dataclass(frozen=True)
class Markup:
    """`opaque` spans are sorted and disjoint. `pairs` nest, and are in the order of their openers.

    The opaque kinds are code, formula, placeholder, escape, comment, url, email, path and markup (an entity,
    a footnote's number, or a mark with no partner).
    """

    text: str
    opaque: tuple[Span, ...]
    pairs: tuple[MarkPair, ...]

    @property
    def marks(self) -> list[Span]:
        """The sorted marks of the pairs, less quotes and brackets, which a reader sees."""
        return sorted(mark for pair in self.pairs if pair.kind not in ("quote", "bracket") for mark in pair)

    @property
    def literals(self) -> list[Span]:
        """All that is not for reading: the opaque spans and the `marks`, sorted."""
        return sorted([*self.opaque, *self.marks])

    def masked(self, opaque: str = "\ufffc", marks: str = " ") -> str:
        """The text at its own length, with one character written over opaque spans and one over `marks`."""
        return blank_out(blank_out(self.text, self.opaque, opaque), self.marks, marks)

    def pieces(self) -> Iterator[Piece]:
        """The tree, depth first. The pieces' texts join to the whole."""
        roles: dict[Span, Literal["opaque", "open", "close"]] = dict.fromkeys(self.opaque, "opaque")
        for opener, closer in self.pairs:
            roles[opener], roles[closer] = "open", "close"
        position = 0
        for span in sorted(roles):
            if position < span.start:
                yield Piece("prose", "", self.text[position : span.start])
            yield Piece(roles[span], span.kind, self.text[span.start : span.end])
            position = span.end
        if position < len(self.text):
            yield Piece("prose", "", self.text[position:])

    def shape(self) -> tuple[Counter[tuple[int, str]], list[str]]:
        """Equal for texts whose trees differ only in prose, and in the order of siblings that may move.

        It holds each leaf under its ancestors, and the sequence of tags, escapes and positional placeholders.
        """
        leaves: Counter[tuple[int, str]] = Counter()
        ancestors, ordered = [0], []
        for role, kind, text in self.pieces():
            leaves.update(
                (ancestors[-1], leaf) for leaf in (_STRAY.findall(text) if role == "prose" else [text])
            )
            if role == "open":
                ancestors.append(hash((ancestors[-1], text)))
            elif role == "close":
                ancestors.pop()
            if kind in ("tag", "branch", "escape", "markup") or (
                kind == "placeholder" and is_positional(text)
            ):
                ordered.append(text)
        return leaves, ordered


def is_opaque_element(tag: str) -> bool:
    return tag_name(tag) in _OPAQUE_ELEMENTS or bool(_UNTRANSLATED.search(tag))


def label_key(label: str) -> str:
    """Equal for two spellings of one Markdown link label."""
    return " ".join(label.split()).casefold()


def _kind(text: str, pair: MarkPair, labels: frozenset[str]) -> tuple[str, bool]:
    """What a pair is, and whether it is opaque as a whole."""
    opener, closer = (text[start:end] for start, end, _ in pair)
    if pair.kind == "tag" and is_opaque_element(opener):
        return "code", True
    if pair.kind != "square":
        return pair.kind, False
    if closer not in ("]", "][]"):
        return "annotation" if closer.startswith(("]{", "][{")) else "link", False
    start, end = pair.inside
    if end - start > _LONGEST_LABEL:
        return "bracket", False
    if label_key(text[start:end]) in labels:
        return "shortcut", False
    return (
        ("placeholder", True) if closer == "][]" or _SLOT.fullmatch(text, start, end) else ("bracket", False)
    )


def _unpaired(text: str, prose: str, mark: Span) -> Span:
    """An underscore with no partner is part of an identifier, as in `_private` or `class_`."""
    if text[mark.start] != "_":
        return mark._replace(kind="markup")
    start, end, _ = mark
    while start and prose[start - 1].isalnum():
        start -= 1
    while prose[end : end + 1].isalnum():
        end += 1
    return Span(start, end, "code")


def _tokens(text: str) -> list[Span]:
    """Each finder sees the text without what earlier ones found, and may only take that in whole."""
    spans: list[Span] = []
    for find in (functools.partial(scan, VERBATIM), icu_spans, functools.partial(scan, LITERAL)):
        if found := find(blank_out(text, spans, _HIDDEN)):
            spans = outermost([*found, *spans])
    return sorted([*spans, *scan(PUNCTUATION, blank_out(text, spans, _HIDDEN))])


@functools.lru_cache(maxsize=64)  # Each step of a sentence's way asks again.
def parse(text: str, labels: frozenset[str] = frozenset()) -> Markup:
    """`labels` are the `label_key`s that a document defines: `[guide]` is a link if so, and else a slot."""
    tokens = _tokens(text)
    marks = [token for token in tokens if token.kind in MARKS]
    opaque = [token for token in tokens if token.kind not in MARKS]
    pairs, paired = [], set[Span]()
    for pair in pair_up(text, marks):
        paired.update(pair)
        kind, is_opaque = _kind(text, pair, labels)
        if is_opaque:
            opaque.append(pair.whole._replace(kind=kind))
        else:
            pairs.append(MarkPair(pair.opener._replace(kind=kind), pair.closer._replace(kind=kind)))
    prose = blank_out(text, tokens, _HIDDEN)
    for mark in marks:
        if mark not in paired and mark.kind not in ("quote", "bracket", "square"):
            opaque.append(_unpaired(text, prose, mark))
    opaque = outermost(opaque)
    hidden = blank_out(" " * len(text), opaque, _HIDDEN)
    return Markup(text, tuple(opaque), tuple(pair for pair in pairs if hidden[pair.opener.start] == " "))
