"""Rewriting a text segment by segment, with everything between the segments left as it is."""

import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from dge_jax.pipeline.edits import apply_edits
from dge_jax.pipeline.excerpts import Excerpt
from dge_jax.pipeline.segments import segments, whole_sentences
from dge_jax.results import Paraphrase, Result
from paracore.markup import Document, Passage
from paracore.markup.passages import lines_of

_log = logging.getLogger(__name__)

_BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[^\S\r\n]*+[\r\n]")
# A line as long as this was wrapped, so a capital after it opens no new statement.
_WRAPPED_LINE = 50


class Rewrites(NamedTuple):
    """What the editor made of one excerpt. If it `must_change`, the excerpt as it stands breaks a demand."""

    result: Result
    must_change: bool = False


def document_excerpts(document: Document, glossary_only: bool = False) -> list[Excerpt]:
    return [
        Excerpt(document.text, document.syntax, passage, segment)
        for passage in document.passages
        for segment in (
            whole_sentences(passage.markup) if glossary_only else segments(passage.markup, by_sentence=True)
        )
    ]


def string_excerpts(text: str, by_sentence: bool, glossary_only: bool = False) -> list[Excerpt]:
    """Those of a string that is no document: it has lines and inline markup, but no blocks."""
    passage = Passage.of(text, lines_of(text, 0, len(text)))
    spaces = passage.breaks(0, len(passage.text))
    breaks = [at for at, lines in zip(spaces, pairwise(passage.lines), strict=True) if _parts(text, *lines)]
    found = (
        whole_sentences(passage.markup, breaks)
        if glossary_only
        else segments(passage.markup, breaks, by_sentence)
    )
    return [Excerpt(text, "text", passage, segment) for segment in found]


def _parts(text: str, line: tuple[int, int], following: tuple[int, int]) -> bool:
    """Whether a line break parts two statements, and does not merely wrap one."""
    first = text[following[0]]
    if text[line[1] - 1] in ".?!:…" or _BLANK_LINE.search(text, line[1], following[0]):
        return True
    return not (first.islower() or (first.isalnum() and line[1] - line[0] >= _WRAPPED_LINE))


def _joined(text: str, parts: Sequence[Paraphrase], joint: Callable[[list[float]], float]) -> Paraphrase:
    edits = tuple(edit for part in parts for edit in part.edits)
    probabilities = [part.probability for part in parts if part.probability is not None]
    probability = joint(probabilities) if probabilities else None
    return Paraphrase(apply_edits(text, edits), fmean(part.score for part in parts), probability, edits)


def assemble(
    text: str,
    excerpts: Sequence[Excerpt],
    rewrites: Mapping[tuple[str, bool], Rewrites],
    n: int,
    pooled: bool = False,
) -> Result:
    """Up to `n` paraphrases of `text`: the i-th takes each excerpt's i-th, and a short list starts again.

    `rewrites` are by an excerpt's text and whether it is fixed. A score is the mean and a probability the
    least of the excerpts'. If no excerpt has a paraphrase there is none, for their commonest reason. There is
    none either if one that must change has none.

    A `pooled` text also gets those that change one excerpt alone, and its probabilities are products.
    """
    choices, demanded, reasons = [], False, Counter[str]()
    for excerpt in excerpts:
        result, must_change = rewrites[excerpt.text, excerpt.segment.fixed]
        if fitting := [fitted for fitted in map(excerpt.fitted, result.paraphrases) if fitted]:
            choices.append(fitting)
            demanded |= must_change
            continue
        reason = "layout" if result.paraphrases else result.reason
        if must_change:
            _log.warning("no rewrite of this sentence meets the demands: %.60r", excerpt.text)
            return Result(text, (), reason)
        if result.paraphrases:
            _log.warning("left as it is, since no rewrite fits the layout: %.60r", excerpt.text)
        reasons.update([reason] if reason else [])
    if not choices:
        return Result(
            text, (), reasons.most_common(1)[0][0] if reasons else "no_candidate" if excerpts else "empty"
        )
    ranks = range(min(n, max(map(len, choices))))
    mixes = [[own[i % len(own)] for own in choices] for i in ranks]
    if pooled and len(choices) > 1 and not demanded:
        mixes += [[part] for own in choices for part in own]
    return Result(text, tuple(_joined(text, parts, math.prod if pooled else min) for parts in mixes))


def report_lost_anchors(document: Document, rewritten: str) -> None:
    linked = {anchor for path, anchor in document.links if not path}
    for anchor, heading in document.lost_anchors(rewritten).items() if linked else ():
        if anchor in linked:
            _log.warning(
                "the heading %.60r has changed, so the links to #%s are broken", heading.text, anchor
            )
