"""Teaches a generator to rank labelled rewrites as their labels do, much as BRIO does (Liu et al. 2022).

python -m recipes.default.prefer MODEL PAIRS WORK OUTPUT [--rounds PATTERN]

The same command resumes it.
"""

import argparse
import contextlib
import dataclasses
import functools
import logging
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from dge_jax.constraints.lexical import Constraints
from dge_jax.data.arrays import Batch, length_of, to_batch
from dge_jax.data.examples import Example
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.sampling import sampler_for
from dge_jax.data.vocabulary import PAD
from dge_jax.jobs.export import export
from dge_jax.model.dropout import Dropout
from dge_jax.model.generator import Generator, load_generator
from dge_jax.options import Options
from dge_jax.pipeline.source import ParsedSource
from paracore.cli.runtime import cache_compilations
from paracore.pure import Params
from paracore.training import loop
from paracore.training.checkpoints import BEST, restore_checkpoint
from paracore.training.config import LoopConfig
from paracore.training.schedule import Schedule
from recipes.default.pairs import TextPair
from recipes.default.preferences import SIZE, Group, groups_of
from recipes.files import read_records
from recipes.verifier.data import labelled

_WIDTHS = (18, 26, 44, 64)
_GROUPS, _DEV_GROUPS = 10, 120
# Scores are mean log-probabilities, as in the search, so their differences are small.
_SHARPNESS, _MARGIN = 10.0, 0.5
# Of a token's likelihood beside the ranking: without it, every rewrite could grow unlikely.
_LIKELIHOOD_WEIGHT = 0.1


class Ranked(NamedTuple):
    """A group's rewrites share one reading of their source. A blank target is padding.

    `written` has examples as supervised training makes them, so that marks and swaps are not forgotten.
    """

    batch: Batch
    rewards: Float[np.ndarray, "batch rewrites"]
    is_sound: Float[np.ndarray, "batch rewrites"]
    written: Batch


class RankedBatches:
    def __init__(
        self, preprocessor: Preprocessor, groups: Sequence[Group], pairs: Sequence[TextPair]
    ) -> None:
        self._preprocessor, self._pairs, self._sampler = preprocessor, pairs, sampler_for(preprocessor)
        read = ((group, self._examples(group)) for group in groups)
        self._groups = [
            (group, examples) for group, examples in read if self._length(*examples) <= _WIDTHS[-1]
        ]
        lengths = np.array([self._length(*examples) for _, examples in self._groups])
        self.schedule = Schedule(lengths, _GROUPS, 0, _WIDTHS)

    def at(self, step: int) -> Ranked:
        numbers, width = self.schedule[step]
        sources, target = [], np.zeros((_GROUPS, SIZE, width), np.int32)
        rewards, is_sound = np.zeros((2, _GROUPS, SIZE), np.float32)
        for row, (group, examples) in enumerate(self._groups[number] for number in numbers):
            own = np.s_[row, : len(examples)]
            sources.append(examples[0])
            target[own] = self._batch(examples, len(examples), width).target
            _, is_sound[own], rewards[own] = zip(*group.rewrites, strict=True)
        batch = self._batch(sources, _GROUPS, width)._replace(target=target)
        return Ranked(batch, rewards, is_sound, self._written(random.Random(step), width))

    def _examples(self, group: Group) -> list[Example]:
        requirements = Constraints().requirements(group.source, self._preprocessor.usage.common.__contains__)
        parsed = ParsedSource.of(requirements, Options.of(change=group.change), self._preprocessor)
        return [parsed.example._replace(target=parsed.words_of(rewrite.text)) for rewrite in group.rewrites]

    def _written(self, draw: random.Random, width: int) -> Batch:
        examples: list[Example] = []
        while len(examples) < _GROUPS:
            example = self._sampler(*draw.choice(self._pairs), width, draw, None)
            if width // 2 < self._length(example) <= width:
                examples.append(example)
        return self._batch(examples, _GROUPS, width)

    def _length(self, *examples: Example) -> int:
        return max(
            length_of(side, self._preprocessor.vocabulary) for e in examples for side in (e.source, e.target)
        )

    def _batch(self, examples: Sequence[Example], rows: int, width: int) -> Batch:
        return to_batch(
            examples, self._preprocessor.vocabulary, self._preprocessor.config, rows, (width, width)
        )


def log_probs(generator: Generator, params: Params, rows: Ranked) -> Float[Array, "batch rewrites+1"]:
    """Of each group's rewrites, and last of its written pair, in one pass of the network."""
    network, count = generator.pure.bind(params), len(rows.rewards)
    inputs = jax.tree.map(lambda *parts: jnp.concatenate(parts), rows.batch.inputs, rows.written.inputs)
    memory = jax.tree.map(
        lambda a: jnp.concatenate([jnp.repeat(a[:count], SIZE, axis=0), a[count:]]),
        network.read(inputs, Dropout()),
    )
    target = jnp.concatenate([rows.batch.target.reshape(count * SIZE, -1), rows.written.target])
    totals = network.force(rows.batch._replace(target=target), memory, Dropout()).log_probs.sum(axis=1)
    return jnp.column_stack([totals[:-count].reshape(count, SIZE), totals[-count:]])


def comparisons(totals: Array, rows: Ranked) -> tuple[Array, Array]:
    """For each two rewrites of a group: by how much the first scores higher, and how much better it is."""
    lengths = (rows.batch.target != PAD).sum(axis=-1)
    scores, both = totals[:, :SIZE] / jnp.maximum(lengths, 1), lengths[:, :, None] * lengths[:, None] > 0
    better = jnp.maximum(rows.rewards[:, :, None] - rows.rewards[:, None], 0)
    return scores[:, :, None] - scores[:, None], better * both


def loss(generator: Generator, params: Params, rows: Ranked, keys: Array) -> tuple[Array, Array]:
    totals = log_probs(generator, params, rows)
    leads, weights = comparisons(totals, rows)
    ranking = (weights * jax.nn.softplus(_MARGIN - _SHARPNESS * leads)).sum() / 2
    likelihood = (totals[:, :SIZE] * rows.is_sound * jnp.maximum(rows.rewards, 0)).sum() + totals[
        :, SIZE
    ].sum()
    return ranking - _LIKELIHOOD_WEIGHT * likelihood, jnp.float32(len(totals))


def prefer(generator: Generator, pairs: Sequence[TextPair], rounds: str, rate: float, work: Path) -> Params:
    fit = RankedBatches(generator.preprocessor, groups_of(labelled("train", rounds)), pairs)
    dev = RankedBatches(generator.preprocessor, groups_of(labelled("dev", rounds))[:_DEV_GROUPS], pairs)
    frozen, steps = generator.frozen(), fit.schedule.steps_per_epoch
    compare = jax.jit(lambda params, rows: comparisons(log_probs(generator, params, rows), rows))

    def batches(steps: range) -> contextlib.AbstractContextManager[Iterator[Ranked]]:
        return contextlib.nullcontext(map(fit.at, steps))

    def evaluate(params: Params) -> dict[str, float]:
        found = [compare(frozen | params, dev.at(step)) for step in range(dev.schedule.steps_per_epoch)]
        leads, weights = map(np.concatenate, zip(*found, strict=True))
        return {"agreement": 100 * float(np.average(leads > 0, weights=weights))}

    config = LoopConfig(
        steps, _GROUPS, rate, 20, decay=True, clip_norm=1.0, eval_every=steps, checkpoint_every=25
    )
    task = loop.Task(
        generator.params, functools.partial(loss, generator), batches, evaluate, "agreement", frozen
    )
    loop.train(task, config, work)
    return restore_checkpoint(work / BEST, generator.params)[0]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("model", "pairs", "work", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rounds", default="*", help="A pattern for the files of recipes/verifier/labels.")
    parser.add_argument("--learning-rate", type=float, default=7e-4)
    given = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("paracore").setLevel(logging.INFO)
    # With `keep_freed_memory`, steps of four widths would fragment the heap past 20 GB.
    cache_compilations()
    generator, pairs = (
        load_generator(given.model),
        [(r["source"], r["target"]) for r in read_records(given.pairs)],
    )
    params = prefer(generator, pairs, given.rounds, given.learning_rate, given.work)
    export(dataclasses.replace(generator, params=params), given.output, half=True)


if __name__ == "__main__":
    main()
