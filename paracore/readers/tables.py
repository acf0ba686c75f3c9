"""Records from delimited text."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence

from paracore.readers.cells import Row, split_rows
from paracore.readers.columns import PAIRS, Columns, Schema, by_content, content_kind
from paracore.readers.layouts import Layout, find_header, guess_layout
from paracore.readers.lines import PROBLEMS, BadLine, Source
from paracore.readers.records import FENCE, Record, readings, unclear
from paracore.readers.skips import Skips

_LOG = logging.getLogger(__name__)
_SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 2_000_000


def _take_sample(lines: Iterable[str]) -> list[str]:
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) == _SAMPLE_LINES or size > _SAMPLE_CHARACTERS:
            break
    return sample


def table_records(source: Source, schema: Schema, skips: Skips) -> Iterator[Record]:
    lines = source.lines(strict=False)
    sample = _take_sample(lines)
    bad = [(number, line) for number, line in enumerate(sample, 1) if isinstance(line, BadLine)]
    if len(bad) > sum(bool(line.strip()) for line in sample):
        raise source.error(bad[0][0], PROBLEMS[bad[0][1].problem])
    if not any(line.strip() for line in sample) and len(sample) < _SAMPLE_LINES:
        return
    layout = None if source.options.header is False else find_header(source, sample, schema)
    layout = layout or guess_layout(source, sample, schema)
    for number, line in enumerate(sample[: layout.start - 1], 1):
        skips.add("above_the_table" if line.strip() else "blank", number)
    body = itertools.chain(sample[layout.start - 1 :], lines)
    rows = split_rows(body, layout.separator, layout.quoting, layout.start)
    header = next(rows).cells if layout.header else None
    names = _unique_names(header or [""] * layout.width)
    first_rows = list(itertools.islice(rows, _SAMPLE_LINES))
    columns = _table_columns(source, schema, names, first_rows, layout)
    needed = 1 + max(map(names.index, (columns.first, *columns.second)))
    # Spreadsheets pad rows with empty cells.
    padding = [name for name in columns.rest(dict.fromkeys(names)) if name not in (header or ())]
    for cells, number, problem in itertools.chain(first_rows, rows):
        if problem or any(cells[layout.width :]):
            yield Record({}, None, number, problem or "bad_row")
        elif layout.width > 1 and (not any(cells) or cells == header):
            skips.add("repeated_header" if any(cells) else "blank", number)
        elif len(cells) == 1 and FENCE.fullmatch(cells[0]):
            skips.add("comment", number)
        elif len(cells) < needed:
            yield Record(dict(zip(names, cells, strict=False)), None, number, "missing_column")
        else:
            values = dict(itertools.zip_longest(names, cells[: layout.width], fillvalue=""))
            for name in padding:
                if not values[name]:
                    del values[name]
            yield Record(values, columns, number)


def _unique_names(header: Sequence[str]) -> list[str]:
    """A column with no name goes by its number, and one with a name in use by both."""
    names: dict[str, None] = {}
    for position, name in enumerate(header, 1):
        name = name or str(position)
        names[f"{name} ({position})" if name in names else name] = None
    return list(names)


def _table_columns(
    source: Source, schema: Schema, names: Sequence[str], rows: Sequence[Row], layout: Layout
) -> Columns:
    wanted = source.options.columns
    found = readings(names, schema, wanted)
    content = {name: [row.cells[at] for row in rows if at < len(row.cells)] for at, name in enumerate(names)}
    if len(found) == 1:
        if schema is PAIRS and found[0].extra is None and len(wanted) < 3:
            _mention_unused_labels(source, found[0].rest(content))
        return found[0]
    columns = None if found or wanted else by_content(content, schema, layout.header)
    if columns is None:
        raise unclear(f"{source.name}:{layout.start}", names, schema, wanted)
    if layout.header:
        used = ",".join(filter(None, (columns.first, *columns.second, columns.extra)))
        _LOG.info(
            "%s:%d: taken for a header, with --columns=%s (see --no-header)", source.name, layout.start, used
        )
    return columns


def _mention_unused_labels(source: Source, content: dict[str, list[str]]) -> None:
    for name, cells in content.items():
        if len(cells) > 2 and content_kind(cells) == "label":
            _LOG.warning("%s: %r is not read as the label; see --columns=A,B,LABEL", source.name, name)
