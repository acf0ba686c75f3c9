"""The public class: a word list, applied to whole documents."""

import html
import os
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from dge_jax.terms.entries import Term, merged, terms_of, without_cycles
from dge_jax.terms.lists import read_terms
from dge_jax.terms.matching import Matcher, TermMatch
from dge_jax.terms.mending import Replacement, rewritten
from dge_jax.terms.prose import Prose
from dge_jax.terms.switches import Switches
from paracore.errors import UserError
from paracore.markup import Document, Passage, parse_document
from paracore.storage.files import PathLike

_MOST_PASSES = 10
_LINE_END = re.compile(r"\r\n?|\n")
# The matches of each passage, which a later pass need not find again.
_Known = dict[tuple[str, bool], list[TermMatch]]


@dataclass(frozen=True)
class Finding:
    """`old` is code points `start` to `end` of the text; `line` and `column` count from 1.

    `new` is what a fix writes, empty if it deletes. If there is no fix it is None, `alternatives` hold what
    a person might write, and `reason` is choice, advice, grammar, doubt, markup or anchor.
    """

    start: int
    end: int
    line: int
    column: int
    old: str
    new: str | None
    alternatives: tuple[str, ...]
    entry: tuple[str, str]
    note: str = ""
    reason: str | None = None


def _in_document(document: Document, passage: Passage, edit: Replacement) -> Replacement:
    """A line break inside the old words moves to a space of the new, if they have one before a word."""
    start, end, new = edit
    if document.syntax == "html":
        new = html.escape(new, quote=False)
    breaks = [document.text[passage.place(at) : passage.place(at + 1)] for at in passage.breaks(start, end)]
    new = re.sub(r"(?<=\S) (?=[^\W\d_])", lambda _: breaks.pop(0) if breaks else " ", new) if breaks else new
    return passage.place(start), passage.place(end), new


class Glossary:
    """Finds and fixes the terms of word lists, in any form, where they have the entry's part of speech.

    Each source is a file or Vale style folder, a mapping, or a list of pairs. A replacement may be a list of
    alternatives, or empty to delete. Without `inflect`, a phrase matches only as it is listed.
    """

    def __init__(self, *sources: PathLike | Mapping[str, Any] | Iterable[Any], inflect: bool = True) -> None:
        given = (read_terms(one) if isinstance(one, str | os.PathLike) else one for one in sources)
        terms = merged(term for source in given for term in terms_of(source))
        self._matcher = Matcher(without_cycles(terms), inflect, careful=True)

    def __iter__(self) -> Iterator[Term]:
        return iter(self._matcher.terms)

    def __len__(self) -> int:
        return len(self._matcher.terms)

    def find(self, text: str, syntax: str = "markdown", *, anchors: Collection[str] = ()) -> list[Finding]:
        """`syntax` is markdown, mdx, html or text. `anchors` name headings that other documents link to."""
        return self._scan(text, syntax, anchors, {})[0]

    def apply(self, text: str, syntax: str = "markdown", *, anchors: Collection[str] = ()) -> str:
        """The text with every fix written, and no other character changed."""
        return self.fix(text, syntax, anchors=anchors)[0]

    def fix(
        self, text: str, syntax: str = "markdown", *, anchors: Collection[str] = ()
    ) -> tuple[str, list[Finding], list[Finding]]:
        """The text of `apply`, the findings that were fixed, and those that are left in it.

        It goes on until nothing changes, since one entry may write the phrase of another.
        """
        known: _Known = {}
        fixed: list[Finding] = []
        for _ in range(_MOST_PASSES):
            findings, edits = self._scan(text, syntax, anchors, known)
            if not edits:
                return text, fixed, findings
            fixed += [finding for finding in findings if finding.new is not None]
            text = rewritten(text, edits)
        raise UserError(f"the glossary's entry for {fixed[-1].entry[0]!r} keeps matching what it leads to")

    def _scan(
        self, text: str, syntax: str, anchors: Collection[str], known: _Known
    ) -> tuple[list[Finding], list[Replacement]]:
        document = parse_document(text, syntax)
        lines = [int(text.startswith("\ufeff")), *(end.end() for end in _LINE_END.finditer(text))]
        switches = Switches(document, lines)
        linked = {*anchors, *(anchor for path, anchor in document.links if not path)}
        targets = {document.anchors[name].lines for name in linked if name in document.anchors}
        findings, edits = [], list[Replacement]()
        for passage in document.passages:
            if (key := (passage.text, passage.is_heading)) not in known:
                may_match = self._matcher.may_match(passage.text)
                known[key] = (
                    self._matcher.find(Prose(passage.markup, passage.is_heading)) if may_match else []
                )
            for match in known[key]:
                start, end = passage.place(match.start), passage.place(match.end)
                line, old, reason = (
                    bisect_right(lines, start),
                    passage.text[match.start : match.end],
                    match.reason,
                )
                if switches.is_off(start, line):
                    continue
                if not reason and passage.lines in targets and match.news[0].lower() != old.lower():
                    reason = "anchor"
                own = [] if reason else sorted(_in_document(document, passage, edit) for edit in match.edits)
                if own and not (edits and own[0][0] < edits[-1][1]):  # What overlaps waits for the next pass.
                    edits += own
                new, alternatives = (None, match.news) if reason else (match.news[0], ())
                entry = (match.term.phrase, " | ".join(match.term.replacements))
                place = (start, end, line, start - lines[line - 1] + 1)
                findings.append(
                    Finding(*place, old, new, alternatives, entry, match.term.note, reason or None)
                )
        return findings, edits + (document.link_repairs(edits) if "]:" in text else [])
