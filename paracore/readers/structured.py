"""The choice between the two kinds of file that have columns."""

from collections.abc import Iterator

from paracore.readers.columns import Schema
from paracore.readers.json_records import json_form, json_records
from paracore.readers.lines import Source
from paracore.readers.records import Record
from paracore.readers.skips import Skips
from paracore.readers.tables import table_records


def read_records(source: Source, schema: Schema, skips: Skips) -> Iterator[Record]:
    return (json_records if json_form(source) else table_records)(source, schema, skips)
