"""Sentence vectors from a BERT (Reimers and Gurevych 2019): the mean of its last states, at unit length."""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
import tokenizers
from jaxtyping import Array, Bool, Float, Int
from tqdm import tqdm

from paracore.pretrained.hub import CONFIG, WEIGHTS, Trunk
from paracore.pretrained.precision import frozen_product, narrowed
from paracore.pure import Params

TOKENIZER = "tokenizer.json"
MINILM = Trunk(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    {
        CONFIG: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
)
_WIDTHS = (12, 16, 24, 40, 64, 128, 256)
_PIECES_ON_A_CPU, _PIECES_ON_AN_ACCELERATOR = 256, 8192
_FIRST_LAYER = "encoder.layer.0."


class SentenceEncoder:
    """A sentence's padded shape depends on that sentence alone, so its vector does not depend on the others.

    It reads the first 254 pieces of a text, as the model's makers do.
    """

    def __init__(self, trunk: Trunk = MINILM, dtype: str = "bfloat16") -> None:
        config, stored = trunk.config("bert"), trunk.weights()
        self._tokenizer = tokenizers.Tokenizer.from_file(str(trunk.file(TOKENIZER))).compile()
        self._first, self._last = self._tokenizer.encode("", padding=None).ids
        self._width = config["hidden_size"]
        layers = {
            name: np.stack([stored[f"encoder.layer.{n}.{name}"] for n in range(config["num_hidden_layers"])])
            for name in (key.removeprefix(_FIRST_LAYER) for key in stored if key.startswith(_FIRST_LAYER))
        }
        kernels = [name for name, array in layers.items() if array.ndim == 3]
        tables = {name: array for name, array in stored.items() if name.startswith("embeddings.")}
        self._weights = jax.device_put((tables, narrowed(layers, kernels, dtype)))
        self._run = functools.partial(_encode, config["num_attention_heads"], config["layer_norm_eps"])

    def __call__(self, texts: Sequence[str]) -> Float[np.ndarray, "batch hidden"]:
        rows = list(map(self._pieces, texts))
        buckets = np.searchsorted(_WIDTHS, list(map(len, rows)))
        pieces = _PIECES_ON_A_CPU if jax.default_backend() == "cpu" else _PIECES_ON_AN_ACCELERATOR
        vectors = np.empty((len(rows), self._width), np.float32)
        with tqdm(desc="encoding", total=len(rows), unit=" lines", disable=None, delay=2) as bar:
            for bucket, width in enumerate(_WIDTHS):
                group, count = np.flatnonzero(buckets == bucket), pieces // width
                for start in range(0, len(group), count):
                    numbers = group[start : start + count]
                    ids, mask = np.zeros((count, width), np.int32), np.zeros((count, width), bool)
                    for at, row in enumerate(rows[number] for number in numbers):
                        ids[at, : len(row)], mask[at, : len(row)] = row, True
                    vectors[numbers] = np.asarray(self._run(*self._weights, ids, mask))[: len(numbers)]
                    bar.update(len(numbers))
        return vectors

    def _pieces(self, text: str) -> list[int]:
        # The tokeniser takes no lone surrogate, and a "[SEP]" in a user's text must stay text.
        plain = text.encode(errors="replace").decode()
        ids = self._tokenizer.encode(
            plain, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids
        return [self._first, *ids[: _WIDTHS[-1] - 2], self._last]


@functools.partial(jax.jit, static_argnums=(0, 1))
def _encode(
    heads: int,
    epsilon: float,
    tables: Params,
    layers: Params,
    ids: Int[Array, "batch n"],
    mask: Bool[Array, "batch n"],
) -> Float[Array, "batch hidden"]:
    def norm(weights: Params, name: str, states: Array) -> Array:
        scale, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return jax.nn.standardize(states, epsilon=epsilon) * scale + bias

    def layer(states: Array, weights: Params) -> tuple[Array, None]:
        def linear(name: str, rows: Array) -> Array:
            return frozen_product(rows, weights[f"{name}.weight"]) + weights[f"{name}.bias"]

        queries, keys, values = (
            linear(f"attention.self.{part}", states).reshape(*ids.shape, heads, -1)
            for part in ("query", "key", "value")
        )
        mixed = jax.nn.dot_product_attention(queries, keys, values, mask=mask[:, None, None])
        mixed = linear("attention.output.dense", mixed.reshape(states.shape))
        states = norm(weights, "attention.output", states + mixed)
        widened = jax.nn.gelu(linear("intermediate.dense", states), approximate=False)
        return norm(weights, "output", states + linear("output.dense", widened)), None

    words, places, kinds = (
        tables[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    states = norm(tables, "embeddings", words[ids] + places[: ids.shape[1]] + kinds[0])
    states, _ = jax.lax.scan(layer, states.reshape(ids.size, -1), layers)
    total = (states.reshape(*ids.shape, -1) * mask[..., None]).sum(axis=1)
    return total / jnp.maximum(jnp.linalg.norm(total, axis=1, keepdims=True), 1e-12)
