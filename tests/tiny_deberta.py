"""A DeBERTa-v3 checkpoint of random weights in the hub's layout, and the network in plain NumPy."""

import json
import math

import numpy as np
import safetensors.numpy
from scipy.special import erf, softmax

WIDTH, HEADS, FEED, LAYERS, BUCKETS, FAR = 8, 2, 12, 2, 8, 12
SPECIALS = ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]


def write(folder, words):
    folder.mkdir(parents=True)
    vocabulary = {word: number for number, word in enumerate([*SPECIALS, *words])}
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}
    blank = dict.fromkeys(["truncation", "padding", "normalizer", "post_processor", "decoder"])
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"}}
    (folder / "tokenizer.json").write_text(json.dumps(blank | tokenizer | {"model": model}))
    square, norm = (WIDTH, WIDTH), (WIDTH,)
    shapes = {"classifier": (3, WIDTH), "pooler.dense": square}
    shapes |= {"deberta.embeddings.LayerNorm": norm, "deberta.encoder.LayerNorm": norm}
    for layer in (f"deberta.encoder.layer.{number}" for number in range(LAYERS)):
        shapes |= {f"{layer}.attention.self.{part}_proj": square for part in ("query", "key", "value")}
        shapes |= {f"{layer}.attention.output.dense": square, f"{layer}.attention.output.LayerNorm": norm}
        shapes |= {f"{layer}.intermediate.dense": (FEED, WIDTH), f"{layer}.output.dense": (WIDTH, FEED)}
        shapes[f"{layer}.output.LayerNorm"] = norm
    sized = {f"{name}.weight": shape for name, shape in shapes.items()}
    sized |= {f"{name}.bias": shape[:1] for name, shape in shapes.items()}
    sized["deberta.embeddings.word_embeddings.weight"] = (len(vocabulary), WIDTH)
    sized["deberta.encoder.rel_embeddings.weight"] = (2 * BUCKETS, WIDTH)
    rng = np.random.default_rng(0)
    weights = {
        name: rng.normal("Norm.weight" in name, 0.4, shape).astype("float32") for name, shape in sized.items()
    }
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    config = {
        "model_type": "deberta-v2",
        "id2label": {"0": "contradiction", "1": "entailment", "2": "neutral"},
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "intermediate_size": FEED,
        "num_hidden_layers": LAYERS,
        "position_buckets": BUCKETS,
        "max_position_embeddings": FAR,
        "layer_norm_eps": 1e-7,
        "share_att_key": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
        "hidden_act": "gelu",
        "type_vocab_size": 0,
    }
    (folder / "config.json").write_text(json.dumps(config))
    return weights


def offset_row(offset):
    exact, distance = BUCKETS // 2, abs(offset)
    if distance > exact:
        distance = exact + math.ceil(math.log(distance / exact) / math.log((FAR - 1) / exact) * (exact - 1))
    return min(max(BUCKETS + (distance if offset > 0 else -distance), 0), 2 * BUCKETS - 1)


def logits(w, tokens):
    def linear(name, values):
        return values @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(name, values):
        unit = (values - values.mean(-1, keepdims=True)) / np.sqrt(values.var(-1, keepdims=True) + 1e-7)
        return unit * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    def gelu(values):
        return values * (1 + erf(values / 2**0.5)) / 2

    def attend(q, k, v, offset_q, offset_k):
        scores = np.empty((len(q), len(q)))
        for i, j in np.ndindex(scores.shape):
            row = offset_row(i - j)
            scores[i, j] = q[i] @ k[j] + q[i] @ offset_k[row] + k[j] @ offset_q[row]
        return softmax(scores / (3 * q.shape[1]) ** 0.5, axis=1) @ v

    states = norm("deberta.embeddings", w["deberta.embeddings.word_embeddings.weight"][tokens])
    offsets = norm("deberta.encoder", w["deberta.encoder.rel_embeddings.weight"])
    for layer in (f"deberta.encoder.layer.{number}" for number in range(LAYERS)):
        reads = [("query", states), ("key", states), ("value", states), ("query", offsets), ("key", offsets)]
        heads = [np.split(linear(f"{layer}.attention.self.{part}_proj", of), HEADS, 1) for part, of in reads]
        mixed = linear(f"{layer}.attention.output.dense", np.hstack(list(map(attend, *heads))))
        states = norm(f"{layer}.attention.output", states + mixed)
        widened = gelu(linear(f"{layer}.intermediate.dense", states))
        states = norm(f"{layer}.output", states + linear(f"{layer}.output.dense", widened))
    return linear("classifier", gelu(linear("pooler.dense", states[0])))
