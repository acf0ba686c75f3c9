"""A whole file of sentences, for a job that gives it back with rows or columns added."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple

from paracore.readers.columns import SENTENCES
from paracore.readers.formats.layouts import ONE_COLUMN
from paracore.readers.formats.structured import json_form, read_records
from paracore.readers.lines import PROBLEMS, Source
from paracore.readers.records import Skips, text_of
from paracore.readers.sentences import is_plain
from paracore.storage.files import PathLike, atomic_file, suffix_of
from paracore.storage.writers import TABLES, compressed, write_records

_TEXT = "text"


class TextRow(NamedTuple):
    """`values` holds every column, and `column` names that of the text."""

    values: dict[str, Any]
    column: str
    line: int

    @property
    def text(self) -> str:
        return text_of(self.values[self.column]) or ""


class Table(NamedTuple):
    """`form` is the usual extension of what was read, with `.txt` for plain lines."""

    rows: list[TextRow]
    form: str
    separator: str | None = None
    header: bool = True

    @classmethod
    def read(cls, source: Source) -> "Table":
        """A record that cannot be read could not be given back, so it is an error. Blank ones are counted."""
        skips, rows = Skips(source.name), []
        if is_plain(source):
            lines = enumerate(source.lines(strict=True), 1)
            return cls([TextRow({_TEXT: text}, _TEXT, line) for line, text in lines], ".txt")
        for values, columns, line, problem in read_records(source, SENTENCES, skips):
            if problem or (columns and text_of(values[columns.first]) is None):
                raise source.error(line, PROBLEMS[problem or "not_text"])
            if columns:
                rows.append(TextRow(values, columns.first, line))
            else:
                skips.add("blank", line)
        skips.report(len(rows), "rows")
        if form := json_form(source):
            return cls(rows, ".json" if form == "document" else ".jsonl")
        if source.form != "text":
            return cls(rows, f".{source.form}")
        separator = (
            source.separator if len(source.separator) == 1 and source.separator != ONE_COLUMN else None
        )
        tabs = separator == "\t" or source.suffix == ".tsv"
        return cls(rows, ".tsv" if tabs else ".csv", separator, source.has_header)

    def write(self, stream: IO[bytes], path: PathLike, records: Iterable[Mapping[str, Any]]) -> None:
        """In the format that the extension of `path` names, and otherwise as the file was read."""
        form = suffix_of(path) if suffix_of(path) in (*TABLES, ".jsonl", ".json") else self.form
        if form == ".jsonl":
            write_records(stream, path, records)
        elif form in TABLES:
            own = self.separator if form == self.form else None
            wrapped = ({"fields": record} for record in records)
            write_records(stream, path, wrapped, form, separator=own, header=self.header or form != self.form)
        elif form == ".json":
            write_text(
                stream, path, json.dumps(list(records), ensure_ascii=False, indent=1, default=str) + "\n"
            )
        else:
            write_text(stream, path, "".join(f"{record[_TEXT]}\n" for record in records))


def write_text(stream: IO[bytes], path: PathLike, text: str) -> None:
    with compressed(stream, path) as packed:
        packed.write(text.encode(errors="backslashreplace"))


@contextlib.contextmanager
def opened_output(path: str) -> Iterator[IO[bytes]]:
    """Opened before the work, so that a place which cannot be written fails at once. `-` is stdout."""
    with contextlib.nullcontext(sys.stdout.buffer) if path == "-" else atomic_file(path) as stream:
        yield stream
