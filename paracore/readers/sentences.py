"""Sentences to paraphrase: plain lines, or one column of a table or of JSON."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from paracore.readers.columns import SENTENCES
from paracore.readers.formats.layouts import shows_a_table
from paracore.readers.formats.structured import json_form, read_records
from paracore.readers.lines import HEAD_LINES, PROBLEMS, Source
from paracore.readers.options import NONE, ReadOptions
from paracore.readers.records import Skips, text_of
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
    sentences = _from_lines(source) if is_plain(source) else _from_records(source)
    # One bad record is passed on, but a file that opens with nothing else is the wrong file.
    start = list(itertools.islice(sentences, HEAD_LINES))
    bad = [(sentence.line, PROBLEMS[sentence.problem]) for sentence in start if sentence.problem]
    if bad and not any(sentence.text for sentence in start):
        raise source.error(*bad[0])
    return itertools.chain(start, sentences)


def is_plain(source: Source) -> bool:
    options = source.options
    if options.separator or options.columns or options.header or source.suffix in (".csv", ".tsv", ".tab"):
        return options.separator == NONE
    return source.form == "text" and not json_form(source) and not shows_a_table(source, SENTENCES)


def _from_lines(source: Source) -> Iterator[Sentence]:
    for number, line in enumerate(source.lines(strict=False), 1):
        yield Sentence(str(line), {}, number, getattr(line, "problem", None))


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
