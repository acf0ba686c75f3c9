"""Training examples in a table, in JSON records or in plain lines."""

import ast
import contextlib
import json
import logging
import re
from collections.abc import Callable, Sequence
from typing import IO, Any

from dge_jax.jobs.augment.utterances import RASA_MARKS, Offsets, Utterance
from paracore.errors import UserError
from paracore.readers.columns import called, plain
from paracore.readers.lines import Source
from paracore.readers.options import NONE
from paracore.readers.round_trip import Table, TextRow
from paracore.storage.files import PathLike

_LOG = logging.getLogger(__name__)
_LABELS = "label intent intentname labeltext labelname labels intents category class tag topic"
_WORD_TAGS = re.compile(r"(?=.*\bB-)(?:(?:O|[BIES]-\S+)(?: |\Z))+")
_Rewrite = Callable[[Utterance], dict[str, Any]]


class TableFile:
    """A new row is a copy of its source's, with another text and the offsets that go with it."""

    def __init__(self, source: Source, label: str | None) -> None:
        self._table = Table.read(source)
        if not self._table.rows:
            raise UserError(f"{source.name}: holds no examples")
        column = _label_column(source.name, self._table.rows, label)
        parsed = [_parse(source, row, column) for row in self._table.rows]
        self.utterances = [utterance for utterance, _ in parsed]
        self._rewrites = [rewrite for _, rewrite in parsed]

    def write(self, stream: IO[bytes], path: PathLike, added: Sequence[Sequence[Utterance]]) -> None:
        records = (
            record
            for row, rewrite, new in zip(self._table.rows, self._rewrites, added, strict=True)
            for record in (row.values, *(row.values | rewrite(one) for one in new))
        )
        self._table.write(stream, path, records)


def _label_column(name: str, rows: Sequence[TextRow], given: str | None) -> str | None:
    names = list(dict.fromkeys(column for row in rows for column in row.values if column != row.column))
    if given == NONE:
        return None
    if given:
        if found := ([given] if given in names else called(names, plain(given))):
            return found[0]
        raise UserError(
            f"{name}: has no column {given!r} for --label; choose from {', '.join([*names, NONE])}"
        )
    if found := called(names, _LABELS):
        return found[0]
    if len(names) == 1 and len({str(row.values.get(names[0])) for row in rows}) < len(rows):
        return names[0]
    if names:
        _LOG.warning("%s: no column is known to hold the label, so none is guarded; see --label", name)
    return None


def _parse(source: Source, row: TextRow, label_column: str | None) -> tuple[Utterance, _Rewrite]:
    held = row.values.get(label_column) if label_column else None
    label = None if held in (None, "") else str(held)
    columns = {}
    for name, cell in row.values.items():
        items = _items(cell)
        if name != row.column and _WORD_TAGS.fullmatch(" ".join(map(str, items or [cell]))):
            raise source.error(
                row.line, f"{name!r} holds a tag for each word; give entities as start and end"
            )
        if items and all(map(_keys, items)):
            columns[name] = items
    if not columns:
        utterance, marked = RASA_MARKS.parse(row.text, label)
        return utterance, lambda new: {row.column: marked(new)}
    entities = [
        (item[start], item[end])
        for items in columns.values()
        for item in items
        for start, end in [_keys(item)]
    ]
    for start, end in entities:
        if not 0 <= start < end <= len(row.text):
            raise source.error(row.line, f"the entity from {start} to {end} does not lie within the text")

    def rewrite(new: Utterance) -> dict[str, Any]:
        places, values = iter(new.entities), dict[str, Any]({row.column: new.text})
        for name, items in columns.items():
            moved = [_moved(item, next(places)) for item in items]
            moved.sort(key=lambda item: item[_keys(item)[0]])
            values[name] = (
                json.dumps(moved, ensure_ascii=False) if isinstance(row.values[name], str) else moved
            )
        return values

    return Utterance(row.text, label, tuple(entities)), rewrite


def _items(cell: Any) -> list[Any]:
    """A list, also where a table's cell holds it as JSON or as Python prints it."""
    if isinstance(cell, str) and cell.startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return _items(parse(cell))
    return (
        [list(item) if isinstance(item, tuple) else item for item in cell] if isinstance(cell, list) else []
    )


def _keys(item: Any) -> tuple[Any, ...]:
    """Where an entity holds its start and end, or nothing if `item` is no entity."""
    if isinstance(item, list):
        return (0, 1) if list(map(type, item)) == [int, int, str] else ()
    for keys in (("start", "end"), ("start_offset", "end_offset")) if isinstance(item, dict) else ():
        if all(type(item.get(key)) is int for key in keys):
            return keys
    return ()


def _moved(item: Any, place: Offsets) -> Any:
    moved, (start, end) = item.copy(), _keys(item)
    moved[start], moved[end] = place
    return moved
