"""Tables and JSON as one stream of records whose columns are known."""

import functools
import itertools
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from paracore.errors import UserError
from paracore.readers.cells import Row, split_rows
from paracore.readers.columns import Columns, Schema, by_content, candidates, chosen
from paracore.readers.layouts import Layout, find_header, guess_layout
from paracore.readers.lines import HEAD_LINES, MAX_JSON_CHARACTERS, PROBLEMS, BadLine, Source
from paracore.readers.skips import Skips

_LOG = logging.getLogger(__name__)
_SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 2_000_000
_JSON_RECORD = re.compile(r'\s*\{\s*("[^"]*"\s*:|\}\s*$)')
_JSON_ARRAY = re.compile(r'\s*\[\s*\{\s*"[^"]*"\s*:')
_COCO = re.compile(r'\s*\{\s*"(info|images|annotations|licenses)"\s*:\s*[\[{]')
# NaN would come back in our output, where it is not JSON.
_JSON = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


class Record(NamedTuple):
    """A row or JSON value. Without `columns` it is blank, or has a `problem`."""

    values: dict[str, Any]
    columns: Columns | None
    line: int
    problem: str | None = None


def json_form(source: Source) -> str | None:
    """`lines` for JSON Lines, `document` for one JSON value, or None for anything else."""
    if source.options.separator:
        return None
    lines = [line for line in source.head if line.strip()]
    start = "\n".join(lines)
    several = len(lines) > 1 and lines[0].rstrip().endswith(("}", "]")) and lines[1].startswith(("{", "["))
    if not several and (_JSON_ARRAY.match(start) or _COCO.match(start)):
        return "document"
    if source.suffix in (".jsonl", ".ndjson"):
        return "lines"
    if source.suffix == ".json":
        return "lines" if several or (lines and _JSON_RECORD.match(lines[0])) else "document"
    records = [bool(_JSON_RECORD.match(line)) for line in lines]
    return "lines" if records and 2 * sum(records) >= len(records) + (not records[0]) else None


def read_records(source: Source, schema: Schema, skips: Skips) -> Iterator[Record]:
    form = json_form(source)
    if form is None:
        return _table_records(source, schema, skips)
    values = _json_lines(source) if form == "lines" else _json_document(source)
    return match_columns(source.name, source.options.columns, schema, values)


def text_of(value: Any) -> str | None:
    """A cell or JSON value as text, or None if it is something else."""
    if isinstance(value, str):
        return value if value.isascii() or not re.search(r"[\ud800-\udfff]", value) else None
    if value is None:
        return ""
    return str(value) if type(value) in (int, float) else None


def second_texts(values: dict[str, Any], columns: Columns) -> list[str | None]:
    """The references or paraphrases of a record: each of their columns holds one, or a list."""
    held = (values[name] for name in columns.second)
    return [text_of(one) for value in held for one in (value if isinstance(value, list) else [value])]


def _json_lines(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.lines(strict=False), 1):
        if isinstance(line, BadLine):
            yield Record({}, None, number, line.problem)
        elif not line.strip():
            yield Record({}, None, number)
        else:
            try:
                yield _json_record(_JSON.decode(line), number)
            except (ValueError, RecursionError):
                yield Record({}, None, number, "bad_json")


def _json_record(value: Any, number: int) -> Record:
    if isinstance(value, str):
        value = {"text": value}
    elif isinstance(value, list) and len(value) in (2, 3):
        value = dict(zip(("a", "b", "label"), value, strict=False))
    if isinstance(value, dict):
        return Record(value, None, number, None if value else "missing_column")
    return Record({}, None, number, "bad_json")


def _json_document(source: Source) -> Iterator[Record]:
    """The items of an array, or the images of a COCO file. `line` counts them from 1."""
    try:
        value = _JSON.decode(source.whole(MAX_JSON_CHARACTERS).strip() or "[]")
    except json.JSONDecodeError as error:
        raise source.error(error.lineno, f"not valid JSON ({error.msg}, column {error.colno})") from error
    except RecursionError as error:
        raise source.error(1, "the JSON is nested too deeply") from error
    if isinstance(value, dict):
        value = _coco_images(source, value["annotations"]) if "annotations" in value else [value]
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        yield _json_record(item, number)


def _coco_images(source: Source, annotations: Any) -> list[dict[str, Any]]:
    captions: dict[Any, list[str]] = {}
    try:
        for annotation in annotations:
            captions.setdefault(annotation["image_id"], []).append(annotation["caption"])
    except (KeyError, TypeError) as error:
        raise source.error(1, "a COCO annotation lacks image_id or caption; use a captions_*.json") from error
    return [
        {"source": first, "references": rest, "image_id": id_} for id_, (first, *rest) in captions.items()
    ]


def match_columns(
    name: str, wanted: Sequence[str], schema: Schema, records: Iterator[Record]
) -> Iterator[Record]:
    """Finds the columns of records that each have their own keys."""

    @functools.lru_cache(maxsize=256)
    def readings(keys: tuple[str, ...]) -> list[Columns]:
        return _readings(keys, schema, wanted)

    sample = list(itertools.islice(records, HEAD_LINES))
    keyed = [record for record in sample if record.values]
    if keyed and not any(len(readings(tuple(record.values))) == 1 for record in keyed):
        raise _unclear(f"{name}:{keyed[0].line}", tuple(keyed[0].values), schema, wanted)
    for record in itertools.chain(sample, records):
        if not record.values:
            yield record
        elif len(found := readings(tuple(record.values))) == 1:
            yield Record(record.values, found[0], record.line)
        else:
            yield Record(record.values, None, record.line, "missing_column")


def _readings(names: Sequence[str], schema: Schema, wanted: Sequence[str]) -> list[Columns]:
    if not wanted:
        return candidates(names, schema)
    columns = chosen(names, schema, wanted)
    return [columns] if columns else []


def _unclear(place: str, names: Sequence[str], schema: Schema, wanted: Sequence[str]) -> UserError:
    cause = (
        f"no columns {','.join(wanted)}" if wanted else f"cannot tell which columns hold the {schema.what}"
    )
    shown = ", ".join(name[:30] for name in names[:12])
    return UserError(f"{place}: {cause}; choose from {shown} with --columns={schema.usage}")


def _take_sample(lines: Iterable[str]) -> list[str]:
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) == _SAMPLE_LINES or size > _SAMPLE_CHARACTERS:
            break
    return sample


def _table_records(source: Source, schema: Schema, skips: Skips) -> Iterator[Record]:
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
    for cells, number, problem in itertools.chain(first_rows, rows):
        if problem or any(cells[layout.width :]):
            yield Record({}, None, number, problem or "bad_row")
        elif layout.width > 1 and (not any(cells) or cells == header):
            skips.add("repeated_header" if any(cells) else "blank", number)
        else:
            cells += [""] * (layout.width - len(cells))
            values = dict(zip(names, cells, strict=False))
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
    found = _readings(names, schema, wanted)
    if len(found) == 1:
        return found[0]
    content = {name: [row.cells[at] for row in rows if at < len(row.cells)] for at, name in enumerate(names)}
    columns = None if found or wanted else by_content(content, schema)
    if columns is None:
        raise _unclear(f"{source.name}:{layout.start}", names, schema, wanted)
    if layout.header:
        used = ",".join(filter(None, (columns.first, *columns.second, columns.extra)))
        _LOG.info(
            "%s:%d: taken for a header, with --columns=%s (see --no-header)", source.name, layout.start, used
        )
    return columns
