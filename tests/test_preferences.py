"""The recipe that teaches the default generator which of its rewrites are sound."""

import dataclasses
import functools

import jax
import numpy as np
import pytest
import tiny_t5
import toy

from dge_jax.data.config import DataConfig
from dge_jax.data.preprocessor import Preprocessor, fit_vocabulary
from dge_jax.data.usage import Usage
from dge_jax.dictionary import Dictionary
from dge_jax.model.config import ModelConfig
from dge_jax.model.generator import Generator
from recipes.default.prefer import RankedBatches, log_probs, loss
from recipes.default.preferences import groups_of
from recipes.verifier.data import Labelled, labelled

SOURCE = "How do I fix a car?"
BOLD, TIMID, WRONG = "How can I repair a vehicle?", "How do I fix a car now?", "How can I wash a vehicle?"
ROWS = [Labelled(SOURCE, TIMID, "beam", "sound"), Labelled(SOURCE, WRONG, "beam", "faulty", BOLD)]


def test_a_mended_fault_ranks_first_and_the_fault_last():
    [group] = groups_of([*ROWS, Labelled(SOURCE, "How do I fix a bike?", "swap", "sound")])
    assert [rewrite.text for rewrite in sorted(group.rewrites, key=lambda r: -r.reward)] == [
        BOLD,
        TIMID,
        WRONG,
    ]
    assert not groups_of([row._replace(label="faulty", mended="") for row in ROWS])


def test_only_training_sources_are_mended():
    assert any(row.mended for row in labelled("train"))
    assert not any(row.mended for split in ("dev", "test") for row in labelled(split))


@pytest.fixture(scope="module")
def generator(tmp_path_factory):
    trunk = tmp_path_factory.mktemp("preferences") / "t5"
    tiny_t5.write(trunk, layers=1)
    data, dictionary = (
        DataConfig(trunk=str(trunk), entries=2, steering=True),
        Dictionary.from_entries([("car", "vehicle", None)]),
    )
    preprocessor = Preprocessor(data, fit_vocabulary(data, [SOURCE]), Usage.fit([SOURCE]), dictionary)
    blank = Generator(ModelConfig(attention_size=4, adapter_rank=2), preprocessor, {})
    return dataclasses.replace(blank, params=blank.pure.initialize(0))


def test_rewrites_that_share_a_reading_score_as_they_do_alone_and_a_step_favours_the_best(generator):
    others = [row._replace(source="How do I wash a bike?") for row in ROWS]
    batches = RankedBatches(generator.preprocessor, groups_of(ROWS + others), toy.pairs())
    rows, frozen = batches.at(0), jax.device_put(generator.frozen())
    shared = jax.jit(lambda params: log_probs(generator, frozen | params, rows))
    alone = jax.jit(lambda batch: generator.pure.bind(frozen | generator.params)(batch).log_probs.sum(axis=1))
    batches = [rows.batch._replace(target=target) for target in rows.batch.target.swapaxes(0, 1)]
    before = shared(generator.params)
    np.testing.assert_allclose(before.T, [alone(batch) for batch in (*batches, rows.written)], rtol=1e-4)

    objective = functools.partial(loss, generator, rows=rows._replace(is_sound=0 * rows.is_sound), keys=None)
    gradient = jax.jit(jax.grad(lambda params: objective(frozen | params)[0]))(generator.params)
    after = shared(jax.tree.map(lambda value, slope: value - 1e-4 * slope, generator.params, gradient))
    gains = (after - before)[0, :3] / np.count_nonzero(rows.batch.target[0, :3], axis=1)
    assert gains[rows.rewards[0, :3].argmax()] > gains[rows.rewards[0, :3].argmin()]
