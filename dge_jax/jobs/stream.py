"""Paraphrasing a stream of records in bounded memory."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dge_jax.options import Options
from dge_jax.pipeline.editor import Editor
from dge_jax.pipeline.paragraphs import paraphrase_texts
from dge_jax.results import Result
from paracore.readers import Sentence

# Enough batches at a time for sentences of one length to find each other.
_BATCHES_IN_A_CHUNK = 32


class OutputRecord(NamedTuple):
    sentence: Sentence
    result: Result

    def to_line(self) -> str:
        fields = {"fields": self.sentence.fields} if self.sentence.fields else {}
        return json.dumps(self.result.to_json() | fields, ensure_ascii=False, default=str) + "\n"


def paraphrase_chunks(
    sentences: Iterable[Sentence], editor: Editor, options: Options
) -> Iterator[list[OutputRecord]]:
    remaining = iter(sentences)
    while chunk := list(itertools.islice(remaining, _BATCHES_IN_A_CHUNK * editor.searcher.rows)):
        results = paraphrase_texts([sentence.text for sentence in chunk], editor, options)
        yield [
            OutputRecord(
                sentence, Result(sentence.text, (), sentence.problem) if sentence.problem else result
            )
            for sentence, result in zip(chunk, results, strict=True)
        ]
