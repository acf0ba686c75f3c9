"""Splitting lines into cells, whether quotes are CSV's (Quora) or ordinary text (MSRP)."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from paracore.readers.lines import BadLine

MAX_ROW_LINES = 200
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')


class Row(NamedTuple):
    cells: list[str]
    line: int
    problem: str | None = None

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def detect_quoting(lines: Iterable[str], separator: str) -> str:
    """A CSV writer doubles every quote in a cell and wraps the cell; other quotes are text."""
    if separator in ",;":
        return "csv"
    wrapped = bare = 0
    for row in split_rows(lines, separator, "none"):
        quoted = [cell for cell in row.cells if _QUOTED_CELL.fullmatch(cell)]
        others = [cell for cell in row.cells if cell not in quoted]
        bare += sum('"' in cell[1:-1].replace('""', "") for cell in others)
        # One wrapped sentence among unwrapped ones may be a quotation.
        wrapped += any('""' in cell for cell in quoted) or (bool(quoted) and " " not in "".join(others))
    return "none" if bare and bare >= wrapped else "csv"


def split_rows(lines: Iterable[str], separator: str, quoting: str, first: int = 1) -> Iterator[Row]:
    """Rows of stripped cells. A row whose quotes are not valid CSV keeps them as text."""
    numbered = enumerate(lines, first)
    ahead: deque[tuple[int, str]] = deque()
    quoted = quoting == "csv" and len(separator) == 1

    def following() -> Iterator[str]:
        for index in range(MAX_ROW_LINES - 1):
            if index == len(ahead):
                ahead.extend(itertools.islice(numbered, 1))
            if index == len(ahead) or isinstance(ahead[index][1], BadLine):
                return
            yield ahead[index][1]

    while item := (ahead.popleft() if ahead else next(numbered, None)):
        number, line = item
        if isinstance(line, BadLine):
            yield Row([], number, line.problem)
            continue
        cells = None
        if quoted and '"' in line:
            cells, extra_lines = _parse_csv(line, following(), separator)
            for _ in range(extra_lines):
                ahead.popleft()
        yield Row([cell.strip() for cell in cells or line.split(separator)], number)


def _parse_csv(line: str, following: Iterator[str], separator: str) -> tuple[list[str] | None, int]:
    """The cells of the row that starts at `line`, and how many more lines it took."""
    ended = (text + "\n" for text in itertools.chain([line], following))
    reader = csv.reader(ended, delimiter=separator, strict=True, skipinitialspace=separator != " ")
    try:
        cells = next(reader)
    except csv.Error:
        return None, 0
    if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
        return None, 0  # Two stray quotes, with whole rows between them.
    return cells, reader.line_num - 1
