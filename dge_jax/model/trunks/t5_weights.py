"""A T5 checkpoint's sizes and weights, under this project's names."""

import re
from dataclasses import dataclass

import numpy as np

from paracore.errors import UserError
from paracore.pretrained.adapters import with_gains
from paracore.pretrained.hub import Trunk
from paracore.pure import Params

_EMBEDDINGS = [
    f"{name}.weight" for name in ("shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head")
]
_RENAMED = [
    (r"^(\w+)\.block\.0\..*SelfAttention\.relative_attention_bias\.weight", r"\1.position_bias"),
    (r"^(\w+)\.final_layer_norm\.weight", r"\1.norm"),
    (r"^decoder(\.block\.\d+)\.layer\.1\.", r"decoder\1.cross."),
    (r"\.layer\.0\.", ".attention."),
    (r"\.layer\.\d\.", ".feed."),
    (r"layer_norm\.weight", "norm"),
    (r"(?:SelfAttention|EncDecAttention|DenseReluDense)\.(\w+)\.weight", r"\1.kernel"),
]


@dataclass(frozen=True)
class T5Sizes:
    """`gated` tells T5 1.1 and Flan-T5 from the first T5."""

    width: int
    heads: int
    head_width: int
    feed_width: int
    encoder_layers: int
    decoder_layers: int
    buckets: int
    max_distance: int
    epsilon: float
    gated: bool

    @classmethod
    def of(cls, trunk: Trunk) -> "T5Sizes":
        config = trunk.config("t5")
        activation = config.get("feed_forward_proj", "relu")
        if activation not in ("relu", "gated-gelu"):
            raise UserError(f"{trunk.name}: its feed-forward layers are {activation}, not relu or gated-gelu")
        return cls(
            config["d_model"],
            config["num_heads"],
            config["d_kv"],
            config["d_ff"],
            config["num_layers"],
            config.get("num_decoder_layers") or config["num_layers"],
            config["relative_attention_num_buckets"],
            config.get("relative_attention_max_distance", 128),
            config["layer_norm_epsilon"],
            activation == "gated-gelu",
        )


def frozen_weights(trunk: Trunk, rows: np.ndarray) -> Params:
    """The frozen weights of a `T5Network` whose token i is the checkpoint's token `rows[i]`."""
    stored = trunk.weights()
    # Of tied weights, a checkpoint keeps any one.
    embedding = next(stored[name] for name in _EMBEDDINGS if name in stored)
    # transformers 5 calls every T5 tied, and says apart whether its outputs are scaled.
    config = trunk.config("t5")
    scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    output = stored.get("lm_head.weight", embedding)[rows]
    scale = np.linalg.norm(embedding) / embedding.size**0.5
    weights = {
        "embedding": embedding[rows],
        "embedding_scale": np.float32(scale),
        "output": output * embedding.shape[1] ** -0.5 if scaled else output,
    }
    for name, array in stored.items():
        if ".block." in name or "final_layer_norm" in name:
            for pattern, replacement in _RENAMED:
                name = re.sub(pattern, replacement, name)
            weights[name] = array
    return with_gains(weights)
