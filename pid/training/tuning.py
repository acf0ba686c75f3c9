"""Training the cross-encoder's adapters with the shared loop."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
import optax
from jaxtyping import Float

from paracore.pure import Params
from paracore.training import loop
from paracore.training.checkpoints import BEST, restore_checkpoint
from paracore.training.config import LoopConfig
from paracore.training.schedule import Schedule
from pid.entailment.deberta import Tokens
from pid.entailment.encoder import WIDTHS, CrossEncoder
from pid.training.cross_fitting import LabelledPair

_WATCHED_PAIRS = 400


class LabelledBatch(NamedTuple):
    """A row of weight 0 is padding."""

    tokens: Tokens
    labels: Float[np.ndarray, " batch"]
    weights: Float[np.ndarray, " batch"]


def tune(
    encoder: CrossEncoder,
    rank: int,
    initial: Params | None,
    fit: Sequence[LabelledPair],
    dev: Sequence[LabelledPair],
    config: LoopConfig,
    workdir: Path,
) -> Params:
    """Trains or resumes, and returns the adapters with the least loss on a sample of `dev`."""
    pure = encoder.pure(rank)
    params = initial or pure.initialize(config.seed)
    rows = [encoder.both_ways(example.a, example.b) for example in fit]
    schedule = Schedule(np.array([len(row) for row, _ in rows]), config.batch_size, config.seed, WIDTHS)
    watched = dev[:: len(dev) // (_WATCHED_PAIRS + 1) + 1]

    def batch_at(step: int) -> LabelledBatch:
        """Each pair is read in one direction, drawn by the step."""
        numbers, width = schedule[step]
        directions = np.random.default_rng([config.seed, step]).integers(2, size=len(numbers))
        chosen = [rows[number][direction] for number, direction in zip(numbers, directions, strict=True)]
        truth = np.zeros((2, config.batch_size), np.float32)
        truth[:, : len(numbers)] = np.transpose([(fit[n].label, fit[n].weight) for n in numbers])
        return LabelledBatch(encoder.tokens(chosen, config.batch_size, width), *truth)

    def batches(steps: range) -> contextlib.AbstractContextManager[Iterator[LabelledBatch]]:
        return contextlib.nullcontext(map(batch_at, steps))

    def loss(weights: Params, batch: LabelledBatch, keys: jax.Array) -> tuple[jax.Array, jax.Array]:
        scores = pure.bind(weights)(batch.tokens).paraphrase
        losses = optax.sigmoid_binary_cross_entropy(scores, batch.labels)
        return losses @ batch.weights, jax.numpy.sum(batch.weights)

    def evaluate(adapters: Params) -> dict[str, float]:
        scores = encoder.read(encoder.weights(adapters), [example[:2] for example in watched]).paraphrase
        margins = np.mean(scores, axis=1) * [1 if example.label else -1 for example in watched]
        likelihood = -np.logaddexp(0, -margins).mean()
        return {"log_likelihood": float(likelihood), "accuracy": 100 * float(np.mean(margins > 0))}

    loop.train(loop.Task(params, loss, batches, evaluate, "log_likelihood", encoder.frozen), config, workdir)
    return restore_checkpoint(workdir / BEST, params)[0]
