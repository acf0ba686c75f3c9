"""Sends each text to the editor: whole if it is a bare sentence, and else in segments."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dge_jax.options import Options
from dge_jax.pipeline.documents import (
    Rewrites,
    assemble,
    document_excerpts,
    report_lost_anchors,
    string_excerpts,
)
from dge_jax.pipeline.editor import Editor
from dge_jax.pipeline.excerpts import Excerpt
from dge_jax.results import Paraphrase, Result
from paracore.errors import UserError
from paracore.markup import parse_document
from paracore.text.sentences import sentence_spans

# Two short sentences are often one question, and are rewritten as one.
_PARAGRAPH_WORDS = 40


class _Plan(NamedTuple):
    """The excerpts of a text, and how many paraphrases it gets."""

    excerpts: list[Excerpt]
    n: int


def paraphrase_texts(
    texts: Sequence[str], editor: Editor, options: Options, documents: bool | str = False
) -> list[Result]:
    """`documents` is their syntax, or true for Markdown."""
    for text in texts:
        if not isinstance(text, str):
            raise UserError(f"a sentence must be text, not {type(text).__name__}")
    if documents:
        return [
            _document(text, "markdown" if documents is True else documents, editor, options) for text in texts
        ]
    plans = [_plan(text, options) for text in texts]
    whole = iter(editor.run([text for text, plan in zip(texts, plans, strict=True) if not plan], options))
    rewrites = _rewrites((excerpt for plan in plans if plan for excerpt in plan.excerpts), editor, options)
    return [
        assemble(text, plan.excerpts, rewrites, plan.n, bool(options.pooled)) if plan else next(whole).result
        for text, plan in zip(texts, plans, strict=True)
    ]


def _plan(text: str, options: Options) -> _Plan | None:
    """None for a text that the editor takes as it is."""
    if options.raw:
        return None
    glossary_only = options.change == "none"
    if (options.pooled or len(text.split()) > _PARAGRAPH_WORDS) and len(sentence_spans(text)) > 1:
        return _Plan(string_excerpts(text, True, glossary_only), options.n if options.pooled else 1)
    excerpts = [] if glossary_only else string_excerpts(text, False)
    is_bare = not excerpts or (excerpts[0].text == text and not excerpts[0].segment.fixed)
    return None if is_bare else _Plan(excerpts, options.n)


def _document(text: str, syntax: str, editor: Editor, options: Options) -> Result:
    document = parse_document(text, syntax)
    excerpts = document_excerpts(document, options.change == "none")
    if not excerpts and text.strip() and options.change == "none":
        return Result(text, (Paraphrase(text, 0.0, None, ()),))
    result = assemble(text, excerpts, _rewrites(excerpts, editor, options), 1)
    for paraphrase in result.paraphrases:
        report_lost_anchors(document, paraphrase.text)
    return result


def _rewrites(
    excerpts: Iterable[Excerpt], editor: Editor, options: Options
) -> dict[tuple[str, bool], Rewrites]:
    """Every excerpt gets the glossary. A fixed one gets no more, unless it holds a phrase to avoid."""
    keys = list(dict.fromkeys((excerpt.text, excerpt.segment.fixed) for excerpt in excerpts))

    def run(texts: Iterable[str], options: Options) -> dict[str, Result]:
        return {result.source: result for result, _ in editor.run(list(dict.fromkeys(texts)), options)}

    glossed = run((text for text, _ in keys), dataclasses.replace(options, change="none", raw=False))
    broken = {text for text, result in glossed.items() if result.reason in ("promise", "contradiction")}
    free = [text for text, fixed in keys if not fixed or text in broken]
    edited = glossed if options.change == "none" else run(free, options)
    rewrites = {}
    for text, fixed in keys:
        result = Result(text, ()) if fixed and text not in broken else edited[text]
        fallback = [paraphrase for paraphrase in glossed[text].paraphrases if paraphrase.edits]
        offered = {paraphrase.text for paraphrase in result.paraphrases}
        paraphrases = (*result.paraphrases, *(item for item in fallback if item.text not in offered))
        must_change = bool(fallback) or text in broken
        rewrites[text, fixed] = Rewrites(dataclasses.replace(result, paraphrases=paraphrases), must_change)
    return rewrites
