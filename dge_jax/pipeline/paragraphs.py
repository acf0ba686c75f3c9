"""Sends each text to the editor whole, or sentence by sentence if it is a paragraph or a document."""

import dataclasses
from collections.abc import Sequence

from dge_jax.options import Options
from dge_jax.pipeline.documents import rewrite_document
from dge_jax.pipeline.editor import Editor
from dge_jax.results import Result
from paracore.errors import UserError
from paracore.text.sentences import sentence_spans

# Two short sentences are often one question, and are rewritten as one.
_PARAGRAPH_WORDS = 40


def paraphrase_texts(
    texts: Sequence[str], editor: Editor, options: Options, documents: bool = False
) -> list[Result]:
    for text in texts:
        if not isinstance(text, str):
            raise UserError(f"a sentence must be text, not {type(text).__name__}")
    split = [documents or (not options.raw and _is_paragraph(text)) for text in texts]
    whole = iter(editor.run([text for text, apart in zip(texts, split, strict=True) if not apart], options))
    return [
        _by_sentence(text, editor, options) if apart else next(whole).result
        for text, apart in zip(texts, split, strict=True)
    ]


def _is_paragraph(text: str) -> bool:
    return len(text.split()) > _PARAGRAPH_WORDS and len(sentence_spans(text)) > 1


def _by_sentence(text: str, editor: Editor, options: Options) -> Result:
    """A sentence with no paraphrase still gets the glossary; one that breaks a demand fails the whole."""

    def paraphrase(sentences: list[str]) -> list[Result]:
        glossed = editor.run(sentences, dataclasses.replace(options, change="none", raw=False))
        results = []
        for (result, _), (plain, _) in zip(editor.run(sentences, options), glossed, strict=True):
            fallback = tuple(paraphrase for paraphrase in plain.paraphrases if paraphrase.edits)
            results.append(dataclasses.replace(result, paraphrases=result.paraphrases + fallback))
            if fallback or plain.reason in ("promise", "contradiction"):
                must_change.add(result.source)
        return results

    must_change: set[str] = set()
    return rewrite_document(text, paraphrase, must_change.__contains__)
