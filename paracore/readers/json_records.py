"""Records from JSON Lines, JSON arrays and COCO captions."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from paracore.readers.columns import ENTRIES, Schema, candidates
from paracore.readers.lines import MAX_JSON_CHARACTERS, BadLine, Source
from paracore.readers.records import FENCE, Record, match_columns
from paracore.readers.skips import Skips

_JSON_RECORD = re.compile(r'\s*\{\s*("[^"]*"\s*:|\}\s*$)')
_JSON_ARRAY = re.compile(r'\s*\[\s*\{\s*"[^"]*"\s*:')
_COCO = re.compile(r'\s*\{\s*"(info|images|annotations|licenses)"\s*:\s*[\[{]')
# NaN would come back in our output, where it is not JSON.
_JSON = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def json_form(source: Source) -> str | None:
    """`lines` for JSON Lines, `document` for one JSON value, or None for anything else."""
    if source.options.separator:
        return None
    lines = [line for line in source.head if line.strip() and not FENCE.fullmatch(line)]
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


def json_records(source: Source, schema: Schema, skips: Skips) -> Iterator[Record]:
    values = _json_lines(source, skips) if json_form(source) == "lines" else _json_document(source)
    if schema is ENTRIES and not source.options.columns:
        values = _with_mapping_spread(values)
    return match_columns(source.name, source.options.columns, schema, values)


def _json_lines(source: Source, skips: Skips) -> Iterator[Record]:
    for number, line in enumerate(source.lines(strict=False), 1):
        if isinstance(line, BadLine):
            yield Record({}, None, number, line.problem)
        elif not line.strip():
            yield Record({}, None, number)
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


def _with_mapping_spread(records: Iterator[Record]) -> Iterator[Record]:
    """A glossary may be one object that maps each phrase to its paraphrases."""
    start = list(itertools.islice((record for record in records if record.values or record.problem), 2))
    if len(start) != 1 or start[0].problem or candidates(list(start[0].values), ENTRIES):
        return itertools.chain(start, records)
    return (
        Record({"phrase": phrase, "paraphrase": paraphrase}, None, number)
        for number, (phrase, paraphrase) in enumerate(start[0].values.items(), 1)
    )
