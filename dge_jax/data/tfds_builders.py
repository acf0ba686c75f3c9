"""TensorFlow Datasets builders for Quora, COCO captions and any other file of pairs.

They read local files: TFDS's own `coco_captions` downloads the images too. Importing this
module needs the `train` extra.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tensorflow_datasets as tfds

from dge_jax.data.datasets.prepare import PRESETS, Recipe, prepare
from dge_jax.data.datasets.splits import InputRow
from paracore.readers import ReadOptions
from paracore.storage.files import PathLike


class _LocalInfo(tfds.core.DatasetInfo):
    def initialize_from_bucket(self) -> None:
        """TFDS would ask Google's bucket about a data set that exists only here."""


class DgePairs(tfds.core.GeneratorBasedBuilder):
    """The splits of `prepare`, as examples of `source` and `references`."""

    VERSION = tfds.core.Version("1.0.0")
    PRESET = "clean"

    def __init__(
        self,
        inputs: Sequence[PathLike],
        recipe: Recipe | None = None,
        options: ReadOptions | None = None,
        id_files: Mapping[str, PathLike] | None = None,
        **kwargs: Any,
    ) -> None:
        self.prepared = prepare(inputs, recipe or PRESETS[self.PRESET], options, id_files)
        # TFDS reuses any folder of the same name, so the name must change with the content.
        digest = hashlib.sha256(json.dumps(self.prepared.splits).encode()).hexdigest()
        super().__init__(config=tfds.core.BuilderConfig(name=f"v{digest[:12]}"), **kwargs)

    def download_and_prepare(self, **kwargs: Any) -> None:
        local = tfds.download.DownloadConfig(try_download_gcs=False)
        super().download_and_prepare(**{"download_config": local, **kwargs})

    def _info(self) -> tfds.core.DatasetInfo:
        features = {
            "source": tfds.features.Text(),
            "references": tfds.features.Sequence(tfds.features.Text()),
        }
        return _LocalInfo(
            builder=self,
            description=type(self).__doc__,
            features=tfds.features.FeaturesDict(features),
            disable_shuffling=True,
        )

    def _split_generators(self, dl_manager: Any) -> dict[str, Iterator[tuple[int, dict[str, Any]]]]:
        # TFDS refuses an empty split.
        return {name: self._generate_examples(part) for name, part in self.prepared.splits.items() if part}

    def _generate_examples(self, examples: Sequence[InputRow]) -> Iterator[tuple[int, dict[str, Any]]]:
        for index, (source, references) in enumerate(examples):
            yield index, {"source": source, "references": list(references)}


class DgeQuora(DgePairs):
    """Duplicate questions from Quora Question Pairs, labelled by Quora (non-commercial terms)."""

    PRESET = "quora"


class DgeCoco(DgePairs):
    """Pairs of captions of one image, from the COCO Consortium's annotations (CC BY 4.0)."""

    PRESET = "coco"


BUILDERS = {builder.PRESET: builder for builder in (DgePairs, DgeQuora, DgeCoco)}
