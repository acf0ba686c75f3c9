"""The network against the paper's equations, written out in NumPy for one sentence at a time."""

import dataclasses
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import toy
from scipy.special import expit, log_softmax, softmax
from scipy.stats import norm

from dge_jax.data.arrays import to_batch
from dge_jax.data.config import DataConfig
from dge_jax.data.examples import Example, PhrasePair, Tag
from dge_jax.data.vocabulary import BOS, EOS
from dge_jax.model.config import ModelConfig
from dge_jax.model.dropout import Dropout
from paracore.pretrained import precision

VOCABULARY = toy.letters_vocabulary()
SIZES = {"embedding_size": 5, "hidden_size": 6, "attention_size": 4}
ENTRIES = {"entries": 3, "entry_tokens": 6}
NETWORKS = {
    "paper": (ModelConfig(**SIZES, layers=2, narrow_output=False), DataConfig(**ENTRIES)),
    "small": (ModelConfig(**SIZES), DataConfig(**ENTRIES)),
    "residual": (ModelConfig(**SIZES, layers=2, residual=True, wide_readout=False), DataConfig(entries=0)),
    "editor": (ModelConfig(**SIZES), DataConfig(**ENTRIES, steering=True)),
    "vae-svg": (ModelConfig(**SIZES, latent_size=3, kl_steps=8, dropout=0), DataConfig(entries=0)),
    "vae-svg-eq": (
        ModelConfig(**SIZES, latent_size=3, kl_steps=8, shared_encoder=True),
        DataConfig(entries=0),
    ),
}
EXAMPLES = [
    Example(
        tuple("abcad"),
        (PhrasePair(("b", "c"), ("k",), 1, True), PhrasePair(("j",), ("l", "a"))),
        Tag.LIGHT,
        tuple("akadl"),
    ),
    Example(tuple("ef"), (), Tag.HEAVY, tuple("feg")),  # No dictionary hit.
]


def batch_of(data, rows=2, width=7):
    return to_batch(EXAMPLES, VOCABULARY, data, rows, (width, width))


def run_lstm(p, name, inputs, hidden):
    cell, outputs = np.zeros_like(hidden), []
    for x in inputs:
        gates = x @ p[f"{name}.drive.kernel"] + p[f"{name}.drive.bias"] + hidden @ p[f"{name}.recurrent"]
        let_in, keep, candidate, let_out = np.split(gates, 4)
        cell = expit(keep) * cell + expit(let_in) * np.tanh(candidate)
        hidden = expit(let_out) * np.tanh(cell)
        outputs.append(hidden)
    return np.array(outputs)


def head(p, name, hidden, phrases):
    if not phrases:
        return np.zeros(p["embedding"].shape[1])
    vectors = np.array([p["embedding"][VOCABULARY.encode(phrase)].sum(axis=0) for phrase in phrases])  # 2, 3
    joined = np.concatenate([p[f"{name}.query.kernel"], p[f"{name}.key.kernel"]])
    scores = [
        p[f"{name}.v"] @ np.tanh(np.concatenate([hidden, vector]) @ joined) for vector in vectors
    ]  # 7, 9
    return softmax(scores) @ vectors  # 6, 8


def log_likelihood(p, config, data, example, added=0):
    table = p["embedding"] * config.embedding_size**0.5
    target = [*VOCABULARY.encode(example.target), EOS]
    states, decoded = table[[*VOCABULARY.encode(example.source), EOS]], table[[BOS, *target[:-1]]] + added
    previous, zeros = decoded, np.zeros(config.hidden_size // 2)
    for layer in range(config.layers):
        ahead = run_lstm(p, f"trunk.forward.{layer}", states, zeros)
        behind = run_lstm(p, f"trunk.backward.{layer}", states[::-1], zeros)[::-1]
        outputs = run_lstm(p, f"trunk.decoder.{layer}", decoded, np.concatenate([ahead[-1], behind[0]]))
        skips = config.residual and layer
        states = np.hstack([ahead, behind]) + (states if skips else 0)
        decoded = outputs + (decoded if skips else 0)
    total = 0
    for hidden, last, token in zip(decoded, previous, target, strict=True):
        contexts = [softmax(states @ p["attention.key.kernel"] @ hidden) @ states]
        if data.entries:  # 5
            contexts.append(
                head(p, "heads.delete", hidden, [phrase_pair.old for phrase_pair in example.phrase_pairs])
            )
            contexts.append(
                head(p, "heads.insert", hidden, [phrase_pair.new for phrase_pair in example.phrase_pairs])
            )
        attentional = np.tanh(np.concatenate([hidden, *contexts]) @ p["combine.kernel"])  # 4
        features = np.concatenate([last, attentional, *contexts]) if config.wide_readout else attentional
        weights = p["narrow.kernel"] @ p["embedding"].T if config.narrow_output else p["output"].T
        total += log_softmax(features @ weights + p["output_bias"])[token]  # 10
    return total  # 11


@pytest.mark.parametrize("name", ["paper", "small", "residual"])
def test_loss_follows_the_equations_whatever_the_padding(name):
    config, data = NETWORKS[name]
    pure, params = toy.random_network(config, data, len(VOCABULARY))
    loss, count = jax.jit(pure.loss)(params, batch_of(data, rows=3, width=9))
    assert count == 10
    assert loss == pytest.approx(-sum(log_likelihood(params, config, data, e) for e in EXAMPLES), rel=1e-5)


def test_hand_written_gradients_match_finite_differences_of_the_equations():
    config, data = NETWORKS["paper"]
    pure, params = toy.random_network(config, data, len(VOCABULARY))
    gradients = jax.jit(jax.grad(lambda p: pure.loss(p, batch_of(data))[0]))(params)
    exact, rng = {name: array.astype("float64") for name, array in params.items()}, np.random.default_rng(1)
    for name, array in exact.items():
        direction = rng.normal(size=array.shape)
        lower, higher = (
            sum(log_likelihood(exact | {name: array + step * direction}, config, data, e) for e in EXAMPLES)
            for step in (1e-6, -1e-6)
        )
        assert np.sum(gradients[name] * direction) == pytest.approx(
            (higher - lower) / 2e-6, rel=2e-3, abs=2e-5
        ), name


def test_bfloat16_narrows_the_products_and_keeps_the_loss_and_gradients_in_float32(monkeypatch):
    monkeypatch.setattr(precision, "_multiplies_bfloat16", lambda: True)
    config, data = NETWORKS["editor"]
    results = []
    for dtype in ("float32", "bfloat16"):
        pure, params = toy.random_network(dataclasses.replace(config, dtype=dtype), data, len(VOCABULARY))
        lowered = jax.jit(jax.value_and_grad(pure.loss, has_aux=True)).lower(params, batch_of(data))
        (loss, _), gradients = lowered.compile()(params, batch_of(data))
        results.append(np.concatenate([loss[None], *map(np.ravel, gradients.values())]))
        assert {leaf.dtype.name for leaf in (loss, *gradients.values())} == {"float32"}
    products = re.findall(r"dot_general.*: \(tensor<\S*?(b?f\d+)>, tensor<\S*?(b?f\d+)>", lowered.as_text())
    assert products.count(("bf16", "bf16")) > len(products) / 2 and all(a == b for a, b in products)
    assert 0 < np.linalg.norm(results[1] - results[0]) < 0.02 * np.linalg.norm(results[0][1:])


def test_float32_asks_an_accelerator_for_full_precision():
    pure, params = toy.random_network(*NETWORKS["editor"], len(VOCABULARY))
    exact = jax.jit(precision.in_full_precision(lambda p, b: stepped(pure, p, b), "float32"))
    products = re.findall("dot_general.*", exact.lower(params, batch_of(NETWORKS["editor"][1])).as_text())
    assert products and all("HIGHEST" in product for product in products)


def posterior(p, config, example):
    """The latent's mean and standard deviation."""
    table, zeros = p["embedding"] * config.embedding_size**0.5, np.zeros(config.hidden_size // 2)
    source, target = (table[[*VOCABULARY.encode(words), EOS]] for words in (example.source, example.target))
    encoder = "trunk" if config.shared_encoder else "original"
    ahead = run_lstm(p, f"{encoder}.forward.0", source, zeros)[-1]
    behind = run_lstm(p, f"{encoder}.backward.0", source[::-1], zeros)[-1]
    last = run_lstm(p, "paraphrase", target, np.concatenate([ahead, behind]))[-1]
    mean, log_variance = np.split(last @ p["gaussian.kernel"] + p["gaussian.bias"], 2)
    return mean, np.exp(log_variance / 2)


@pytest.mark.parametrize("name", ["vae-svg", "vae-svg-eq"])
def test_a_variational_loss_is_the_annealed_lower_bound(name):
    config, data = NETWORKS[name]
    pure, params = toy.random_network(config, data, len(VOCABULARY))
    likelihood = divergence = 0
    for example in EXAMPLES:
        mean, deviation = posterior(params, config, example)
        likelihood += log_likelihood(params, config, data, example, mean @ params["spread.kernel"])
        for own in map(norm, mean, deviation):
            divergence += own.expect(lambda z, own=own: own.logpdf(z) - norm.logpdf(z))
    loss = jax.jit(pure.loss)
    for step, weight in ((1, 0.25), (100, 1)):
        batch = batch_of(data, rows=3, width=9)._replace(step=np.full(3, step))
        assert loss(params, batch)[0] == pytest.approx(weight * divergence - likelihood, rel=1e-4)


def test_training_samples_the_latent_and_inference_seeds_it_by_the_sentence():
    config, data = NETWORKS["vae-svg"]
    pure, params = toy.random_network(config, data, len(VOCABULARY))
    loss = jax.jit(lambda p, seed: pure.loss(p, batch_of(data), jax.random.split(seed, 2))[0])
    assert loss(params, jax.random.key(0)) != loss(params, jax.random.key(1))
    latents = jax.jit(lambda p, batch: pure.bind(p).read(batch.inputs, Dropout()).tag)
    first = latents(params, batch_of(data))
    wider = latents(params, to_batch(EXAMPLES[::-1], VOCABULARY, data, 2, (12, 12)))
    np.testing.assert_allclose(first, wider[::-1], atol=1e-6)
    assert not np.allclose(first[0], first[1])


def stepped(pure, params, batch, shortlist=0):
    """[batch, target, columns] log-probabilities from the step function, and the columns' tokens."""
    network = pure.bind(params)
    memory, output = network.read(batch.inputs, Dropout()), network.output_layer(batch.inputs, shortlist)
    previous = jnp.pad(batch.target[:, :-1], ((0, 0), (1, 0)), constant_values=BOS)
    _, steps = jax.lax.scan(
        lambda cache, tokens: network.step(memory, output, cache, tokens[:, None])[::-1],
        network.first_cache(memory, 1, previous.shape[1]),
        previous.T,
    )
    return steps[:, :, 0].swapaxes(0, 1), output.column_tokens()


@pytest.mark.parametrize("name", NETWORKS)
def test_stepping_equals_teacher_forcing_and_sums_to_one(name):
    pure, params = toy.random_network(*NETWORKS[name], len(VOCABULARY))
    batch = batch_of(NETWORKS[name][1])
    forced, (steps, _) = jax.jit(lambda p, b: (pure.bind(p)(b), stepped(pure, p, b)))(params, batch)
    chosen = np.take_along_axis(np.array(steps), batch.target[..., None], axis=-1)[..., 0]
    np.testing.assert_allclose(chosen * (batch.target > 0), forced.log_probs, atol=1e-5)
    np.testing.assert_allclose(np.exp(steps).sum(axis=-1), 1, atol=1e-5)


def test_a_shortlist_renormalises_the_frequent_and_the_sentences_own_tokens():
    pure, params = toy.random_network(*NETWORKS["editor"], len(VOCABULARY))
    batch, size = batch_of(NETWORKS["editor"][1]), VOCABULARY.encode("c")[0]
    (whole, _), (short, columns) = jax.jit(lambda p, b: [stepped(pure, p, b, n) for n in (0, size)])(
        params, batch
    )
    for row, example in enumerate(EXAMPLES):
        own = VOCABULARY.encode(
            [*example.source, *(word for phrase_pair in example.phrase_pairs for word in phrase_pair.new)]
        )
        kept = sorted({*range(size), *own})
        by_token = np.exp(short[row]) @ (np.array(columns[row])[:, None] == kept)
        np.testing.assert_allclose(by_token, softmax(np.array(whole[row])[:, kept], axis=-1), atol=1e-5)


def test_dropout_keeps_the_mean_and_draws_a_new_mask_each_time():
    dropout = Dropout(0.25, jax.random.split(jax.random.key(0), 2))
    first, second = (np.array(dropout(jnp.ones((2, 101, 99)))) for _ in range(2))
    assert (first == 0).mean() == pytest.approx(0.25, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert (first != second).any() and (first[0] != first[1]).any()
