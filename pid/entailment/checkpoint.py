"""A DeBERTa-v3 checkpoint's sizes and weights, under this project's names."""

from dataclasses import dataclass

import numpy as np

from paracore.errors import UserError
from paracore.pretrained.adapters import with_gains
from paracore.pretrained.hub import Trunk
from paracore.pure import Params

_OF_A_LAYER = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "feed_norm": "output.LayerNorm",
}
_OF_THE_NETWORK = {
    "embedding_norm": "deberta.embeddings.LayerNorm",
    "offset_norm": "deberta.encoder.LayerNorm",
    "pool": "pooler.dense",
    "classify": "classifier",
}
_VERSION_3 = {
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "hidden_act": "gelu",
    "type_vocab_size": 0,
}


@dataclass(frozen=True)
class DebertaSizes:
    """`entailment` is that label's place among the `labels`."""

    width: int
    heads: int
    feed_width: int
    layers: int
    buckets: int
    max_distance: int
    epsilon: float
    labels: int
    entailment: int

    @property
    def lower_layers(self) -> int:
        """These get no adapters, so no gradient has to pass through them."""
        return self.layers // 2

    @classmethod
    def of(cls, trunk: Trunk) -> "DebertaSizes":
        config = trunk.config("deberta-v2")
        labels = {name.lower(): int(number) for number, name in config.get("id2label", {}).items()}
        if "entailment" not in labels or any(config.get(key) != value for key, value in _VERSION_3.items()):
            raise UserError(f"{trunk.name}: is no DeBERTa-v3 with the label 'entailment'")
        return cls(
            config["hidden_size"],
            config["num_attention_heads"],
            config["intermediate_size"],
            config["num_hidden_layers"],
            config["position_buckets"],
            config["max_position_embeddings"],
            config["layer_norm_eps"],
            len(labels),
            labels["entailment"],
        )


def frozen_weights(trunk: Trunk, sizes: DebertaSizes) -> tuple[np.ndarray, Params]:
    """The table of token vectors, and the frozen weights of a `Deberta`."""
    stored = trunk.weights()
    weights = {"offsets": stored["deberta.encoder.rel_embeddings.weight"]}
    halves = {"lower": range(sizes.lower_layers), "upper": range(sizes.lower_layers, sizes.layers)}
    for ours, theirs in (_OF_THE_NETWORK | _OF_A_LAYER).items():
        for part, their_part in (
            ("scale" if ours.endswith("norm") else "kernel", "weight"),
            ("bias", "bias"),
        ):
            if ours in _OF_THE_NETWORK:
                weights[f"{ours}.{part}"] = stored[f"{theirs}.{their_part}"]
                continue
            for half, layers in halves.items():
                arrays = [stored[f"deberta.encoder.layer.{n}.{theirs}.{their_part}"] for n in layers]
                weights[f"{half}.{ours}.{part}"] = np.stack(arrays)
    return stored["deberta.embeddings.word_embeddings.weight"], with_gains(weights)
