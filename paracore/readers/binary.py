"""The rows of xlsx and Parquet files. Their libraries are imported only when one is read."""

import warnings
from collections.abc import Iterator

from paracore.errors import UserError
from paracore.readers.lines import Source
from paracore.readers.records import Record
from paracore.readers.streams import naming_damage


def sheet_rows(source: Source) -> Iterator[list[str]]:
    """The cells of `--sheet`, or of the only visible sheet that holds any. Formulas give their values."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    with naming_damage(source.name):
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it will not keep.
            sheets = load_workbook(source.stream, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs store wrong ones, which would cut the table.
        if wanted := source.options.sheet:
            chosen = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
        else:
            chosen = [one for one in sheets if one.sheet_state == "visible" and any(map(any, one.values))]
        if len(chosen) > 1 or (wanted and not chosen):
            titles = ", ".join(sheet.title for sheet in sheets)
            raise UserError(f"{source.name}: has the sheets {titles}; choose one with --sheet")
        for row in chosen[0].values if chosen else ():
            cells = ["" if value is None else unescape(str(value)).strip() for value in row]
            while cells and not cells[-1]:
                cells.pop()
            yield cells


def parquet_records(source: Source) -> Iterator[Record]:
    from pyarrow.parquet import ParquetFile

    with naming_damage(source.name):
        rows = (row for batch in ParquetFile(source.stream).iter_batches(1024) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):  # NaN is how a DataFrame marks an empty cell.
            yield Record(
                {name: value if value == value else None for name, value in row.items()}, None, number
            )
