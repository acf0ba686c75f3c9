import numpy as np
import pytest

from dge_jax.data.arrays import Batch, Inputs
from recipes.default.reinforce import Round, updates_of
from recipes.default.rewards import AMOUNTS, Prices, Sample


@pytest.mark.parametrize("change", AMOUNTS)
@pytest.mark.parametrize("slope", [0.5, 1.0, 1.5])
def test_prices_hold_a_greedy_writer_at_the_aim(change, slope):
    """A writer whose soundness grows with overlap, and who drifts to whatever earns most."""
    prices, overlap = Prices(), 0.9
    choices = [Sample("source", change, "", x, True, 0.1 + slope * x / 2) for x in np.linspace(0, 1, 201)]
    for _ in range(400):
        overlap += 0.1 * (max(choices, key=prices.reward).overlap - overlap)
        prices.observe([Sample("source", change, "", overlap, True, 1.0)])
    assert overlap == pytest.approx(AMOUNTS[change].aim, abs=0.02)


def test_each_advantage_stays_with_its_own_sample_and_source():
    soundness = np.random.default_rng(0).random((8, 8))
    groups = [[Sample("source", "medium", "", 0.0, True, p) for p in row] for row in soundness]
    numbers = np.arange(8)[:, None]
    prompts, written = (Batch(Inputs(rows, None, None), rows) for rows in (numbers, -1 - numbers[:4]))
    seen = {}
    for rows in updates_of(Round(prompts, np.arange(64).reshape(8, 8, 1), groups, written), Prices()):
        for [source], [sample], advantage, is_sample in zip(
            rows.batch.inputs.source, rows.batch.target, rows.advantage, rows.is_sample, strict=True
        ):
            assert is_sample == (source >= 0) and source == (sample // 8 if is_sample else sample)
            seen[sample] = advantage
    for source, row in enumerate(soundness):
        extremes = np.argsort(row)[[0, 1, 6, 7]]
        assert [seen.pop(8 * source + n) for n in extremes] == pytest.approx(
            row[extremes] - row[extremes].mean(), abs=1e-6
        )
    assert sorted(seen) == [-4, -3, -2, -1] and min(seen.values()) > 0
