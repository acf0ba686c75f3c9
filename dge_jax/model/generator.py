"""A trained generator, and the two folders that hold one: a training workdir and an exported model."""

import dataclasses
import functools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np

from dge_jax.data.arrays import Batch, length_of, to_batch
from dge_jax.data.config import DataConfig
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.trunk_vocabulary import TrunkVocabulary
from dge_jax.data.usage import Usage
from dge_jax.model.config import ModelConfig
from dge_jax.model.network import Network
from dge_jax.model.pure import PureNetwork
from dge_jax.model.trunks.t5_weights import T5Sizes, frozen_weights
from paracore.errors import ArtifactError
from paracore.pretrained.adapters import merged
from paracore.pretrained.precision import narrowed
from paracore.pure import Params, load_params, save_params
from paracore.storage.artifacts import Artifact, open_artifact
from paracore.storage.buckets import local_copy
from paracore.storage.files import PathLike

KIND, SETUP_KIND, VERSION = "generator", "training setup", 2
SETUP, FLUENCY = "setup", "fluency.npz"
_BUNDLED = Path(__file__).parent.parent / "bundled"
ENGLISH = _BUNDLED / "english"


@dataclass(frozen=True)
class Generator:
    """`digest` identifies all that decides its output. `fluency` is a file, read when first needed."""

    config: ModelConfig
    preprocessor: Preprocessor
    params: Params
    digest: str = ""
    fluency: Path | None = None

    @functools.cached_property
    def pure(self) -> PureNetwork:
        return self._pure_for(self.config)

    @functools.cached_property
    def merged_pure(self) -> PureNetwork:
        """The network once its adapters have been merged into the trunk."""
        if not self.preprocessor.config.trunk:
            return self.pure
        return self._pure_for(dataclasses.replace(self.config, adapter_rank=0))

    def network(self) -> Network:
        """The Flax module, holding `params` and any frozen weights."""
        return self.pure.bind(jax.device_put(self.frozen() | self.params))

    def batch(self, pairs: Iterable[tuple[str, str]]) -> Batch:
        """Sources and targets as the arrays that the network is called on."""
        vocabulary, examples = (
            self.preprocessor.vocabulary,
            [self.preprocessor.example(*pair) for pair in pairs],
        )
        width = max(length_of(side, vocabulary) for each in examples for side in (each.source, each.target))
        return to_batch(examples, vocabulary, self.preprocessor.config, len(examples), (width, width))

    def retrieving(self, retrieval: str | None) -> "Generator":
        if retrieval is None:
            return self
        config = dataclasses.replace(self.preprocessor.config, retrieval=retrieval)
        preprocessor = dataclasses.replace(self.preprocessor, config=config)
        return dataclasses.replace(self, preprocessor=preprocessor, digest=f"{self.digest} {retrieval}")

    def frozen(self, trained: Params | None = None) -> Params:
        """The pretrained trunk's weights, which may have to be downloaded; with `trained`, all merged."""
        vocabulary = self.preprocessor.vocabulary
        if not isinstance(vocabulary, TrunkVocabulary):
            return trained or {}
        weights = frozen_weights(vocabulary.trunk, vocabulary.rows)
        products = [name for name in weights if name.endswith(".kernel") or name == "output"]
        dtype = self.config.dtype
        return narrowed(weights if trained is None else merged(weights, trained, dtype), products, dtype)

    def _pure_for(self, config: ModelConfig) -> PureNetwork:
        vocabulary = self.preprocessor.vocabulary
        sizes = {"sizes": T5Sizes.of(vocabulary.trunk)} if isinstance(vocabulary, TrunkVocabulary) else {}
        return PureNetwork(config, self.preprocessor.config, len(vocabulary), **sizes)

    def describe(self) -> dict[str, Any]:
        return {"model": self.config.stored(), "data": dataclasses.asdict(self.preprocessor.config)}

    def save_into(self, folder: Path, half: bool = False) -> None:
        self.preprocessor.save(folder)
        save_params(folder, self.params, half)


def model_folder(model: PathLike) -> Path:
    """A later name gives way to a folder, which a program may have called so before the name was taken."""
    is_bundled = model in ("default", "fast") or (model == "lite" and not Path(model).is_dir())
    return _BUNDLED / model if is_bundled else Path(model)


def load_generator(model: PathLike) -> Generator:
    """`model` is `default`, `lite`, `fast`, an exported folder or a workdir (its best checkpoint)."""
    folder = model_folder(local_copy(model))
    generator = _from_workdir(folder) if (folder / SETUP).is_dir() else _from_export(folder)
    preprocessor = generator.preprocessor
    if not preprocessor.config.trunk:
        return generator
    # A pretrained trunk writes far more words than its few pairs show the usual case of.
    if preprocessor.config.cased:
        usage = Usage.load(ENGLISH) | preprocessor.usage
    else:
        usage = preprocessor.usage | Usage.load(model_folder("fast"))
    return dataclasses.replace(generator, preprocessor=dataclasses.replace(preprocessor, usage=usage))


def open_setup(workdir: Path) -> Artifact:
    return open_artifact(workdir / SETUP, SETUP_KIND, VERSION)


def untrained(artifact: Artifact) -> Generator:
    preprocessor = Preprocessor.load(DataConfig(**artifact.meta["data"]), artifact.path)
    return Generator(ModelConfig(**artifact.meta["model"]), preprocessor, {}, artifact.digest)


def _from_export(folder: Path) -> Generator:
    return dataclasses.replace(
        untrained(open_artifact(folder, KIND, VERSION)),
        params=load_params(folder),
        fluency=folder / FLUENCY if (folder / FLUENCY).exists() else None,
    )


def _from_workdir(workdir: Path) -> Generator:
    from paracore.training import checkpoints  # Orbax is slow to import, and exported models do without it.

    generator = untrained(open_setup(workdir))
    if not (workdir / checkpoints.BEST).exists():
        raise ArtifactError(f"{workdir}: training has not yet reached its first score on dev")
    target = {name: np.zeros(leaf.shape, leaf.dtype) for name, leaf in generator.pure.shapes.items()}
    params, artifact = checkpoints.restore_checkpoint(workdir / checkpoints.BEST, target)
    return dataclasses.replace(generator, params=params, digest=f"{generator.digest} {artifact.meta['best']}")
