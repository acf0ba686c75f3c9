"""A trained generator, and the two folders that hold one: a training workdir and an exported model."""

import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from dge_jax.data.config import DataConfig
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.model.blueprint import Blueprint, Params
from dge_jax.model.config import ModelConfig
from paracore.artifacts import Artifact, open_artifact
from paracore.errors import ArtifactError
from paracore.files import PathLike

KIND, SETUP_KIND, VERSION = "generator", "training setup", 1
SETUP, FLUENCY = "setup", "fluency.npz"
_WEIGHTS = "weights.safetensors"
_BUNDLED = {"default": "fast", "fast": "fast"}


@dataclass(frozen=True)
class Generator:
    """`digest` identifies all that decides its output. `fluency` is a file, read when first needed."""

    config: ModelConfig
    preprocessor: Preprocessor
    params: Params
    digest: str = ""
    fluency: Path | None = None

    @functools.cached_property
    def blueprint(self) -> Blueprint:
        return Blueprint(self.config, self.preprocessor.config, len(self.preprocessor.vocabulary))

    def describe(self) -> dict[str, Any]:
        return {
            "model": dataclasses.asdict(self.config),
            "data": dataclasses.asdict(self.preprocessor.config),
        }

    def save_into(self, folder: Path, half: bool = False) -> None:
        self.preprocessor.save(folder)
        dtype = np.float16 if half else np.float32
        weights = {name: np.ascontiguousarray(array, dtype) for name, array in self.params.items()}
        (folder / _WEIGHTS).write_bytes(safetensors.numpy.save(weights))


def model_folder(model: PathLike) -> Path:
    return Path(__file__).parent.parent / "bundled" / _BUNDLED[model] if model in _BUNDLED else Path(model)


def load_generator(model: PathLike) -> Generator:
    """`model` is `default`, `fast`, an exported folder or a workdir (its best checkpoint)."""
    folder = model_folder(model)
    if (folder / SETUP).is_dir():
        return _from_workdir(folder)
    artifact = open_artifact(folder, KIND, VERSION)
    weights = safetensors.numpy.load((folder / _WEIGHTS).read_bytes())
    return dataclasses.replace(
        untrained(artifact),
        params={name: array.astype(np.float32) for name, array in weights.items()},
        fluency=folder / FLUENCY if (folder / FLUENCY).exists() else None,
    )


def open_setup(workdir: Path) -> Artifact:
    return open_artifact(workdir / SETUP, SETUP_KIND, VERSION)


def untrained(artifact: Artifact) -> Generator:
    preprocessor = Preprocessor.load(DataConfig(**artifact.meta["data"]), artifact.path)
    return Generator(ModelConfig(**artifact.meta["model"]), preprocessor, {}, artifact.digest)


def _from_workdir(workdir: Path) -> Generator:
    from paracore.training import checkpoints  # Orbax is slow to import, and exported models do without it.

    generator = untrained(open_setup(workdir))
    if not (workdir / checkpoints.BEST).exists():
        raise ArtifactError(f"{workdir}: training has not yet reached its first score on dev")
    target = {name: np.zeros(leaf.shape, leaf.dtype) for name, leaf in generator.blueprint.shapes.items()}
    params, artifact = checkpoints.restore_checkpoint(workdir / checkpoints.BEST, target)
    return dataclasses.replace(generator, params=params, digest=f"{generator.digest} {artifact.meta['best']}")
