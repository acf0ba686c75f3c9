"""Records from TensorFlow Datasets, which is imported only when one is asked for."""

import os
from collections.abc import Iterator
from typing import Any

from paracore.errors import UserError, import_extra
from paracore.readers.columns import PAIRS
from paracore.readers.options import ReadOptions
from paracore.readers.records import Record, match_columns

TFDS_PREFIX = "tfds:"


def tfds_records(address: str, options: ReadOptions) -> Iterator[Record]:
    """The examples of `tfds:NAME:SPLIT` in their stored order. Nested fields are `outer/inner`."""
    records = (Record(values, None, number) for number, values in enumerate(tfds_examples(address), 1))
    for record in match_columns(address, options.columns, PAIRS, records):
        label = record.columns and record.columns.extra
        if label and record.values[label] == -1:  # How TFDS marks a test example's hidden label.
            record.values[label] = None
        yield record


def tfds_examples(address: str) -> Iterator[dict[str, Any]]:
    # A name may end in `:1.0.0`, and a split in `[:10%]`.
    whole, bracket, part = address.removeprefix(TFDS_PREFIX).partition("[")
    name, _, split = whole.rpartition(":")
    if not name or not split:
        raise UserError(f"{address}: expected tfds:NAME:SPLIT, such as tfds:glue/qqp:train")
    import_extra("tensorflow", "train")
    tfds = import_extra("tensorflow_datasets", "train")
    data_dir = os.environ.get("TFDS_DATA_DIR")  # TFDS itself looks only once, on import.
    try:
        dataset = tfds.load(name, split=split + bracket + part, data_dir=data_dir, shuffle_files=False)
    except Exception as error:  # TFDS has no common base for a bad name, split or download.
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise UserError(f"{address}: {cause[:200]}") from error
    for example in tfds.as_numpy(dataset):
        yield dict(_flatten(example, ""))


def _flatten(example: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in example.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}/")
        elif getattr(value, "ndim", 0) < 2:  # Images are of no use here.
            yield prefix + key, _decoded(value.tolist() if hasattr(value, "tolist") else value)


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    return value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value
