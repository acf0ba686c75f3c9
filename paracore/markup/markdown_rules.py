"""Block rules for markdown-it, for what site generators add to Markdown and is not prose."""

import re
from bisect import bisect_left

from markdown_it.rules_block import StateBlock, paragraph

from paracore.markup.literals import BRACES, COMMENT, TAG

_VERBATIM_NAMES = (
    "highlight|raw|comment|capture|code|codeblock|math|katex|mermaid|schema|javascript|stylesheet"
)
# Each opener, and a template for what closes it.
_VERBATIM = (
    (re.compile(rf"\{{%-? *({_VERBATIM_NAMES})\b"), r"end\1"),  # Liquid
    (re.compile(rf"\{{\{{[<%] *({_VERBATIM_NAMES})\b"), r"/\1"),  # Hugo
    (re.compile(r"<(pre|script|style|svg|math|CodeBlock)\b"), r"</\1>"),
    (re.compile(r"\\begin(\{[a-z]{1,12}\*?\})"), r"\\end\1"),
    (re.compile(r"\$\$"), "$$"),
    (re.compile(r"\\\[(?=[ \t]*$)", re.MULTILINE), r"\\]"),
)
_MODULE = re.compile(
    r"""import +(?:["'{*]|[\w$]+(?:, *[{*]| +from +["']))"""
    r"|export +(?:[{*]|default |(?:const|let|var) +[\w$]+ *[=:]"
    r"|(?:async +)?function[ *]+[\w$]+ *\(|class +[A-Z])"
)
_JSX = re.compile(rf"(?>(?:(?:{COMMENT}|{TAG}|{BRACES})[ \t]*+)+)$", re.MULTILINE)


def _head(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _take(state: StateBlock, first: int, last: int, silent: bool, kind: str, info: str = "") -> bool:
    if not silent:
        token = state.push(kind, "", 0)
        token.map, token.info, state.line = [first, last + 1], info, last + 1
    return True


def _line_at(state: StateBlock, position: int, first: int, end: int) -> int:
    """The line of a position, or `end` if it lies beyond."""
    return bisect_left(state.eMarks, position, first, end)


def verbatim_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Display formulas, and template or HTML blocks that hold code."""
    head = _head(state, first)
    if state.src[head : head + 1] not in "{<\\$" or state.is_code_block(first):
        return False
    for pattern, template in _VERBATIM:
        if opener := pattern.match(state.src, head):
            # Each closer's places are listed once, so that unclosed openers take linear time.
            closer, known = opener.expand(template), state.env.setdefault("closers", {})
            if closer not in known:
                known[closer] = [found.start() for found in re.finditer(re.escape(closer), state.src)]
            following = bisect_left(known[closer], opener.end())
            if following == len(known[closer]):
                return False
            last = _line_at(state, known[closer][following], first, end)
            # Within one line, it is part of a paragraph.
            return first < last < end and _take(state, first, last, silent, "verbatim")
    return False


def module_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """MDX's imports and exports. They end at a blank line, unless indented or closing code follows it."""
    if state.level or not _MODULE.match(state.src, state.bMarks[first]):
        return False
    last = first
    for line in range(first + 1, end):
        if not state.isEmpty(line):
            if line > last + 1 and not state.tShift[line] and state.src[_head(state, line)] not in "})]":
                break
            last = line
    return _take(state, first, last, silent, "module")


def jsx_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Lines with nothing but tags, expressions and comments."""
    found = _JSX.match(state.src, _head(state, first))
    if not found or (last := _line_at(state, found.end(), first, end)) == end:
        return False
    is_comment = found.group().startswith(("{/*", "<!--"))
    return _take(state, first, last, silent, "jsx", "comment" if is_comment else "")


def indented_paragraph(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """In MDX, a fence or a tag ends a paragraph however far both are indented."""
    outer, state.blkIndent = state.blkIndent, state.sCount[first]
    found = paragraph(state, first, end, silent)
    state.blkIndent = outer
    return found
