"""The rows of xlsx and Parquet files. Their libraries are imported only when one is read."""

import warnings
from collections.abc import Iterator
from typing import Any

from paracore.errors import UserError
from paracore.readers.lines import Source
from paracore.readers.records import Record
from paracore.readers.streams import naming_damage


def sheets(source: Source) -> dict[str, Iterator[list[str]]]:
    """The rows of `--sheet`, or of each visible sheet. Formulas give their values."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def rows(sheet: Any) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # Some programs store wrong ones, which would cut the table.
        with naming_damage(source.name):
            for row in sheet.values:
                cells = ["" if value is None else unescape(str(value)).strip() for value in row]
                while cells and not cells[-1]:
                    cells.pop()
                yield cells

    with naming_damage(source.name), warnings.catch_warnings(action="ignore"):  # Of styles that it drops.
        held = load_workbook(source.stream, read_only=True, data_only=True).worksheets
    if not (wanted := source.options.sheet):
        return {sheet.title: rows(sheet) for sheet in held if sheet.sheet_state == "visible"}
    if chosen := {sheet.title: rows(sheet) for sheet in held if sheet.title.casefold() == wanted.casefold()}:
        return chosen
    titles = ", ".join(sheet.title for sheet in held)
    raise UserError(f"{source.name}: has the sheets {titles}; choose one with --sheet")


def parquet_records(source: Source) -> Iterator[Record]:
    from pyarrow.parquet import ParquetFile

    with naming_damage(source.name):
        rows = (row for batch in ParquetFile(source.stream).iter_batches(1024) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):  # NaN is how a DataFrame marks an empty cell.
            yield Record(
                {name: value if value == value else None for name, value in row.items()}, None, number
            )
