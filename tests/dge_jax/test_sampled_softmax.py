"""The sampled softmax against the whole one."""

import dataclasses

import jax
import numpy as np
import pytest
import toy

from dge_jax.data.arrays import to_batch
from dge_jax.data.config import DataConfig
from dge_jax.data.examples import Example
from dge_jax.data.vocabulary import PAD
from dge_jax.model.config import ModelConfig
from dge_jax.model.sampled_softmax import draw

VOCABULARY = toy.letters_vocabulary()
EXAMPLES = [Example(tuple("abcad"), target=tuple("akadl")), Example(tuple("ef"), target=tuple("feg"))]
WHOLE = ModelConfig(embedding_size=5, hidden_size=6, attention_size=4, narrow_output=False)


def log_probs_of(size, steering=False):
    """(step or None, rows) -> the log-probabilities of those rows' target tokens."""
    data = DataConfig(entries=3, entry_tokens=6, steering=steering)
    config = dataclasses.replace(WHOLE, sampled_softmax=size)
    pure, params = toy.random_network(config, data, len(VOCABULARY))
    batch = to_batch(EXAMPLES, VOCABULARY, data, 2, (7, 7))

    def log_probs(step, rows=slice(None)):
        own = batch if step is None else batch._replace(step=jax.numpy.full(2, step))
        own = jax.tree.map(lambda leaf: leaf[rows], own)
        return pure.bind(jax.device_put(params))(own).log_probs[batch.target[rows] != PAD]

    return log_probs


@pytest.mark.parametrize(("vocab", "size"), [(9000, 1024), (32, 31), (32, 1), (33, 8)])
def test_each_token_is_drawn_as_often_as_its_chance_says(vocab, size):
    steps = 4000
    tokens, log_chances = jax.vmap(lambda step: draw(vocab, size, step))(np.arange(steps))
    assert (np.diff(tokens) > 0).all() and tokens.max() == vocab - 1
    weighted = np.bincount(tokens.ravel(), np.exp(-log_chances).ravel()) / steps
    np.testing.assert_allclose(weighted, 1, atol=0.5)
    assert weighted.sum() == pytest.approx(vocab, rel=1e-4)


@pytest.mark.parametrize("steering", [False, True])
def test_the_normalizer_is_unbiased(steering):
    estimates = np.exp(-jax.jit(jax.vmap(log_probs_of(8, steering)))(np.arange(4000)))
    exact = np.exp(-jax.jit(log_probs_of(0, steering))(0))
    assert (estimates.std(axis=0) > 0.02 * exact).all()
    np.testing.assert_allclose(estimates.mean(axis=0), exact, rtol=0.05)


def test_outside_training_or_with_room_for_every_token_the_softmax_is_whole():
    exact = jax.jit(log_probs_of(0))(0)
    np.testing.assert_allclose(jax.jit(log_probs_of(8))(None), exact, atol=1e-6)
    np.testing.assert_allclose(jax.jit(log_probs_of(len(VOCABULARY)))(0), exact, atol=1e-6)


def test_rows_on_different_devices_share_a_steps_sample():
    log_probs = log_probs_of(8)
    whole, *apart = jax.jit(lambda: [log_probs(5, slice(*rows)) for rows in ((0, 2), (0, 1), (1, 2))])()
    np.testing.assert_allclose(np.concatenate(apart), whole, atol=1e-5)
