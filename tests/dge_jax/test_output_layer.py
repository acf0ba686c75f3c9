import jax.numpy as jnp
import numpy as np
import pytest

from dge_jax.model.output import OutputLayer, Pointed


@pytest.mark.parametrize("relative", [False, True])
def test_a_certain_token_has_a_log_probability_of_zero_and_no_more(relative):
    rng, rows = np.random.default_rng(0), 200
    layer = OutputLayer(jnp.eye(3), jnp.array([40.0, 0.0, 0.0]))
    features = jnp.asarray(rng.normal(size=(rows, 1, 3)))
    scores = jnp.asarray(rng.normal(0 if relative else 40, size=(rows, 1, 4)))
    log_probs = layer.log_probs(features, Pointed(scores, jnp.zeros((rows, 4), int), relative))
    assert log_probs.max() <= 0
    np.testing.assert_allclose(log_probs[..., 0], 0, atol=1e-4)
