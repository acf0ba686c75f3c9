"""What tables, JSON and TFDS all give: records whose columns are known."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from paracore.errors import UserError
from paracore.readers.columns import (
    Columns,
    Schema,
    candidates,
    chosen,
)
from paracore.readers.encodings import is_sound
from paracore.readers.lines import HEAD_LINES

FENCE = re.compile(r"\s*```\w*\s*")  # Around text that was pasted from Markdown.


class Record(NamedTuple):
    """A row or JSON value. Without `columns` it is blank, or has a `problem`."""

    values: dict[str, Any]
    columns: Columns | None
    line: int
    problem: str | None = None


def text_of(value: Any) -> str | None:
    """A cell or JSON value as text, or None if it is something else."""
    if isinstance(value, str):
        return value if is_sound(value) else None
    if value is None:
        return ""
    return str(value) if type(value) in (int, float) else None


def second_texts(values: dict[str, Any], columns: Columns) -> list[str | None]:
    """The references or paraphrases of a record: each of their columns holds one, or a list."""
    held = (values[name] for name in columns.second)
    return [text_of(one) for value in held for one in (value if isinstance(value, list) else [value])]


def match_columns(
    name: str, wanted: Sequence[str], schema: Schema, records: Iterator[Record]
) -> Iterator[Record]:
    """Finds the columns of records that each have their own keys."""

    @functools.lru_cache(maxsize=256)
    def cached(keys: tuple[str, ...]) -> list[Columns]:
        return readings(keys, schema, wanted)

    sample = list(itertools.islice(records, HEAD_LINES))
    keyed = [record for record in sample if record.values]
    if keyed and not any(len(cached(tuple(record.values))) == 1 for record in keyed):
        raise unclear(f"{name}:{keyed[0].line}", tuple(keyed[0].values), schema, wanted)
    for record in itertools.chain(sample, records):
        if not record.values:
            yield record
        elif len(found := cached(tuple(record.values))) == 1:
            yield Record(record.values, found[0], record.line)
        else:
            yield Record(record.values, None, record.line, "missing_column")


def readings(names: Sequence[str], schema: Schema, wanted: Sequence[str]) -> list[Columns]:
    if not wanted:
        return candidates(names, schema)
    columns = chosen(names, schema, wanted)
    return [columns] if columns else []


def unclear(place: str, names: Sequence[str], schema: Schema, wanted: Sequence[str]) -> UserError:
    cause = (
        f"no columns {','.join(wanted)}" if wanted else f"cannot tell which columns hold the {schema.what}"
    )
    shown = ", ".join(name[:30] for name in names[:12])
    return UserError(f"{place}: {cause}; choose from {shown} with --columns={schema.usage}")
