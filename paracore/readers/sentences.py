"""Sentences to paraphrase: plain lines, or one column of a table or of JSON."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from paracore.readers.columns import SENTENCES
from paracore.readers.json_records import json_form
from paracore.readers.layouts import TABLE_SUFFIXES, shows_a_table
from paracore.readers.lines import HEAD_LINES, PROBLEMS, BadLine, Source
from paracore.readers.options import NONE, ReadOptions
from paracore.readers.records import text_of
from paracore.readers.skips import Skips
from paracore.readers.structured import read_records
from paracore.storage.files import PathLike


class Sentence(NamedTuple):
    """`fields` holds the other columns. With a `problem` (a key of `PROBLEMS`), `text` is empty."""

    text: str
    fields: dict[str, Any]
    line: int
    problem: str | None = None


def read_sentences(path: PathLike, options: ReadOptions | None = None) -> Iterator[Sentence]:
    """One sentence for each line or record: empty and unreadable ones keep their place."""
    source = Source(path, options)
    sentences = _from_lines(source) if _is_plain(source) else _from_records(source)
    # One bad record is passed on, but a file that opens with nothing else is the wrong file.
    start = list(itertools.islice(sentences, HEAD_LINES))
    if not any(sentence.text for sentence in start):
        for sentence in start:
            if sentence.problem:
                raise source.error(sentence.line, PROBLEMS[sentence.problem])
    return itertools.chain(start, sentences)


def _is_plain(source: Source) -> bool:
    options = source.options
    if options.separator == NONE:
        return True
    if options.separator or options.columns or options.header or source.suffix in TABLE_SUFFIXES:
        return False
    return not json_form(source) and (options.header is False or not shows_a_table(source, SENTENCES))


def _from_lines(source: Source) -> Iterator[Sentence]:
    for number, line in enumerate(source.lines(strict=False), 1):
        yield (
            Sentence("", {}, number, line.problem)
            if isinstance(line, BadLine)
            else Sentence(line, {}, number)
        )


def _from_records(source: Source) -> Iterator[Sentence]:
    skips, count = Skips(source.name), 0
    for values, columns, line, problem in read_records(source, SENTENCES, skips):
        count += 1
        if columns is None:
            yield Sentence("", values, line, problem)
        else:
            text = text_of(values[columns.first])
            yield Sentence(text or "", columns.rest(values), line, "not_text" if text is None else None)
    skips.report(count, SENTENCES.what)
