"""Records from delimited text and from spreadsheets."""

import itertools
import logging
from collections.abc import Iterator, Sequence

from paracore.errors import UserError
from paracore.readers import columns as naming
from paracore.readers.formats.binary import sheets
from paracore.readers.formats.layouts import (
    ONE_COLUMN,
    Row,
    TableLayout,
    find_header,
    guess_layout,
    split_rows,
    splits,
)
from paracore.readers.lines import PROBLEMS, BadLine, Source
from paracore.readers.records import FENCE, Record, Skips

_LOG = logging.getLogger(__name__)
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 2_000_000


def _sheet(source: Source, schema: naming.Schema) -> tuple[TableLayout, Iterator[Row]]:
    """The only sheet that holds cells, or else the only one with a known header."""
    found = {}
    for title, cells in sheets(source).items():
        rows, copy = itertools.tee(Row(row, line) for line, row in enumerate(cells, 1))
        if top := list(itertools.islice((row for row in copy if row.filled), _SAMPLE_LINES)):
            found[title] = TableLayout("", False, top), rows
    if len(found) < 2:
        return next(iter(found.values()), (TableLayout("", False, []), iter(())))
    titles = [title for title, (layout, _) in found.items() if find_header(source, [layout], schema)]
    if len(titles) != 1:
        raise UserError(f"{source.name}: has the sheets {', '.join(found)}; choose one with --sheet")
    _LOG.warning("%s: read only the sheet %r of %d (see --sheet)", source.name, titles[0], len(found))
    return found[titles[0]]


def _laid_out(source: Source, schema: naming.Schema) -> tuple[TableLayout, Iterator[Row]]:
    """The layout, and every row from the file's first."""
    sample, size = list[str](), 0
    if source.form == "xlsx":
        sheet, rows = _sheet(source, schema)
        layouts = [sheet]
    else:
        lines = source.lines(strict=False)
        while (
            size < _SAMPLE_CHARACTERS
            and len(sample) < _SAMPLE_LINES
            and (line := next(lines, None)) is not None
        ):
            sample.append(line)
            size += len(line)
        bad = [(number, line) for number, line in enumerate(sample, 1) if isinstance(line, BadLine)]
        if len(bad) > sum(bool(line.strip()) for line in sample):
            raise source.error(bad[0][0], PROBLEMS[bad[0][1].problem])
        layouts = list(splits(source, sample))
    layout = find_header(source, layouts, schema) or guess_layout(source, layouts, schema)
    if layout is None and schema.width > 1 and layouts[0].rows:
        raise source.error(1, f"found no columns of {schema.what}; name the --separator if there is one")
    if source.form == "xlsx":
        width = max((len(row.cells) for row in layouts[0].rows), default=1)
        return (layout or layouts[0]._replace(header=bool(source.options.header)))._replace(width=width), rows
    if layout is None:
        layout = next(splits(source, sample, ONE_COLUMN))._replace(header=bool(source.options.header))
    separator = layout.separator if layout.width > 1 else ONE_COLUMN
    return layout, split_rows(itertools.chain(sample, lines), separator, layout.quoted)


def table_records(source: Source, schema: naming.Schema, skips: Skips) -> Iterator[Record]:
    layout, rows = _laid_out(source, schema)
    source.separator, source.has_header = layout.separator, layout.header
    if not layout.rows:
        yield from (Record({"1": "".join(r.cells)}, None, r.line, "missing_column") for r in rows if r.filled)
        return
    header, names = layout.rows[0].cells if layout.header else None, list[str]()
    for position, name in enumerate([*(header or ()), *[""] * layout.width][: layout.width], 1):
        names.append(f"{name} ({position})" if name in names else name or str(position))
    columns = _table_columns(source, schema, names, layout)
    needed = 1 + max(map(names.index, (columns.first, *columns.second)))
    padding = [name for name in columns.rest(dict.fromkeys(names)) if name not in (header or ())]
    start = layout.rows[0].line if header or layout.width > 1 else 1
    for cells, line, problem in rows:
        if line < start:
            skips.add("above_the_table" if any(cells) else "blank", line)
        elif line == start and header:
            continue
        elif problem or any(cells[layout.width :]):
            yield Record({}, None, line, problem or "bad_row")
        elif layout.width > 1 and (not any(cells) or cells == header):
            skips.add("repeated_header" if any(cells) else "blank", line)
        elif len(cells) == 1 and FENCE.fullmatch(cells[0]):
            skips.add("comment", line)
        elif len(cells) < needed and source.form == "text":
            yield Record(dict(zip(names, cells, strict=False)), None, line, "missing_column")
        else:
            values = dict(itertools.zip_longest(names, cells[: layout.width], fillvalue=""))
            for name in padding:
                if not values[name]:
                    del values[name]
            yield Record(values, columns, line)


def _table_columns(
    source: Source, schema: naming.Schema, names: Sequence[str], layout: TableLayout
) -> naming.Columns:
    wanted, top, body = source.options.columns, layout.rows[0], layout.rows[layout.header :]
    place, entries = f"{source.name}:{top.line}", schema.what == naming.ENTRIES.what
    content = {
        name: [cell for row in body for cell in row.cells[at : at + 1]] for at, name in enumerate(names)
    }
    found = naming.readings(names, schema, wanted, content)
    # An unknown header may put the new term first, and one of known names has been tried.
    doubtful = (
        naming.HEADINGS & set(map(naming.plain, names)) if entries else naming.readings(names, schema, (), {})
    )
    if not found and not wanted and not doubtful:
        found = naming.by_content(content, schema, layout.header)
        if found and layout.header:
            used = ",".join(filter(None, (found[0].first, *found[0].second, found[0].extra)))
            _LOG.info("%s: taken for a header, with --columns=%s (see --no-header)", place, used)
        elif entries and source.options.header is None and body[1:]:
            capitals = [all(cell[:1].isupper() for cell in row.cells if cell) for row in body]
            if capitals[0] and not any(capitals[1:]):
                _LOG.warning("%s: read as an entry; if it is a header, see --header and --columns", place)
    if len(found) != 1:
        raise naming.unclear(place, names, schema, wanted)
    if schema is naming.PAIRS and found[0].extra is None and len(wanted) < 3:
        for name, cells in found[0].rest(content).items():
            if len(cells) > 2 and 2 * sum(naming.label(cell) is not None for cell in cells) > len(cells):
                _LOG.warning("%s: %r is not read as the label; see --columns=A,B,LABEL", source.name, name)
    return found[0]
