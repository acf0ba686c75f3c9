"""Records in the format and compression that an output's extension names."""

import contextlib
import csv
import io
import itertools
import json
import logging
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from paracore.errors import UserError
from paracore.storage.files import PathLike, suffix_of

TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
MAX_SHEET_ROWS, MAX_CELL_CHARACTERS = 1_048_576, 32_767
_COMPRESSIONS = ("gz", "xz", "bz2", "zst")
_FORMULA = re.compile(r"(?![-+]?[\d.,]+([eE][-+]?\d+)?\Z)\s*[-+=@]")
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_LOG = logging.getLogger(__name__)
# The Python types that each column holds, in the order in which the columns first appear.
_Types = dict[str, set[type]]


def compression_of(path: PathLike) -> str | None:
    suffix = Path(path).suffix.lower()[1:]
    return suffix if suffix in _COMPRESSIONS else None


def json_line(record: Mapping[str, Any]) -> bytes:
    return (json.dumps(record, ensure_ascii=False, default=str) + "\n").encode(errors="backslashreplace")


def compressed(stream: IO[bytes], path: PathLike) -> contextlib.AbstractContextManager[IO[bytes]]:
    compression = compression_of(path)
    return (
        xopen(stream, "wb", threads=0, format=compression) if compression else contextlib.nullcontext(stream)
    )


def write_records(
    stream: IO[bytes],
    path: PathLike,
    records: Iterable[Mapping[str, Any]],
    default: str = ".jsonl",
    *,
    separator: str | None = None,
    header: bool = True,
    guard: bool = True,
) -> None:
    """Writes to `stream` what a file named `path` should hold. In a table, `fields` become columns.

    Without `guard`, CSV and TSV keep text that a spreadsheet would run, for a file that we read back.
    """
    form = suffix_of(path) if suffix_of(path) in (*TABLES, ".jsonl") else default
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(compressed(stream, path))
        if form not in TABLES:
            stream.writelines(map(json_line, records))
            return
        # A later record may bring a new column, so the rows wait on disk for the header.
        spool, types = stack.enter_context(tempfile.TemporaryFile()), _Types()
        for row in map(_flat, records):
            spool.write(json_line(row))
            for name, value in row.items():
                types.setdefault(name, set()).update(() if value is None else [type(value)])
        spool.seek(0)
        rows = ([row.get(name) for name in types] for row in map(json.loads, spool))
        if form == ".parquet":
            _write_parquet(stream, types, rows)
        elif form == ".xlsx":
            _write_sheet(stream, path, itertools.chain([list(types)], rows))
        elif types:
            separator = separator or ("\t" if form == ".tsv" else ",")
            _write_delimited(stream, path, itertools.chain([list(types)] * header, rows), separator, guard)


def _flat(record: Mapping[str, Any]) -> dict[str, Any]:
    row = dict(record)
    for name, value in row.pop("fields", {}).items():
        while name in row:
            name = f"input_{name}"
        row[name] = value
    return row


def _text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _write_delimited(
    stream: IO[bytes], path: PathLike, rows: Iterable[list[Any]], separator: str, guard: bool
) -> None:
    text, guarded = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline=""), 0
    # With LF as the line end, csv would leave a CR in a cell unquoted before Python 3.13.
    plain, quoted = (
        csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    for row in rows:
        cells = list(map(_text, row))
        risky = [guard and bool(_FORMULA.match(cell)) for cell in cells]
        guarded += sum(risky)
        writer = quoted if any("\r" in cell for cell in cells) else plain
        writer.writerow("'" * risk + cell for risk, cell in zip(risky, cells, strict=True))
    text.detach()
    if guarded:
        _LOG.warning("%s: put ' before %d cells that a spreadsheet would run as formulas", path, guarded)


def _write_sheet(stream: IO[bytes], path: PathLike, rows: Iterable[list[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        # A spreadsheet keeps 15 digits, so a long id goes in as text.
        if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
            return value
        text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _text(value))
        if len(text) > MAX_CELL_CHARACTERS:
            raise UserError(f"{path}: a cell holds {MAX_CELL_CHARACTERS:,} characters; use .csv or .parquet")
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # Never a formula or an error code.
        return written

    book = Workbook(write_only=True)
    with contextlib.closing(book.create_sheet()) as sheet:
        for number, row in enumerate(rows, 1):
            if number > MAX_SHEET_ROWS:
                raise UserError(f"{path}: a sheet holds {MAX_SHEET_ROWS:,} rows; use .csv or .parquet")
            sheet.append(list(map(cell, row)))
    book.save(stream)


def _write_parquet(stream: IO[bytes], types: _Types, rows: Iterator[list[Any]]) -> None:
    """A column of mixed or nested values is stored as text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = [({bool}, pa.bool_()), ({int}, pa.int64()), ({float}, pa.float64()), ({int, float}, pa.float64())]
    schema = pa.schema(
        (name, next((kind for known, kind in kinds if known == held), pa.string()))
        for name, held in types.items()
    )
    with pq.ParquetWriter(stream, schema) as writer:
        while batch := list(itertools.islice(rows, 65_536)):
            columns = [
                [_text(value) if kind == pa.string() and value is not None else value for value in column]
                for kind, column in zip(schema.types, zip(*batch, strict=True), strict=True)
            ]
            writer.write_table(pa.table(columns, schema=schema))
