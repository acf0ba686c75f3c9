"""What every format gives: records whose columns are known, and a count of those passed over."""

import functools
import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from paracore.errors import UserError
from paracore.readers.columns import Columns, Content, Schema, readings, unclear
from paracore.readers.lines import HEAD_LINES, PROBLEMS, is_sound

FENCE = re.compile(r"\s*```\w*\s*")  # Around text that was pasted from Markdown.
_LOG = logging.getLogger(__name__)


class Record(NamedTuple):
    """A row or JSON value. Without `columns` it is blank, or has a `problem`."""

    values: dict[str, Any]
    columns: Columns | None
    line: int
    problem: str | None = None


class Skips:
    """The skipped rows of one file, by cause. They are also added to the caller's `total`."""

    def __init__(self, name: str, total: Counter[str] | None = None) -> None:
        self._name, self._total = name, Counter[str]() if total is None else total
        self._counts, self._first_line = Counter[str](), dict[str, int]()

    def add(self, cause: str, line: int) -> None:
        self._counts[cause] += 1
        self._total[cause] += 1
        self._first_line.setdefault(cause, line)

    def report(self, kept: int, what: str) -> None:
        """Logs the counts. A file of nothing but unreadable records is an error instead."""
        for cause, line in self._first_line.items():
            if not kept and cause in PROBLEMS:
                raise UserError(f"{self._name}:{line}: {PROBLEMS[cause]}")
        if causes := [
            f"{count:,} {cause.replace('_', ' ')} (first at line {self._first_line[cause]})"
            for cause, count in self._counts.most_common()
        ]:
            _LOG.warning("%s: read %s %s; skipped %s", self._name, f"{kept:,}", what, ", ".join(causes))


def text_of(value: Any) -> str | None:
    """A cell or JSON value as text, or None if it is something else."""
    if isinstance(value, str):
        return value if is_sound(value) else None
    return "" if value is None else str(value) if type(value) in (int, float) else None


def second_texts(values: dict[str, Any], columns: Columns) -> list[str | None]:
    """The references or paraphrases of a record: each of their columns holds one, or a list."""
    held = (values[name] for name in columns.second)
    return [text_of(one) for value in held for one in (value if isinstance(value, list) else [value])]


def match_columns(
    name: str, wanted: Sequence[str], schema: Schema, records: Iterator[Record]
) -> Iterator[Record]:
    """Finds the columns of records that each have their own keys."""
    sample = list(itertools.islice(records, HEAD_LINES))
    keyed, content = [record for record in sample if record.values], Content()
    for key, value in (item for record in keyed for item in record.values.items()):
        content.setdefault(key, []).append(value if isinstance(value, str) else "")
    cached = functools.lru_cache(256)(lambda *keys: readings(keys, schema, wanted, content))
    if keyed and not any(len(cached(*record.values)) == 1 for record in keyed):
        raise unclear(f"{name}:{keyed[0].line}", list(keyed[0].values), schema, wanted)
    for values, _, line, problem in itertools.chain(sample, records):
        if len(found := cached(*values)) == 1:
            yield Record(values, found[0], line)
        else:
            yield Record(values, None, line, "missing_column" if values else problem)
