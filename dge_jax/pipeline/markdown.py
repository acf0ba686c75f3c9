"""Finding the prose of a Markdown or plain-text document."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from markdown_it import MarkdownIt

Stretch = tuple[int, int]

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*[\r\n]+(?=\S).*?[\r\n](?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.DOTALL
)
# Extensions that CommonMark takes for prose: alerts, admonitions, template and table-of-contents tags.
_DIRECTIVE = re.compile(r"\[!\w+\]\Z|:::|!!!|\?\?\?\+? |\{%.*%\}\Z|\[\[?_?TOC_?\]\]?\Z")
# These open a line of prose: a task's box, a footnote's label, a definition's colon, a bullet.
_LEADING_MARK = re.compile(r"(?:\[[ xX]\]|\[\^[^\]\s]+\]:|[:•◦▪])[ \t]+")
_ANCHOR = re.compile(r" \{[#:.][^{}]*\}\Z")
_CELL = re.compile(r"(?>(?:[^|\\]|\\.?)+)")
_CONTAINER_MARKS = re.compile(r"[ \t>]*")


def _stripped(text: str, start: int, end: int) -> Stretch:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())


def _cells(text: str, line: Stretch) -> Iterator[list[Stretch]]:
    marks = _CONTAINER_MARKS.match(text, *line)
    for cell in _CELL.finditer(text, marks.end() if marks else line[0], line[1]):
        if cell.group().strip():
            yield [_stripped(text, *cell.span())]


def _paragraphs(text: str, lines: list[Stretch], content: str) -> Iterator[list[Stretch]]:
    """Finds the parser's bare lines in the text again, and parts them at hard breaks."""
    run: list[Stretch] = []
    in_formula = False
    # The parser drops leading lines of rare white space, such as a form feed.
    lines = list(dropwhile(lambda line: not text[line[0] : line[1]].strip(), lines))
    for (line_start, line_end), line in zip(lines, map(str.strip, content.split("\n")), strict=False):
        start = text.rfind(line, line_start, line_end)
        is_formula = in_formula or line.startswith("$$")
        in_formula = is_formula and in_formula == (line.count("$$") % 2 == 0)
        mark = _LEADING_MARK.match(line)
        is_prose = start >= 0 and line.strip("\\") and not is_formula and not _DIRECTIVE.match(line)
        if run and (mark or not is_prose):
            yield run
            run = []
        if is_prose:
            end = start + len(_ANCHOR.sub("", line).removesuffix("\\"))
            run.append(_stripped(text, start + (mark.end() if mark else 0), end))
            if text.endswith(("  ", "\\"), line_start, line_end):
                yield run
                run = []
    if run:
        yield run


def prose_blocks(text: str) -> list[list[Stretch]]:
    """Each paragraph, heading, list item and table cell, as the (start, end) of its prose on each line."""
    offset = int(text.startswith("\ufeff"))
    if front_matter := _FRONT_MATTER.match(text, offset):
        offset = front_matter.end()
    lines = [line.span(1) for line in _LINE.finditer(text, offset)]
    blocks: list[list[Stretch]] = []
    in_row = False
    for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(text[offset:]):
        if token.type in ("tr_open", "tr_close"):
            in_row = token.type == "tr_open"
            blocks += _cells(text, lines[token.map[0]]) if token.map else []
        elif token.type == "inline" and token.map and not in_row:
            blocks += _paragraphs(text, lines[token.map[0] : token.map[1]], token.content)
    return [kept for block in blocks if (kept := [(start, end) for start, end in block if start < end])]
