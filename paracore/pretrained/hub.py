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
_SHARDS = "model.safetensors.index.json"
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
        snapshot = _locate(name, None, CONFIG).parent
        revision = snapshot.name if snapshot.parent.name == "snapshots" else None
        files = [CONFIG, tokenizer, *_weight_files(name, revision)]
        return cls(name, revision, {file: sha256(_locate(name, revision, file)) for file in files})

    @classmethod
    def read(cls, folder: Path) -> "Trunk":
        return cls(**json.loads((folder / _RECORD).read_bytes()))

    def write(self, folder: Path) -> None:
        (folder / _RECORD).write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    def file(self, name: str) -> Path:
        path = _locate(self.name, self.revision, name, self.checksums[name])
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
        import ml_dtypes  # noqa: F401  It gives NumPy the bfloat16 of many checkpoints.
        import safetensors.numpy

        return {
            name: array.astype(np.float32, copy=False)
            for file in self.checksums
            if file.endswith(".safetensors")
            for name, array in safetensors.numpy.load_file(self.file(file)).items()
        }


def _weight_files(name: str, revision: str | None) -> list[str]:
    try:
        return [_locate(name, revision, WEIGHTS).name]
    except UserError as error:
        try:
            index = json.loads(_locate(name, revision, _SHARDS).read_bytes())
        except UserError:
            raise error from None
    return sorted(set(index["weight_map"].values()))


def _locate(name: str, revision: str | None, file: str, checksum: str | None = None) -> Path:
    if given := os.environ.get(FOLDER_VARIABLE):
        return _first_holding([Path(given, Path(name).name), Path(given, name)], file)
    if Path(name).is_absolute():
        return _first_holding([Path(name)], file)
    return _cached(name, revision, file, checksum) or _download(name, revision, file)


def _first_holding(folders: Sequence[Path], file: str) -> Path:
    for folder in folders:
        if (folder / file).is_file():
            return folder / file
    advice = "--trunks names a folder with a subfolder for each trunk"
    if (folders[0] / CONFIG).is_file():  # transformers 5 saves no SentencePiece model.
        advice = "copy it from the model that this one was made from" if file.endswith(".model") else "add it"
    raise UserError(f"{folders[0]}: holds no {file}; {advice}")


def _cached(name: str, revision: str | None, file: str, checksum: str | None) -> Path | None:
    """The cache may hold the same file under another commit, or a commit with no branch that names it."""
    from huggingface_hub import constants, try_to_load_from_cache

    with contextlib.suppress(ValueError):  # A malformed name is explained by the download.
        if isinstance(exact := try_to_load_from_cache(name, file, revision=revision), str):
            return Path(exact)
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots")
    copies = [path for snapshot in snapshots.glob("*") if (path := snapshot / file).is_file()]
    if checksum:
        return next((path for path in copies if sha256(path) == checksum), None)
    return None if revision else max(copies, key=lambda path: path.lstat().st_mtime, default=None)


def _download(name: str, revision: str | None, file: str) -> Path:
    import huggingface_hub

    try:
        with _only_errors_from("huggingface_hub"):
            return Path(huggingface_hub.hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The client's network errors share no narrower class.
        raise UserError(
            f"cannot download {file} of {name}: {_cause(error)}. Or use --model=fast, which needs none, "
            f"or --trunks=FOLDER (${FOLDER_VARIABLE}) with a copy in FOLDER/{Path(name).name}"
        ) from error


def _cause(error: BaseException) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.LocalEntryNotFoundError):  # It stands for whatever kept the hub away.
        error = error.__cause__ or error
    if isinstance(error, errors.GatedRepoError):
        return "the model is gated; accept its terms on the hub, then run hf auth login"
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "it is not in the cache, and HF_HUB_OFFLINE is set"
    if isinstance(error, errors.HfHubHTTPError):
        status = error.response.status_code
        if status >= 500 or status == 429:
            return f"the hub is down or busy (HTTP {status}); try again later"
        return f"the hub has no such model, revision or file, or it is private (HTTP {status})"
    if type(error).__module__.startswith("httpx"):
        return f"there is no connection to the hub ({type(error).__name__}); check the network and any proxy"
    return getattr(error, "strerror", None) or str(error).partition("\n")[0][:200].rstrip(".")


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
