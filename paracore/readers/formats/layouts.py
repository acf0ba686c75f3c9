"""A table's separator, quoting and header, found from its first lines."""

import contextlib
import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from paracore.readers.columns import ENTRIES, HEADINGS, Schema, content_kind, label, number, plain, readings
from paracore.readers.lines import HEAD_LINES, BadLine, Source

MAX_ROW_LINES = 200
# The separator of a one-column table: no line holds it, so commas stay in the text.
ONE_COLUMN = "\x1f"
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')
_NAME = re.compile(r"[^\W\d][\w#()/ -]{0,39}|#[\w ]*|")


class Row(NamedTuple):
    cells: list[str]
    line: int
    problem: str | None = None

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class TableLayout(NamedTuple):
    """One way to split a table. `rows` are its first ones that hold something, from any header on."""

    separator: str
    quoted: bool
    rows: list[Row]
    is_prose: bool = False
    header: bool = False
    width: int = 1


def split_rows(lines: Iterable[str], separator: str, quoted: bool, first: int = 1) -> Iterator[Row]:
    """Rows of stripped cells. A row whose quotes are not valid CSV keeps them as text."""
    remaining, ahead = iter(lines), deque[str]()

    def row_lines() -> Iterator[str]:
        for index in range(MAX_ROW_LINES):
            ahead.extend(itertools.islice(remaining, int(index == len(ahead))))
            if index == len(ahead) or isinstance(ahead[index], BadLine):
                return
            yield ahead[index] + "\n"

    while (line := ahead.popleft() if ahead else next(remaining, None)) is not None:
        cells, taken = line.split(separator), 1
        if quoted and '"' in line and len(separator) == 1:
            ahead.appendleft(line)
            reader = csv.reader(
                row_lines(), delimiter=separator, strict=True, skipinitialspace=separator != " "
            )
            with contextlib.suppress(csv.Error):
                parsed = next(reader)
                # Two stray quotes may have whole rows between them.
                if separator != "\t" or not any("\t" in cell and "\n" in cell for cell in parsed):
                    cells, taken = parsed, reader.line_num
            for _ in range(taken):
                ahead.popleft()
        yield Row([cell.strip() for cell in cells], first, getattr(line, "problem", None))
        first += taken


def _quotes_are_csv(lines: Sequence[str], separator: str) -> bool:
    """A CSV writer doubles every quote in a cell and wraps the cell; other quotes are text."""
    wrapped = bare = 0
    for row in split_rows(() if separator in ",;" else lines, separator, False):
        quoted = [cell for cell in row.cells if _QUOTED_CELL.fullmatch(cell)]
        others = [cell for cell in row.cells if cell not in quoted]
        bare += sum('"' in cell.replace('""', "")[1:-1] for cell in others)
        # One wrapped sentence among unwrapped ones may be a quotation.
        wrapped += any('""' in cell for cell in quoted) or (bool(quoted) and " " not in "".join(others))
    return not bare or bare < wrapped


def _mostly_prose(lines: Sequence[str], mark: str) -> bool:
    """Whether most lines have the separator only as punctuation, with a space after it or in 1,200."""
    holding = [line for line in lines if mark in line] if mark in (",", ";") else []
    tight = rf'(?!(?<=\d),\d{{3}}\b){mark}(?!\s|"\s|$)|"{mark} "|^\d+{mark}'
    return 2 * sum(bool(re.search(tight, line)) for line in holding) < len(holding)


def splits(source: Source, lines: Sequence[str], separators: str = "\t;,|") -> Iterator[TableLayout]:
    given, quoting = source.options.separator, source.options.quoting
    for separator in [given] if given else separators:
        quoted = quoting == "csv" if quoting else _quotes_are_csv(lines, separator)
        rows = [row for row in split_rows(lines, separator, quoted) if row.filled]
        yield TableLayout(separator, quoted, rows, _mostly_prose(lines, separator))


def find_header(source: Source, layouts: Sequence[TableLayout], schema: Schema) -> TableLayout | None:
    """The layout in which one of the first rows names the columns that `schema` needs."""
    wanted = source.options.columns
    named = any(not word.isdecimal() for column in wanted[:2] for word in column.split("+"))
    found = []
    for layout in layouts if source.options.header is not False else ():
        for index, row in enumerate(layout.rows[:HEAD_LINES]):
            if readings(row.cells, schema, wanted if named else (), {}) and (
                named or not _is_data(source, row, layout.rows[:index], schema)
            ):
                found.append(layout._replace(rows=layout.rows[index:], header=True, width=len(row.cells)))
                break
    return min(found, key=lambda layout: (layout.rows[0].line, -layout.width), default=None)


def _is_data(source: Source, row: Row, above: Sequence[Row], schema: Schema) -> bool:
    """Among other entries, `old,new` is an entry; and among other sentences `Text` is one."""
    if row.filled == 1:
        return len(above) > 1 or not all(map(_NAME.fullmatch, row.cells))
    entries = [other for other in above if other.filled > 1 and schema.what == ENTRIES.what]
    if not entries or HEADINGS & set(map(plain, row.cells)) or source.options.header:
        return False
    if len(entries) == 1 and entries[0].line < row.line - 1:
        raise source.error(
            row.line, "may be a header under a title, or an entry; give --header or --no-header"
        )
    return True


def shows_a_table(source: Source, schema: Schema) -> bool:
    """Whether what might be plain sentences has a header of bare names, and rows that fit it."""
    layout = find_header(source, list(splits(source, source.head)), schema)
    if layout is None or layout.width == 1:
        return False
    (header, *body), mark = layout.rows, layout.separator
    titles, table = [line for line in source.head[: header.line - 1] if line], source.head[header.line - 1 :]
    fitting = 2 * sum(len(row.cells) == layout.width for row in body) >= len(body)
    if not fitting or not all(map(_NAME.fullmatch, header.cells)) or len(titles) > 5:
        return False
    if mark == "\t":
        return bool(body) or not titles
    return bool(body) and f"{mark} " not in table[0] and not _mostly_prose(table[1:], mark)


def guess_layout(source: Source, layouts: Sequence[TableLayout], schema: Schema) -> TableLayout | None:
    """The layout of a table with no header, or one of unknown names; None if it has one column."""
    entries, ranked = schema.what == ENTRIES.what, []
    for layout in layouts:
        widths = Counter(len(row.cells) for row in layout.rows if row.filled > 1)
        likely = 2 * widths.total() >= len(layout.rows) and (entries or not layout.is_prose)
        if widths and (likely or len(layouts) == 1):
            [(width, count)] = widths.most_common(1)
            rank = (layout.separator == "\t", not layout.is_prose, count / len(layout.rows))
            ranked.append((rank, layout._replace(width=width)))
    if not ranked:
        return None
    layout = max(ranked, key=lambda option: option[0])[1]
    # A title fills one cell. A last column, such as a score, may be there in some rows only.
    rows = list(itertools.dropwhile(lambda row: row.filled < 2, layout.rows))
    scored = any(len(cells) == layout.width + 1 and number(cells[-1]) is not None for cells, *_ in rows)
    header = _looks_like_header(rows, entries) if source.options.header is None else source.options.header
    width = len(rows[0].cells) if header else layout.width + (entries and scored)
    return layout._replace(rows=rows, header=header, width=width)


def _looks_like_header(rows: Sequence[Row], entries: bool) -> bool:
    """Whether the first row holds names where the others hold numbers, labels or sentences."""
    names = rows[0].cells
    if entries and HEADINGS & set(map(plain, names)):
        return True
    if not all(map(_NAME.fullmatch, names)):
        return False
    kinds = [
        content_kind([c for row in rows[1:] for c in row.cells[at : at + 1]]) for at in range(len(names))
    ]
    under = list(zip(names, kinds, strict=True))
    if any(name and kind in ("number", "label") and label(name) is None for name, kind in under):
        return True
    return not entries and {" " in name for name, kind in under if kind == "sentence"} == {False}
