"""Sentence pairs from tables, JSON, COCO captions, parallel files and TFDS."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from paracore.errors import UserError
from paracore.readers.columns import MISSING, PAIRS, Columns, label
from paracore.readers.formats.structured import read_records
from paracore.readers.formats.tfds import TFDS_PREFIX, tfds_examples
from paracore.readers.lines import Source, read_lines
from paracore.readers.options import ReadOptions
from paracore.readers.records import Record, Skips, match_columns, second_texts, text_of
from paracore.readers.streams import STDIN, display_name
from paracore.storage.files import PathLike


class Pair(NamedTuple):
    """`b` is the first of `references`. Either side may be empty, as two of Quora's are."""

    a: str
    b: str
    label: bool | None
    references: tuple[str, ...]
    fields: dict[str, Any]
    line: int
    problem: str | None = None


def pair_files(path: PathLike) -> list[str]:
    """The files behind `path`: itself, the parts of `SOURCES,TARGETS[,MORE]`, or none for TFDS."""
    name = os.fspath(path)
    if name.startswith(TFDS_PREFIX):
        return []
    parts = name.split(",")
    parallel = len(parts) > 1 and not Path(name).exists() and (parts[0] == STDIN or Path(parts[0]).exists())
    return parts if parallel else [name]


def read_pairs(
    path: PathLike,
    options: ReadOptions | None = None,
    *,
    keep_bad: bool = False,
    labels: bool = True,
    skipped: Counter[str] | None = None,
) -> Iterator[Pair]:
    """The pairs of a file, of parallel files (`SOURCES,TARGETS`) or of `tfds:NAME:SPLIT`.

    Unreadable records are logged and counted in `skipped`; with `keep_bad` they keep their
    place instead, as empty pairs with a `problem`. A job that needs no `labels` gets none.
    """
    options = options or ReadOptions()
    name, files = display_name(path), pair_files(path)
    skips, kept, schema = Skips(name, skipped), 0, PAIRS if labels else PAIRS._replace(needs_extra=False)
    if not files:
        examples = (Record(values, None, number) for number, values in enumerate(tfds_examples(name), 1))
        records = match_columns(name, options.columns, schema, examples)
    elif len(files) > 1:
        records = _parallel_records(files, options)
    else:
        records = read_records(Source(path, options), schema, skips)
    for record in records:
        pair = _pair(record, name, labels)
        if pair is None:
            skips.add("blank", record.line)
        elif pair.problem and not keep_bad:
            skips.add(pair.problem, record.line)
        else:
            kept += 1
            yield pair
    skips.report(kept, PAIRS.what)


def _pair(record: Record, name: str, labels: bool) -> Pair | None:
    values, columns, line, problem = record
    if columns is None:
        return Pair("", "", None, ("",), values, line, problem) if problem else None
    a, seconds = text_of(values[columns.first]), second_texts(values, columns)
    if a is None or None in seconds:
        return Pair("", "", None, ("",), columns.rest(values), line, "not_text")
    references = tuple(filter(None, seconds)) or ("",)
    truth = _label(values[columns.extra], name, line) if labels and columns.extra else None
    return Pair(a, references[0], truth, references, columns.rest(values), line)


def _label(value: Any, name: str, line: int) -> bool | None:
    word = str(value).strip().lower()
    if (truth := label(word)) is not None or word in MISSING:
        return truth
    raise UserError(
        f"{name}:{line}: the label {str(value)[:40]!r} is not 1/0, yes/no or true/false; "
        "name another column, or none, with --columns=A,B,LABEL"
    )


def _parallel_records(files: Sequence[str], options: ReadOptions) -> Iterator[Record]:
    columns = Columns("source", ("references",))
    for number, lines in enumerate(itertools.zip_longest(*(read_lines(file, options) for file in files)), 1):
        if None not in lines:
            yield Record({"source": lines[0], "references": list(lines[1:])}, columns, number)
        elif any(line and line.strip() for line in lines):
            longer = next(file for file, line in zip(files, lines, strict=True) if line)
            raise UserError(f"{longer}:{number}: {files[lines.index(None)]} has no line to match this one")
