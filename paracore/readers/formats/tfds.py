"""Records from TensorFlow Datasets, which is imported only when one is asked for."""

import os
from collections.abc import Iterator
from typing import Any

from paracore.errors import UserError, import_extra, import_tensorflow
from paracore.readers.columns import label

TFDS_PREFIX = "tfds:"


def tfds_examples(address: str) -> Iterator[dict[str, Any]]:
    """The examples of `tfds:NAME:SPLIT` in their stored order. Nested fields are `outer/inner`."""
    # A name may end in `:1.0.0`, and a split in `[:10%]`.
    whole, bracket, part = address.removeprefix(TFDS_PREFIX).partition("[")
    name, _, split = whole.rpartition(":")
    if not name or not split:
        raise UserError(f"{address}: expected tfds:NAME:SPLIT, such as tfds:glue/qqp:train")
    import_tensorflow()
    tfds = import_extra("tensorflow_datasets", "train")
    data_dir = os.environ.get("TFDS_DATA_DIR")  # TFDS itself looks only once, on import.
    try:
        dataset, info = tfds.load(name, split=split + bracket + part, data_dir=data_dir, with_info=True)
    except Exception as error:  # TFDS has no common base for a bad name, split or download.
        raise UserError(f"{address}: {(str(error).strip() or repr(error)).splitlines()[0][:200]}") from error
    classes = {
        key: one.names for key, one in info.features.items() if isinstance(one, tfds.features.ClassLabel)
    }
    for example in tfds.as_numpy(dataset):
        values = dict(_flatten(example, ""))
        for key, names in classes.items():  # Class 0 is `entailment` in RTE, and -1 is a hidden label.
            truths = [label(one) for one in names]
            values[key] = None if values[key] < 0 else values[key] if None in truths else names[values[key]]
        if captions := values.get("captions/text"):  # coco_captions
            values |= {"source": captions[0], "references": captions[1:]}
        yield values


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
