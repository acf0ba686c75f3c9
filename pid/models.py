"""What the identifier asks of a model, and where models are stored."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from paracore.artifacts import Artifact, open_artifact
from paracore.errors import ArtifactError, UserError
from paracore.files import PathLike
from pid.embeddings import Embeddings
from pid.explanation import Contribution
from pid.feature_model import FAMILY, FeatureModel
from pid.tfkld import Weight

KIND = "paraphrase identifier"
VERSION = 1
BUNDLED = {"default": "default", "fast": "fast"}
# The family with a cross-encoder, and the subfolder that holds its feature model.
ENTAILMENT, FEATURES = "entailment", "features"


class Model(Protocol):
    """It is given only pairs of different, non-empty sentences within the limits."""

    @property
    def embeddings(self) -> Embeddings | None:
        """The word vectors with which mining finds candidates, if the model has any."""

    @property
    def screen(self) -> "Model | None":
        """A quicker model with which mining narrows the candidates, if this one is slow."""

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray: ...

    def unit_weights(self, text: str) -> list[Weight]: ...

    def contributions(self, a: str, b: str) -> list[Contribution]: ...


def open_model(model: PathLike) -> Artifact:
    """`model` is the name of a bundled model, or a folder."""
    is_bundled = isinstance(model, str) and model in BUNDLED
    folder = Path(__file__).with_name("bundled") / BUNDLED[str(model)] if is_bundled else model
    return open_artifact(folder, KIND, VERSION)


def load_embeddings(path: PathLike | None = None, limit: int | None = None) -> Embeddings:
    """The embeddings at `path`, or else those of the bundled `fast`."""
    return Embeddings.read(open_model("fast").path) if path is None else Embeddings.load(path, limit)


def load_model(model: PathLike, strict: bool = False) -> Model:
    artifact = open_model(model)
    family = artifact.meta.get("family")
    if family == ENTAILMENT:
        from pid.entailment.model import StackedModel  # Only this needs JAX.

        stacked = StackedModel.read(artifact)
        return stacked.strict() if strict else stacked
    if family != FAMILY:
        raise ArtifactError(
            f"{model}: this release reads no identifier of the family {family!r}; upgrade dge-jax"
        )
    if strict:
        raise UserError(f"{model}: has no cross-encoder, which --strict needs; use --model=default")
    return FeatureModel.read(artifact)
