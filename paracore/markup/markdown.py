"""The prose of Markdown and MDX, by markdown-it's block parser and its plug-ins."""

import functools
import re
from collections.abc import Iterator
from itertools import dropwhile

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from paracore.markup.html import Layout, html_layout
from paracore.markup.inline import label_key
from paracore.markup.markdown_rules import indented_paragraph, jsx_block, module_block, verbatim_block
from paracore.markup.spans import Span, Stretch, blank_out, stripped

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*[\r\n]+(?=\S).*?[\r\n](?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.DOTALL
)
# MkDocs' tabs are laid out as its admonitions are.
_TAB = re.compile(r'(?<![^\s])===(?=\+? ")')
# Lines that CommonMark takes for prose: alerts, containers, includes, abbreviations, tables of contents.
_DIRECTIVE = re.compile(r"\[!\w+\]\Z|:::|///|--8<--|\*\[[^\]]+\]:|\{[%:].*\}\Z|\[\[?_?TOC_?\]\]?\Z")
# These open a line of prose: a task's box, an alert's kind, a bullet.
_LEADING_MARK = re.compile(r"(?:\[[ xX]\]|\[!\w+\][-+]?|[•◦▪])[ \t]+")
_ATTRIBUTES = re.compile(r" \{ ?[#:.][^{}]*\}\Z")
_TITLE = re.compile(r'"(.+)"\s*\Z')
_CELL = re.compile(r"(?>(?:[^|\\]|\\.?)+)")
_CONTAINER_MARKS = re.compile(r"[ \t>]*")


@functools.cache
def _parser(is_mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    parser.use(admon_plugin).use(deflist_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "verbatim", verbatim_block, {"alt": interrupts})
    parser.block.ruler.before("table", "module", module_block)
    if is_mdx:
        # In MDX, indentation makes no code, and what stands between tags is Markdown.
        parser.block.ruler.after("verbatim", "jsx", jsx_block, {"alt": interrupts})
        parser.block.ruler.at("paragraph", indented_paragraph)
        parser.disable(["code", "html_block"])
    return parser.disable("inline")


def _cells(text: str, line: Stretch) -> Iterator[list[Stretch]]:
    marks = _CONTAINER_MARKS.match(text, *line)
    for cell in _CELL.finditer(text, marks.end() if marks else line[0], line[1]):
        yield [stripped(text, *cell.span())]


def _found_again(text: str, lines: list[Stretch], content: str) -> Iterator[tuple[Stretch, Stretch]]:
    """The place of each of the parser's bare lines, with that of the whole line."""
    # The parser drops leading lines of rare white space, such as a form feed.
    filled = dropwhile(lambda line: not text[line[0] : line[1]].strip(), lines)
    for line, bare in zip(filled, map(str.strip, content.split("\n")), strict=False):
        start = text.rfind(bare, *line)
        yield (start, start + len(bare)) if start >= 0 else (line[1], line[1]), line


def _paragraphs(text: str, lines: list[Stretch], content: str) -> Iterator[list[Stretch]]:
    """Parts a paragraph at hard breaks and at lines that are not prose."""
    run: list[Stretch] = []
    for (start, end), whole in _found_again(text, lines, content):
        line = text[start:end]
        mark = _LEADING_MARK.match(line)
        is_prose = line.strip("\\") and not _DIRECTIVE.match(line)
        if mark or not is_prose:
            yield run
            run = []
        if is_prose:
            end = start + len(_ATTRIBUTES.sub("", line).removesuffix("\\"))
            run.append(stripped(text, start + (mark.end() if mark else 0), end))
            if text.endswith(("  ", "\\"), *whole):
                yield run
                run = []
    yield run


def _html(text: str, lines: list[Stretch], content: str) -> Layout:
    """An HTML block, read without the marks of the lists and quotations that hold it."""
    start, end = lines[0][0], lines[-1][1]
    found = _found_again(text, lines, content)
    marks = [Span(line[0] - start, bare[0] - start, "") for bare, line in found]
    return html_layout(blank_out(text[start:end], marks, " "), start)


def _runs(text: str, lines: list[Stretch], token: Token, parent: str) -> Iterator[list[Stretch]]:
    if token.type == "tr_open":
        yield from _cells(text, lines[0])
    elif token.type == "admonition_open":
        if title := _TITLE.match(text, max(text.find('"', *lines[0]), lines[0][0]), lines[0][1]):
            yield [stripped(text, *title.span(1))]
    elif token.type == "inline" and parent not in ("th_open", "td_open", "admonition_title_open"):
        yield from _paragraphs(text, lines, token.content)


def markdown_layout(text: str, is_mdx: bool = False) -> Layout:
    offset = int(text.startswith("\ufeff"))
    if front_matter := _FRONT_MATTER.match(text, offset):
        offset = front_matter.end()
    text = text.replace("\0", "\ufffd")  # As the parser does.
    lines = [line.span(1) for line in _LINE.finditer(text, offset)]
    environment: dict[str, dict[str, object]] = {}
    tokens = _parser(is_mdx).parse(_TAB.sub("!!!", text[offset:]), environment)
    layout = Layout([], [], frozenset(map(label_key, environment.get("references", ()))))
    for before, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        if token.map and token.type in ("inline", "tr_open", "admonition_open", "html_block", "jsx"):
            first, last = token.map
            own = lines[first : first + 1 if token.nesting else max(last, first + 1)]
            if token.type == "html_block":
                inner = _html(text, own, token.content)
                layout.runs.extend(inner.runs)
                layout.comments.extend(inner.comments)
            elif token.type == "jsx" and token.info == "comment":
                layout.comments.append(Span(*stripped(text, own[0][0], own[-1][1]), "comment"))
            for run in _runs(text, own, token, before.type):
                if filled := [(start, end) for start, end in run if start < end]:
                    layout.runs.append((filled, before.type == "heading_open"))
    return layout
