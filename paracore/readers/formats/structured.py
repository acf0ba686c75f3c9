"""Records from any file that has columns. JSON Lines, JSON arrays and COCO captions are read here."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from paracore.readers.columns import ENTRIES, HEADINGS, Schema, plain, readings
from paracore.readers.formats.binary import parquet_records
from paracore.readers.formats.tables import table_records
from paracore.readers.lines import BadLine, Source
from paracore.readers.records import FENCE, Record, Skips, match_columns

# COCO's training captions are one JSON value of 92 million characters.
MAX_JSON_CHARACTERS = 250_000_000
_LINES = (".jsonl", ".ndjson")
_JSON_RECORD = re.compile(r'\s*\{\s*("[^"]*"\s*:|\}\s*$)')
_ARRAY_OR_COCO = re.compile(
    r'\s*(\[\s*\{\s*"[^"]*"\s*:|\{\s*"(info|images|annotations|licenses)"\s*:\s*[\[{])'
)
# NaN would come back in our output, where it is not JSON.
_JSON = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def read_records(source: Source, schema: Schema, skips: Skips) -> Iterator[Record]:
    if source.form == "parquet":
        records = parquet_records(source)
    elif form := json_form(source):
        records = _json_lines(source, skips) if form == "lines" else _json_document(source, schema)
        if schema.what == ENTRIES.what and not source.options.columns:
            records = _with_mapping_spread(source, records)
    else:
        return table_records(source, schema, skips)
    return match_columns(source.name, source.options.columns, schema, records)


def json_form(source: Source) -> str | None:
    """`lines` for JSON Lines, `document` for one JSON value, or None for anything else."""
    if source.options.separator or source.form != "text":
        return None
    lines = [line for line in source.head if line.strip() and not FENCE.fullmatch(line)]
    several = (
        len(lines) > 1 and lines[0].rstrip(", ").endswith(("}", "]")) and lines[1].startswith(("{", "["))
    )
    several = several and not (lines[0].startswith("[") and lines[0].rstrip().endswith(","))
    if not several and (_ARRAY_OR_COCO.match("\n".join(lines)) or source.suffix == ".json"):
        return "document"
    records = [bool(_JSON_RECORD.match(line)) for line in lines]
    most = bool(records) and 2 * sum(records) >= len(records) + (not records[0])
    return "lines" if most or source.suffix in (".json", *_LINES) else None


def _json_lines(source: Source, skips: Skips) -> Iterator[Record]:
    for number, line in enumerate(source.lines(strict=False), 1):
        if not line.strip():
            yield Record({}, None, number, line.problem if isinstance(line, BadLine) else None)
        elif FENCE.fullmatch(line) or line.startswith(("#", "//")):
            skips.add("comment", number)
        else:
            try:
                yield _json_record(_JSON.decode(line.rstrip(", \t")), number)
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


def _json_document(source: Source, schema: Schema) -> Iterator[Record]:
    """The items of an array, or the images of a COCO file. `line` counts them from 1."""
    try:
        value = _JSON.decode(source.whole(MAX_JSON_CHARACTERS).strip(", \t\r\n") or "[]")
    except json.JSONDecodeError as error:
        raise source.error(error.lineno, f"not valid JSON ({error.msg}, column {error.colno})") from error
    except RecursionError as error:
        raise source.error(1, "the JSON is nested too deeply") from error
    if isinstance(value, dict) and "annotations" in value:
        captions: dict[Any, list[str]] = {}
        try:
            for annotation in value["annotations"]:
                captions.setdefault(annotation["image_id"], []).append(annotation["caption"])
        except (KeyError, TypeError) as error:
            raise source.error(
                1, "a COCO annotation lacks image_id or caption; use a captions_*.json"
            ) from error
        value = [{"source": a, "references": rest, "image_id": key} for key, (a, *rest) in captions.items()]
    elif isinstance(value, dict) and schema.width == 1 and not source.options.columns:
        texts = [key for key, held in value.items() if re.search(r"[^\W\d]{2}", f"{held}") and key != "id"]
        if len(texts) > 1:
            cause = f"is one object with text under {', '.join(texts[:12])}"
            raise source.error(1, f"{cause}; choose one with --columns, or list them in an array")
    return (_json_record(item, n) for n, item in enumerate(value if isinstance(value, list) else [value], 1))


def _with_mapping_spread(source: Source, records: Iterator[Record]) -> Iterator[Record]:
    """A glossary may be one object that maps each phrase to its paraphrases."""
    start = list(itertools.islice((record for record in records if record.values or record.problem), 2))
    if len(start) != 1 or start[0].problem:
        return itertools.chain(start, records)
    values = start[0].values
    if source.options.header is not False and (found := readings(list(values), ENTRIES, (), {})):
        named, others = bool(HEADINGS & set(map(plain, values))), bool(found[0].rest(values))
        if source.suffix in _LINES or (named and not others):
            return iter(start)
        if named == others:
            raise source.error(
                1, "its keys may be columns or phrases; give --columns, or --no-header for phrases"
            )
    return (Record({"phrase": a, "paraphrase": b}, None, n) for n, (a, b) in enumerate(values.items(), 1))
