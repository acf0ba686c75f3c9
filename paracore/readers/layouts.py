"""Finding a table's separator and header from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from paracore.readers.cells import Row, detect_quoting, split_rows
from paracore.readers.columns import ENTRIES, Schema, candidates, chosen, content_kind, label, number, plain
from paracore.readers.lines import HEAD_LINES, Source

TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_SEPARATORS = ("\t", ";", ",", "|")
# The separator of a one-column table: no line holds it, so commas stay in the text.
ONE_COLUMN = "\x1f"
_MAX_TITLE_ROWS = 5
_NAME = re.compile(r"[^\W\d][\w#()/ -]{0,39}|#[\w ]*|")


class Layout(NamedTuple):
    """`start` is the line of the header or, if there is none, of the first row."""

    separator: str
    quoting: str
    start: int
    header: bool
    width: int


def _rows(source: Source, lines: Sequence[str], separator: str) -> tuple[str, list[Row]]:
    quoting = source.options.quoting or detect_quoting(lines, separator)
    return quoting, [row for row in split_rows(lines, separator, quoting) if row.filled]


def _separators(source: Source) -> Sequence[str]:
    return [source.options.separator] if source.options.separator else _SEPARATORS


def find_header(source: Source, lines: Sequence[str], schema: Schema) -> Layout | None:
    """The layout, if one of the first rows names the columns that `schema` needs."""
    wanted = source.options.columns
    named = any(not word.isdecimal() for column in wanted[:2] for word in column.split("+"))
    found = []
    for separator in _separators(source):
        quoting, rows = _rows(source, lines, separator)
        for index, row in enumerate(rows[:HEAD_LINES]):
            if not (chosen(row.cells, schema, wanted) if named else candidates(row.cells, schema)):
                continue
            if not named and _is_data(row, rows[:index], schema):
                continue
            only = separator if len(row.cells) > 1 else ONE_COLUMN
            found.append(Layout(only, quoting, row.line, True, len(row.cells)))
            break
    return min(found, key=lambda layout: (layout.start, -layout.width), default=None)


def _is_data(row: Row, above: Sequence[Row], schema: Schema) -> bool:
    """Among other entries, `old,new` is an entry; and among other sentences `Text` is one."""
    if row.filled == 1:
        return len(above) > 1 or not all(map(_NAME.fullmatch, row.cells))
    if schema is not ENTRIES or "paraphrase" in map(plain, row.cells):
        return False
    entries = [other for other in above if other.filled > 1]
    return len(entries) > 1 or any(other.line == row.line - 1 for other in entries)


def shows_a_table(source: Source, schema: Schema) -> bool:
    """Whether a file that might be plain sentences is beyond doubt a table.

    It takes a header of bare names, one of them known, and rows that fit it. Prose puts a
    space after its commas, so `Text, please` is no header.
    """
    layout = find_header(source, source.head, schema)
    if layout is None or layout.width == 1:
        return False
    _, rows = _rows(source, source.head, layout.separator)
    header, *body = [row for row in rows if row.line >= layout.start]
    if not all(map(_NAME.fullmatch, header.cells)) or len(rows) - len(body) > _MAX_TITLE_ROWS + 1:
        return False
    # Not all: the head may end in the middle of a row, and a bad row is no reason to stop.
    fitting = 2 * sum(len(row.cells) == layout.width for row in body) >= len(body)
    if layout.separator == "\t":
        return fitting and (bool(body) or header is rows[0])
    table = source.head[layout.start - 1 :]
    spaced = re.search(rf"{re.escape(layout.separator)}\s", table[0])
    return fitting and bool(body) and not spaced and not _mostly_prose(table[1:], layout.separator)


def guess_layout(source: Source, lines: Sequence[str], schema: Schema) -> Layout:
    """The layout of a table with no header, or with one whose names are unknown."""
    options = []
    for separator in _separators(source):
        quoting, rows = _rows(source, lines, separator)
        widths = Counter(len(row.cells) for row in rows if row.filled > 1)
        if not widths:
            continue
        width = widths.most_common(1)[0][0]
        fitting = sum(len(row.cells) == width for row in rows)
        prose = separator in ",;" and _mostly_prose(lines, separator)
        if source.options.separator or (
            2 * widths.total() >= len(rows) and not (prose and schema is not ENTRIES)
        ):
            rank = (separator == "\t", not prose, fitting / len(rows))
            options.append((rank, separator, quoting, width, rows))
    if options:
        _, separator, quoting, width, rows = max(options, key=lambda option: option[0])
        # A title fills one cell. A last column, such as a score, may be there in some rows only.
        rows = rows[next(index for index, row in enumerate(rows) if row.filled > 1) :]
        width += schema is ENTRIES and any(_ends_in_score(row, width) for row in rows)
    elif schema.width == 1:
        separator, width = ONE_COLUMN, 1
        quoting, rows = _rows(source, lines, separator)
    else:
        raise source.error(1, f"found no columns of {schema.what}; name the --separator if there is one")
    header = source.options.header
    if header is None:
        header = _looks_like_header(rows, schema)
    start = rows[0].line if rows and (header or width > 1) else 1
    return Layout(separator, quoting, start, header, len(rows[0].cells) if header and rows else width)


def _ends_in_score(row: Row, width: int) -> bool:
    return len(row.cells) == width + 1 and number(row.cells[-1]) is not None


def _mostly_prose(lines: Sequence[str], separator: str) -> bool:
    """Whether most lines have the separator only as punctuation, with a space after it or in 1,200."""
    holding = [line for line in lines if separator in line]
    mark = re.escape(separator)
    tight = re.compile(rf'(?!(?<=\d),\d{{3}}\b){mark}(?!\s|"\s|$)|"{mark} "|^\d+{mark}')
    return 2 * sum(bool(tight.search(line)) for line in holding) < len(holding)


def _looks_like_header(rows: Sequence[Row], schema: Schema) -> bool:
    """Whether the first row holds names where the others hold numbers, labels or sentences."""
    if len(rows) < 2 or len(rows[0].cells) < 2 or not all(map(_NAME.fullmatch, rows[0].cells)):
        return False
    kinds = [
        (name, content_kind([row.cells[index] for row in rows[1:] if index < len(row.cells)]))
        for index, name in enumerate(rows[0].cells)
    ]
    if any(name and kind in ("number", "label") and label(name) is None for name, kind in kinds):
        return True
    over_sentences = [name for name, kind in kinds if kind == "sentence"]
    return schema is not ENTRIES and bool(over_sentences) and not any(" " in name for name in over_sentences)
