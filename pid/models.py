"""What the identifier asks of a model, and how one is loaded."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from paracore.errors import ArtifactError, UserError
from paracore.storage.files import PathLike
from pid.explanation import Contribution
from pid.feature_model import FAMILY, FeatureModel
from pid.stored import ENTAILMENT, VERIFIER, open_model
from pid.tfkld.weights import Weight


class Model(Protocol):
    """It is given only pairs of different, non-empty sentences within the limits."""

    @property
    def screen(self) -> "Model | None":
        """A quicker model with which mining narrows the candidates, if this one is slow."""

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray: ...

    def unit_weights(self, text: str) -> list[Weight]: ...

    def contributions(self, a: str, b: str) -> list[Contribution]: ...


def load_model(model: PathLike, strict: bool = False) -> Model:
    artifact = open_model(model)
    family = artifact.meta.get("family")
    if family == ENTAILMENT:
        from pid.entailment.model import StackedModel  # Only these need JAX.

        stacked = StackedModel.read(artifact)
        return stacked.strict() if strict else stacked
    if family == VERIFIER:
        from pid.entailment.verifier import Verifier

        return Verifier.read(artifact)  # It is strict by training.
    if family != FAMILY:
        raise ArtifactError(
            f"{model}: this release reads no identifier of the family {family!r}; upgrade dge-jax"
        )
    if strict:
        raise UserError(f"{model}: has no cross-encoder, which --strict needs; use --model=default")
    return FeatureModel.read(artifact)
