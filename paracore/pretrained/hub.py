"""A trunk's files, from a local folder or the Hugging Face hub, checked against recorded checksums."""

import contextlib
import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from paracore.errors import ArtifactError, UserError
from paracore.storage.files import sha256

FOLDER_VARIABLE = "DGE_TRUNKS"
CONFIG, WEIGHTS = "config.json", "model.safetensors"
_RECORD = "trunk.json"


@dataclass(frozen=True)
class Trunk:
    """`name` is a hub name or a folder. Adapters fit only the files that they were trained on."""

    name: str
    revision: str | None
    checksums: Mapping[str, str]

    @classmethod
    def record(cls, name: str, tokenizer: str) -> "Trunk":
        """The trunk that `name` means today."""
        name = str(Path(name).resolve()) if Path(name).is_dir() else name
        paths = [_locate(name, None, file) for file in (CONFIG, tokenizer, WEIGHTS)]
        snapshot = paths[0].parent
        revision = snapshot.name if snapshot.parent.name == "snapshots" else None
        return cls(name, revision, {path.name: sha256(path) for path in paths})

    @classmethod
    def read(cls, folder: Path) -> "Trunk":
        return cls(**json.loads((folder / _RECORD).read_bytes()))

    def write(self, folder: Path) -> None:
        (folder / _RECORD).write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    def file(self, name: str) -> Path:
        path = _locate(self.name, self.revision, name)
        if sha256(path) != self.checksums[name]:
            raise ArtifactError(
                f"{path}: fails its checksum, so it is damaged or not this model's {self.name}; "
                "remove or replace it"
            )
        return path

    def config(self, model_type: str) -> dict[str, Any]:
        config = json.loads(self.file(CONFIG).read_bytes())
        if config.get("model_type") != model_type:
            raise UserError(f"{self.name}: is a {config.get('model_type')} model, not a {model_type} one")
        return dict(config)

    def weights(self) -> dict[str, np.ndarray]:
        import safetensors.numpy

        stored = safetensors.numpy.load_file(self.file(WEIGHTS))
        return {name: array.astype(np.float32, copy=False) for name, array in stored.items()}


def _locate(name: str, revision: str | None, file: str) -> Path:
    if given := os.environ.get(FOLDER_VARIABLE):
        return _first_holding([Path(given, Path(name).name), Path(given, name)], file)
    return _first_holding([Path(name)], file) if Path(name).is_absolute() else _fetch(name, revision, file)


def _first_holding(folders: Sequence[Path], file: str) -> Path:
    for folder in folders:
        if (folder / file).is_file():
            return folder / file
    raise UserError(f"{folders[0]}: holds no {file}; --trunks names a folder with a subfolder for each trunk")


def _fetch(name: str, revision: str | None, file: str) -> Path:
    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(name, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        with _only_errors_from("huggingface_hub"):
            return Path(huggingface_hub.hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The client's network errors share no narrower class.
        cause = error.strerror if isinstance(error, OSError) and error.errno else type(error).__name__
        raise UserError(
            f"cannot download {file} of {name} ({cause}); use --model=fast, which needs no download, "
            f"or --trunks=FOLDER (${FOLDER_VARIABLE}) with a copy in FOLDER/{Path(name).name}"
        ) from error


@contextlib.contextmanager
def _only_errors_from(name: str) -> Iterator[None]:
    """The hub's client warns of each retry, and of every download without an account."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
