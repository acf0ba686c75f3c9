"""A T5 checkpoint of random weights in the hub's layout, and T5 itself in plain NumPy."""

import io
import json

import numpy as np
import safetensors.numpy
import sentencepiece
import toy
from scipy.special import softmax

WIDTH, HEADS, HEAD, FEED, LAYERS, BUCKETS, FAR = 8, 2, 3, 12, 2, 8, 12


def write(folder, gated=True, layers=LAYERS):
    folder.mkdir(parents=True)
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text for pair in toy.pairs() for text in pair),
        model_writer=model,
        vocab_size=90,
        hard_vocab_limit=False,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        minloglevel=2,
    )
    (folder / "spiece.model").write_bytes(model.getvalue())
    vocab = len(sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())) + 100
    shapes = {"shared": (vocab, WIDTH)} | ({"lm_head": (vocab, WIDTH)} if gated else {})
    for stack, parts in (("encoder", ["SelfAttention"]), ("decoder", ["SelfAttention", "EncDecAttention"])):
        shapes[f"{stack}.final_layer_norm"] = (WIDTH,)
        shapes[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"] = (BUCKETS, HEADS)
        for block in range(layers):
            for number, part in enumerate([*parts, "DenseReluDense"]):
                layer = f"{stack}.block.{block}.layer.{number}"
                inward, outward, inner = "qkv", "o", HEADS * HEAD
                if part == "DenseReluDense":
                    inward, outward, inner = ["wi_0", "wi_1"] if gated else ["wi"], "wo", FEED
                shapes |= {f"{layer}.{part}.{name}": (inner, WIDTH) for name in inward}
                shapes |= {f"{layer}.{part}.{outward}": (WIDTH, inner), f"{layer}.layer_norm": (WIDTH,)}
    rng = np.random.default_rng(0)
    weights = {
        f"{name}.weight": rng.normal(0, 0.6, shape).astype("float32") for name, shape in shapes.items()
    }
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    config = {
        "model_type": "t5",
        "d_model": WIDTH,
        "num_heads": HEADS,
        "d_kv": HEAD,
        "d_ff": FEED,
        "num_layers": layers,
        "relative_attention_num_buckets": BUCKETS,
        "relative_attention_max_distance": FAR,
        "layer_norm_epsilon": 1e-6,
        "feed_forward_proj": "gated-gelu" if gated else "relu",
        "tie_word_embeddings": not gated,
    }
    (folder / "config.json").write_text(json.dumps(config))
    return {name.removesuffix(".weight"): array for name, array in weights.items()}


def bucket(query, key, both_ways):
    count = BUCKETS // 2 if both_ways else BUCKETS
    distance, exact = abs(query - key), count // 2
    if distance >= exact:
        distance = min(
            count - 1, exact + int(np.log(distance / exact) / np.log(FAR / exact) * (count - exact))
        )
    return distance + (count if key > query else 0) if both_ways or key <= query else 0


def logits(w, source, previous):
    def norm(states, name):
        return states / np.sqrt((states**2).mean(-1, keepdims=True) + 1e-6) * w[name]

    def attend(name, states, memory, bias):
        q, k, v = (
            np.split(inputs @ w[f"{name}.{part}"].T, HEADS, axis=1)
            for part, inputs in zip("qkv", (states, memory, memory), strict=True)
        )
        return (
            np.hstack([softmax(q[h] @ k[h].T + bias[h], -1) @ v[h] for h in range(HEADS)]) @ w[f"{name}.o"].T
        )

    def feed(name, states):
        if f"{name}.wi" in w:
            return np.maximum(states @ w[f"{name}.wi"].T, 0) @ w[f"{name}.wo"].T
        gate = states @ w[f"{name}.wi_0"].T
        gate *= (1 + np.tanh(np.sqrt(2 / np.pi) * (gate + 0.044715 * gate**3))) / 2
        return gate * (states @ w[f"{name}.wi_1"].T) @ w[f"{name}.wo"].T

    def run(stack, tokens, memory=None):
        states, places = w["shared"][tokens], range(len(tokens))
        buckets = [[bucket(query, key, memory is None) for key in places] for query in places]
        bias = w[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"][buckets].transpose(2, 0, 1)
        if memory is not None:
            bias = np.where(np.tri(len(tokens)), bias, -np.inf)
        for block in range(LAYERS):
            layer = f"{stack}.block.{block}.layer"
            normed = norm(states, f"{layer}.0.layer_norm")
            states = states + attend(f"{layer}.0.SelfAttention", normed, normed, bias)
            if memory is not None:
                normed = norm(states, f"{layer}.1.layer_norm")
                states = states + attend(f"{layer}.1.EncDecAttention", normed, memory, [0] * HEADS)
            last = f"{layer}.{1 if memory is None else 2}"
            states = states + feed(f"{last}.DenseReluDense", norm(states, f"{last}.layer_norm"))
        return norm(states, f"{stack}.final_layer_norm")

    decoded = run("decoder", previous, run("encoder", source))
    return decoded @ (w["lm_head"] if "lm_head" in w else w["shared"] / WIDTH**0.5).T
