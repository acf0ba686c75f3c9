"""Which kind of training file a path holds."""

import contextlib
import json
import re

from dge_jax.jobs.augment.snips import SnipsFile, intents_of
from dge_jax.jobs.augment.tables import TableFile
from dge_jax.jobs.augment.utterances import TrainingFile
from dge_jax.jobs.augment.yaml_files import YamlFile
from paracore.errors import UserError
from paracore.readers.lines import MAX_TEXT_CHARACTERS, Source
from paracore.readers.options import ReadOptions
from paracore.storage.files import PathLike, suffix_of
from paracore.storage.writers import TABLES

_YAML = (".yml", ".yaml")
_RECORDS = (*TABLES, ".jsonl")
_YAML_KEY = re.compile(r"(?:nlu|utterances):\s*")


def open_training_file(
    path: PathLike, output: PathLike, options: ReadOptions | None = None, label: str | None = None
) -> TrainingFile:
    """Refuses an `output` whose extension names a format in which the file cannot be written."""

    def refuse(*suffixes: str) -> None:
        if suffix_of(output) in suffixes:
            raise UserError(f"{output}: {path} comes back in its own format; give the output its extension")

    source = Source(path, options)
    if source.suffix in _YAML or (
        source.suffix not in _RECORDS and any(map(_YAML_KEY.fullmatch, source.head))
    ):
        refuse(*_RECORDS, ".json")
        return YamlFile(source.name, source.whole(MAX_TEXT_CHARACTERS))
    refuse(*_YAML)
    if source.suffix == ".json":
        document = None
        with contextlib.suppress(json.JSONDecodeError, RecursionError):  # The table's reader names the fault.
            document = json.loads(source.whole(MAX_TEXT_CHARACTERS))
        if intents_of(document):
            refuse(*_RECORDS)
            return SnipsFile(document or {})
        source = Source(path, options)
    return TableFile(source, label)
