"""A whole document: its passages of prose, its comments, and the links that depend on its words."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from os import PathLike
from pathlib import PurePath
from urllib.parse import unquote

from paracore.errors import UserError
from paracore.markup.html import Layout, html_layout
from paracore.markup.inline import label_key
from paracore.markup.passages import Passage, lines_of
from paracore.markup.spans import Span

SYNTAXES = ("markdown", "mdx", "html", "text")
_SUFFIXES = {".md": "markdown", ".markdown": "markdown", ".mdx": "mdx", ".html": "html", ".htm": "html"}
_BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[^\S\r\n]*+(?=[\r\n])|\Z")
# Plain text has no blocks, but a line that opens with one of these starts an item.
_BULLET = re.compile(r"(?:[-*+•◦▪]|\d{1,3}[.)])[ \t]++(?=\S)")
_LINK = re.compile(r"""(?:\]\(<?|\]: ++<?|\b(?:href|to)=["'])([^\s#"'()<>\[\]]*+)#([^\s"'()<>\[\]]++)""")
_OWN_ID = re.compile(r" \{ ?:? ?#")

Replacement = tuple[int, int, str]


def _slug(title: str) -> str:
    """GitHub's anchor, with runs of hyphens collapsed as other generators do."""
    return "-".join(re.sub(r"[^\w\s-]", "", title.lower()).replace("-", " ").split())


def _title(heading: Passage) -> str:
    shown = (
        piece.text
        for piece in heading.markup.pieces()
        if piece.role in ("prose", "opaque") or piece.kind == "bracket"
    )
    return unescape(re.sub(r"<[^<>]*+>", "", "".join(shown)))


@dataclass(frozen=True)
class Document:
    """`passages` are in order and disjoint. All that lies outside their lines is structure."""

    text: str
    syntax: str
    passages: tuple[Passage, ...]
    _comments: tuple[Span, ...] = ()

    @cached_property
    def comments(self) -> list[Span]:
        """HTML and MDX comments outside code, with their delimiters, in order."""
        inline = [
            Span(passage.place(start), passage.place(end), kind)
            for passage in self.passages
            if "<!--" in passage.text or "{/*" in passage.text
            for start, end, kind in passage.markup.opaque
            if kind == "comment"
        ]
        return sorted([*self._comments, *inline])

    @cached_property
    def anchors(self) -> dict[str, Passage]:
        """The headings whose anchor is made of their words, by that anchor."""
        anchors, seen = {}, Counter[str]()
        for passage in self.passages if self.syntax != "html" else ():
            if passage.is_heading and not _OWN_ID.match(self.text, passage.lines[-1][1]):
                slug = _slug(_title(passage))
                anchors[f"{slug}-{seen[slug]}" if seen[slug] else slug] = passage
                seen[slug] += 1
        return anchors

    @cached_property
    def links(self) -> set[tuple[str, str]]:
        """The (path, anchor) of each link to an anchor. The path is empty within the document."""
        return {(unquote(path), _slug(unquote(anchor))) for path, anchor in _LINK.findall(self.text)}

    def lost_anchors(self, rewritten: str) -> dict[str, Passage]:
        """The `anchors` that a rewrite of the text no longer has, whether or not anything links to them."""
        kept = parse_document(rewritten, self.syntax).anchors if self.anchors else {}
        return {anchor: heading for anchor, heading in self.anchors.items() if anchor not in kept}

    def link_repairs(self, replacements: Iterable[Replacement]) -> list[Replacement]:
        """Further (start, end, new) that make `[guide]` into `[manual][guide]` where its words change."""
        ordered = sorted(replacements)
        starts = [passage.lines[0][0] for passage in self.passages]
        ends = [end for _, end, _ in ordered]
        repairs = []
        for number in sorted({bisect_right(starts, start) - 1 for start, _, _ in ordered} - {-1}):
            passage = self.passages[number]
            for pair in (pair for pair in passage.markup.pairs if pair.kind == "shortcut"):
                start, end = map(passage.place, pair.inside)
                words, position, i = "", start, bisect_right(ends, start)
                while i < len(ordered) and ordered[i][1] <= end:
                    words += self.text[position : ordered[i][0]] + ordered[i][2]
                    position, i = ordered[i][1], i + 1
                if label_key(words + self.text[position:end]) != label_key(self.text[start:end]):
                    label = passage.text[slice(*pair.inside)]
                    repairs.append((end, passage.place(pair.closer.end), f"][{label}]"))
        return repairs


def _text_layout(text: str) -> Layout:
    layout, start = Layout([], []), int(text.startswith("\ufeff"))
    for blank in _BLANK_LINE.finditer(text):
        for number, (left, right) in enumerate(lines_of(text, start, blank.start())):
            bullet = _BULLET.match(text, left, right)
            if bullet or not number:
                layout.runs.append(([], False))
            layout.runs[-1][0].append((bullet.end() if bullet else left, right))
        start = blank.end()
    return layout


def syntax_of(path: str | PathLike[str]) -> str | None:
    """The syntax that a file's name declares; None for plain text and for anything unknown."""
    return _SUFFIXES.get(PurePath(path).suffix.lower())


def parse_document(text: str, syntax: str = "markdown") -> Document:
    if syntax not in SYNTAXES:
        raise UserError(f"a document's syntax is one of {', '.join(SYNTAXES)}, not {syntax!r}")
    if syntax in ("markdown", "mdx"):
        # Imported here: those who only parse strings never pay for markdown-it.
        from paracore.markup.markdown import markdown_layout

        layout = markdown_layout(text, syntax == "mdx")
    else:
        layout = html_layout(text) if syntax == "html" else _text_layout(text)
    passages = tuple(Passage.of(text, lines, is_heading, layout.labels) for lines, is_heading in layout.runs)
    return Document(text, syntax, passages, tuple(layout.comments))
