"""Training the cross-encoder's adapters with the shared loop."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
import optax
from jaxtyping import Float
from scipy.special import logsumexp

from paracore.pure import Params
from paracore.training import loop
from paracore.training.checkpoints import BEST, restore_checkpoint
from paracore.training.config import LoopConfig
from paracore.training.schedule import Schedule
from pid.entailment.deberta import Tokens
from pid.entailment.encoder import CrossEncoder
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
    both_ways: bool = False,
) -> Params:
    """Trains or resumes, and returns the adapters with the least loss on a sample of `dev`.

    A pair is read in one direction, drawn by the step; with `both_ways`, in both, and the weaker decides.
    """
    pure = encoder.pure(rank)
    params = initial or pure.initialize(config.seed)
    rows = [encoder.both_ways(example.a, example.b) for example in fit]
    schedule = Schedule(
        np.array([len(row) for row, _ in rows]), config.batch_size, config.seed, encoder.widths
    )
    watched = dev[:: len(dev) // (_WATCHED_PAIRS + 1) + 1]

    def batch_at(step: int) -> LabelledBatch:
        numbers, width = schedule[step]
        directions = np.random.default_rng([config.seed, step]).integers(2, size=len(numbers))
        chosen = [
            row
            for number, direction in zip(numbers, directions, strict=True)
            for row in (rows[number] if both_ways else [rows[number][direction]])
        ]
        truth = np.zeros((2, config.batch_size), np.float32)
        truth[:, : len(numbers)] = np.transpose([(fit[n].label, fit[n].weight) for n in numbers])
        tokens = encoder.tokens(chosen, config.batch_size * (1 + both_ways), width)
        return LabelledBatch(tokens, *truth)

    def batches(steps: range) -> contextlib.AbstractContextManager[Iterator[LabelledBatch]]:
        return contextlib.nullcontext(map(batch_at, steps))

    def loss(weights: Params, batch: LabelledBatch, keys: jax.Array) -> tuple[jax.Array, jax.Array]:
        directions = pure.bind(weights)(batch.tokens).paraphrase.reshape(len(batch.labels), -1)
        scores = -jax.nn.logsumexp(-directions, axis=1)
        losses = optax.sigmoid_binary_cross_entropy(scores, batch.labels)
        return losses @ batch.weights, jax.numpy.sum(batch.weights)

    def evaluate(adapters: Params) -> dict[str, float]:
        scores = encoder.read(encoder.weights(adapters), [example[:2] for example in watched]).paraphrase
        joined = -logsumexp(-np.asarray(scores), axis=1) if both_ways else np.mean(scores, axis=1)
        margins = joined * [1 if example.label else -1 for example in watched]
        likelihood = -np.logaddexp(0, -margins).mean()
        return {"log_likelihood": float(likelihood), "accuracy": 100 * float(np.mean(margins > 0))}

    frozen = encoder.narrowed(encoder.frozen)
    loop.train(loop.Task(params, loss, batches, evaluate, "log_likelihood", frozen), config, workdir)
    return restore_checkpoint(workdir / BEST, params)[0]
