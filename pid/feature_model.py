"""A classifier over features of a pair, and the folder that stores it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from paracore.errors import ArtifactError
from paracore.storage.artifacts import Artifact
from pid.classifiers import Classifier, Linear, Trees, sigmoid
from pid.embeddings.vectors import Embeddings
from pid.explanation import Contribution
from pid.features.featurizer import Featurizer, TextPair, ordered
from pid.features.relations import Relations
from pid.presets import FeaturePreset
from pid.tfkld.weights import UnitWeights, Weight, Weighting

if TYPE_CHECKING:
    from pid.features.mt import MtMetrics

FAMILY = "features"
_TABLE = "phrase_table"


@dataclass(frozen=True)
class FeatureModel:
    """`record` holds what training chose and measured."""

    preset: FeaturePreset
    featurizer: Featurizer
    weights: UnitWeights | None
    classifier: Classifier
    record: dict[str, Any]

    @property
    def embeddings(self) -> Embeddings | None:
        return self.featurizer.embeddings

    @property
    def screen(self) -> None:
        return None

    def features(self, pairs: Sequence[TextPair]) -> np.ndarray:
        pairs = [ordered(a, b) for a, b in pairs]
        units = [(self.featurizer.units(a), self.featurizer.units(b)) for a, b in pairs]
        return np.hstack([self.featurizer.fixed(pairs), self.featurizer.weighted(units, self.weights)])

    def probabilities(self, pairs: Sequence[TextPair]) -> np.ndarray:
        return sigmoid(self.classifier.scores(self.features(pairs)))

    def unit_weights(self, text: str) -> list[Weight]:
        return self.weights.explain(self.featurizer.units(text)) if self.weights else []

    def contributions(self, a: str, b: str) -> list[Contribution]:
        row = self.features([(a, b)])[0]
        columns = (
            self.featurizer.names(self.weights),
            row.tolist(),
            self.classifier.contributions(row).tolist(),
        )
        return list(map(Contribution, *columns))

    def write(self, folder: Path) -> dict[str, Any]:
        """Fills an artifact's folder, and gives what belongs in its manifest."""
        np.savez_compressed(folder / "classifier.npz", **vars(self.classifier))
        if embeddings := self.weights.embeddings if self.weights else self.embeddings:
            embeddings.write(folder)
        if self.weights:
            known = {unit: float(f"{weight:.6g}") for unit, weight in self.weights.known.items()}
            (folder / "weights.json").write_text(json.dumps(known, separators=(",", ":")), encoding="utf-8")
        if self.featurizer.relations:
            self.featurizer.relations.write(folder)
        metrics = self.featurizer.metrics
        if metrics and metrics.table is not None:
            from paracore.lexicon.arrays import save_arrays

            (folder / _TABLE).mkdir()
            save_arrays(folder / _TABLE, metrics.table.arrays)
        return {
            "family": FAMILY,
            "preset": asdict(self.preset),
            "features": self.featurizer.names(self.weights),
            "needs": ["WordNet"] * bool(metrics) + [f"spaCy {self.preset.parser}"] * bool(self.preset.parser),
            "training": self.record,
        }

    @classmethod
    def read(cls, artifact: Artifact) -> "FeatureModel":
        folder, saved = artifact.path, artifact.meta["preset"]
        tuples = {name: tuple(saved[name]) for name in ("groups", "k_choices")}
        preset = FeaturePreset(**saved | tuples | {"weighting": Weighting(**saved["weighting"])})
        embeddings = Embeddings.read(folder) if preset.needs_embeddings or preset.weighted else None
        featurizer = Featurizer(
            preset.groups,
            embeddings if preset.needs_embeddings else None,
            Relations.read(folder) if "extended" in preset.groups else None,
            _metrics(folder, preset) if "mt" in preset.groups else None,
        )
        weights = None
        if embeddings and preset.weighted:
            weights = UnitWeights(
                json.loads((folder / "weights.json").read_bytes()), embeddings, preset.weighting
            )
        if featurizer.names(weights) != artifact.meta["features"]:
            raise ArtifactError(f"{folder}: was trained on features that this release lacks; train it again")
        with np.load(folder / "classifier.npz") as arrays:
            classifier = (Trees if preset.classifier == "trees" else Linear)(**arrays)
        return cls(preset, featurizer, weights, classifier, artifact.meta["training"])


def _metrics(folder: Path, preset: FeaturePreset) -> "MtMetrics":
    from paracore.lexicon.arrays import map_arrays
    from paracore.lexicon.phrase_table import PhraseTable
    from paracore.lexicon.wordnet import WordNet
    from pid.features.mt import MtMetrics

    table = PhraseTable(map_arrays(folder / _TABLE)) if (folder / _TABLE).is_dir() else None
    return MtMetrics(WordNet.load(), table, preset.parser)
