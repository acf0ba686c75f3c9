"""Rewriting a document sentence by sentence, with everything between the sentences left as it is."""

import logging
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from dge_jax.pipeline.edits import apply_edits, find_edits
from dge_jax.pipeline.markdown import Stretch, prose_blocks
from dge_jax.results import Edit, Paraphrase, Result
from paracore.text.literals import blank_out, literal_spans
from paracore.text.sentences import sentence_spans

_log = logging.getLogger(__name__)

# At the head of a line, these would open a list, heading, quotation, fence or HTML block.
_BLOCK_MARK = re.compile(
    r"(?:[-+*]|#{1,6}|\d{1,9}[.)]|[-=_]{2,}|=)(?!\S)|>|```|~~~|<(?:[!?]|/?(?:p|div|table)\b)"
)
_EMPHASIS = re.compile(r"([*_]*+)(.*[^*_])([*_]*)", re.DOTALL)


class _Sentence(NamedTuple):
    """`text` is the document's `start` to `end` with a space for each (place, line break) of `breaks`."""

    start: int
    end: int
    text: str
    breaks: tuple[tuple[int, str], ...]


def _without_emphasis(text: str, start: int, end: int) -> Stretch:
    """Leaves out emphasis marks that wrap the whole sentence, or whose partner is in another one."""
    parts = _EMPHASIS.fullmatch(text, start, end)
    if not parts:
        return start, end
    opener, inner, closer = parts.groups()
    start += len(opener) if opener and opener[0] not in inner else 0
    end -= len(closer) if closer and closer[0] not in inner else 0
    return start, end


def _sentences(document: str, lines: list[Stretch]) -> Iterator[_Sentence]:
    flat = " ".join(document[start:end] for start, end in lines)
    offsets = list(accumulate((end - start + 1 for start, end in lines), initial=0))
    for span in sentence_spans(flat):
        start, end = _without_emphasis(flat, *span)
        text = flat[start:end]
        if text != text.strip() or not any(map(str.isalpha, text)):
            continue
        first, last = bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1) - 1
        breaks = tuple(
            (offsets[i + 1] - 1 - start, document[lines[i][1] : lines[i + 1][0]]) for i in range(first, last)
        )
        yield _Sentence(
            lines[first][0] + start - offsets[first], lines[last][0] + end - offsets[last], text, breaks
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


def _rewrapped(sentence: _Sentence, paraphrase: Paraphrase) -> str | None:
    """The paraphrase with the sentence's line breaks, or None if it would change the document's layout."""
    text = paraphrase.text
    if any(text.count(mark) != sentence.text.count(mark) for mark in "|*\n\r"):
        return None
    if _BLOCK_MARK.match(text) and not _BLOCK_MARK.match(sentence.text):
        return None
    wanted = [_moved(place, paraphrase.edits) for place, _ in sentence.breaks]
    # A break may stay where it was; a new place must be outside code and open no block.
    prose = blank_out(text, literal_spans(text))
    spaces = {
        i for i, character in enumerate(prose) if character == " " and not _BLOCK_MARK.match(text, i + 1)
    }
    for (place, _), i in zip(sentence.breaks, wanted, strict=True):
        if text[i : i + 1] == " " and (
            _BLOCK_MARK.match(sentence.text, place + 1) or not _BLOCK_MARK.match(text, i + 1)
        ):
            spaces.add(i)
    pieces, position = [], 0
    for number, (_, line_break) in enumerate(sentence.breaks):
        ahead, still_needed = sorted(i for i in spaces if i >= position), len(wanted) - number - 1
        free = ahead[: max(0, len(ahead) - still_needed)]
        if not free:
            return None
        chosen = min((abs(i - wanted[number]), i) for i in free)[1]
        pieces += [text[position:chosen], line_break]
        position = chosen + 1
    return "".join(pieces) + text[position:]


def _best_fitting(document: str, sentence: _Sentence, result: Result) -> Paraphrase | None:
    """The first paraphrase that fits the sentence's place, with its edits in the document's offsets."""
    for paraphrase in result.paraphrases:
        if (text := _rewrapped(sentence, paraphrase)) is not None:
            entries = [edit.entry for edit in paraphrase.edits if edit.entry]
            edits = find_edits(document[sentence.start : sentence.end], text, entries)
            shifted = (
                replace(edit, start=edit.start + sentence.start, end=edit.end + sentence.start)
                for edit in edits
            )
            return replace(paraphrase, text=text, edits=tuple(shifted))
    if result.paraphrases:
        _log.warning("left as it is, since no rewrite fits the document's layout: %.60r", sentence.text)
    return None


def rewrite_document(
    text: str,
    paraphrase: Callable[[list[str]], list[Result]],
    must_change: Callable[[str], bool] = lambda _: False,
) -> Result:
    """One paraphrase of a plain-text or Markdown document; a sentence that gets none stays as it is.

    Its score is the mean and its probability the least of the sentences'. If no sentence gets a paraphrase,
    there is none, and the reason is the sentences' commonest ("empty" if there is no prose). There is none
    either if a sentence that `must_change` gets no paraphrase.
    """
    sentences = [sentence for block in prose_blocks(text) for sentence in _sentences(text, block)]
    if not sentences:
        return Result(text, (), "empty")
    distinct = list(dict.fromkeys(sentence.text for sentence in sentences))
    results = dict(zip(distinct, paraphrase(distinct), strict=True))
    chosen = []
    for sentence in sentences:
        if best := _best_fitting(text, sentence, results[sentence.text]):
            chosen.append(best)
        elif must_change(sentence.text):
            _log.warning("no rewrite of this sentence meets the demands: %.60r", sentence.text)
            return Result(text, (), results[sentence.text].reason or "layout")
    if not chosen:
        reasons = Counter(result.reason or "layout" for result in results.values())
        return Result(text, (), reasons.most_common(1)[0][0])
    edits = tuple(edit for best in chosen for edit in best.edits)
    probability = min((best.probability for best in chosen if best.probability is not None), default=None)
    whole = Paraphrase(apply_edits(text, edits), fmean(best.score for best in chosen), probability, edits)
    return Result(text, (whole,), None)
