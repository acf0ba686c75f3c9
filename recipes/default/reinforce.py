"""Teaches a trained generator what a judge finds sound, by REINFORCE on its own samples.

python -m recipes.default.reinforce MODEL JUDGE SOURCES PAIRS WORK [--rounds N]

WORK/model is the result, and WORK/samples holds every judged sample. The same command resumes it.
"""

import argparse
import collections
import dataclasses
import functools
import json
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from dge_jax.data.arrays import Batch, Inputs
from dge_jax.data.vocabulary import BOS, EOS
from dge_jax.decoding.beam import Shape
from dge_jax.decoding.sampling import sample
from dge_jax.decoding.searcher import SearchOptions
from dge_jax.jobs.export import export
from dge_jax.model.dropout import Dropout
from dge_jax.model.generator import Generator, load_generator
from paracore.cli.runtime import cache_compilations
from paracore.pretrained.adapters import merged
from paracore.pure import Params
from paracore.training import parallel
from paracore.training.checkpoints import LATEST, restore_checkpoint, save_checkpoint
from paracore.training.config import LoopConfig
from paracore.training.update import initial_state, make_update
from pid.models import Model, load_model
from recipes.default.prompts import WIDTHS, in_worker
from recipes.default.rewards import AMOUNTS, Prices, Sample, delivered_overlap
from recipes.files import write_records

_SAMPLES, _TEMPERATURE = 8, 0.8
# Of a prompt's samples by reward, the worst two and the best two carry most of the gradient.
_KEPT = [0, 1, -2, -1]
_UPDATES_A_ROUND, _ROUNDS_AHEAD, _SAVE_EVERY = 4, 2, 20
# Beside advantages: the weight of a written pair, and of the KL divergence from the starting model.
_WRITTEN_WEIGHT, _KL_WEIGHT = 0.1, 0.015
_AVERAGING = 0.92
_START = "start/"


class Round(NamedTuple):
    batch: Batch
    tokens: np.ndarray
    groups: list[list[Sample]]
    written: Batch


class Weighted(NamedTuple):
    batch: Batch
    advantage: np.ndarray
    is_sample: np.ndarray


class Actor:
    """Samples rewrites, and has them judged."""

    def __init__(
        self, generator: Generator, frozen: Params, judge: Model, work: Callable[..., Future], size: int
    ) -> None:
        self._generator, self._frozen, self._judge, self._work, self._size = (
            generator,
            frozen,
            judge,
            work,
            size,
        )
        self._shortlist = SearchOptions().suited_to(generator).shortlist
        self._sample = jax.jit(self._tokens)
        # One round is sampled while another is judged.
        self._sampling, self._judging = threading.Lock(), threading.Lock()

    def _tokens(self, frozen: Params, params: Params, inputs: Inputs, seeds: np.ndarray) -> jax.Array:
        weights = {name: a.astype(frozen.get(name, a).dtype) for name, a in merged(frozen, params).items()}
        network = self._generator.merged_pure.bind(weights)
        memory, output = network.read(inputs, Dropout()), network.output_layer(inputs, self._shortlist)
        return sample(
            functools.partial(network.step, memory, output),
            network.first_cache(memory, _SAMPLES, WIDTHS[1]),
            jnp.full(len(seeds), WIDTHS[1]),
            Shape(_SAMPLES, _SAMPLES, WIDTHS[1], 0.0, BOS, EOS),
            output.column_tokens(),
            None,
            seeds,
            _TEMPERATURE,
        ).tokens

    def __call__(self, seed: str, params: Callable[[], Params]) -> Round:
        written = self._work("written", seed, self._size // 2)
        share = self._size // _UPDATES_A_ROUND
        drawn = [self._work("drawn", f"{seed} {part}", share) for part in range(_UPDATES_A_ROUND)]
        prompts, batches = zip(*(part.result() for part in drawn), strict=True)
        batch = _joined(*batches)
        seeds = np.random.default_rng(list(seed.encode())).integers(2**32, size=self._size, dtype=np.uint32)
        with self._sampling:
            tokens = np.asarray(self._sample(self._frozen, params(), batch.inputs, seeds))
        read = [
            self._work("read", *part) for part in zip(prompts, np.split(tokens, len(prompts)), strict=True)
        ]
        groups = [group for part in read for group in part.result()]
        pairs = sorted({(s.source, s.text) for group in groups for s in group if s.keeps_promises})
        with self._judging:
            scores = dict(zip(pairs, self._judge.probabilities(pairs).tolist() if pairs else [], strict=True))
        judged = [
            [s._replace(soundness=scores.get((s.source, s.text), 0.0)) for s in group] for group in groups
        ]
        return Round(batch, tokens, judged, written.result())


def _joined(*parts: Any) -> Any:
    return jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)


def _rows(tree: Any, rows: Any) -> Any:
    return jax.tree.map(lambda array: array[rows], tree)


def updates_of(drawn: Round, prices: Prices) -> Iterator[Weighted]:
    rewards = np.array([[prices.reward(sample) for sample in group] for group in drawn.groups], np.float32)
    kept = np.argsort(rewards, axis=1)[:, _KEPT]
    prompts = np.arange(len(rewards))[:, None]
    advantages = (rewards[prompts, kept] - rewards[prompts, kept].mean(axis=1, keepdims=True)).ravel()
    batch = _rows(drawn.batch, prompts.repeat(len(_KEPT)))._replace(
        target=drawn.tokens[prompts, kept].reshape(len(advantages), -1)
    )
    ones = np.ones(len(drawn.written.target), np.float32)
    kinds = (
        Weighted(batch, advantages, np.ones_like(advantages)),
        Weighted(drawn.written, _WRITTEN_WEIGHT * ones, 0 * ones),
    )
    for part in range(_UPDATES_A_ROUND):
        yield _joined(
            *(_rows(kind, np.split(np.arange(len(kind.advantage)), _UPDATES_A_ROUND)[part]) for kind in kinds)
        )


def loss(
    generator: Generator, params: Params, rows: Weighted, keys: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """Half the squared difference of log-probabilities has the gradient of the KL divergence."""
    start = {name.removeprefix(_START): array for name, array in params.items() if name.startswith(_START)}
    log_probs = generator.pure.bind(params)(rows.batch).log_probs
    drift = log_probs - generator.merged_pure.bind(start)(rows.batch).log_probs
    penalty = _KL_WEIGHT * rows.is_sample * (drift**2).sum(axis=1) / 2
    return (penalty - rows.advantage * log_probs.sum(axis=1)).sum(), jnp.float32(len(rows.advantage))


def summary(samples: list[Sample], prices: Prices) -> dict[str, Any]:
    """For each amount of change: mean soundness, self-BLEU and price."""
    found: dict[str, Any] = {"distinct": round(len(set(samples)) / len(samples), 2)}
    for change in AMOUNTS:
        if own := [sample for sample in samples if sample.change == change]:
            figures = np.mean([s.soundness for s in own]), delivered_overlap(own) or 0, prices.of(change)
            found[change] = [round(float(figure), 2) for figure in figures]
    return found


def reinforce(given: argparse.Namespace, work: Callable[..., Future]) -> None:
    generator, folder = load_generator(given.model), given.work
    config = LoopConfig(learning_rate=given.learning_rate, warmup_steps=12, clip_norm=1.0)
    state, average, prices = initial_state(config, generator.params), generator.params, Prices()
    if (folder / LATEST).exists():
        (state, average), saved = restore_checkpoint(folder / LATEST, (state, average))
        prices = Prices(**saved.meta)
    frozen, start = generator.frozen(), {_START + k: v for k, v in generator.frozen(generator.params).items()}
    update = make_update(config, functools.partial(loss, generator), frozen | start)
    actor = Actor(generator, jax.device_put(frozen), load_model(given.judge), work, given.prompts)
    snapshot, state, began = state, parallel.replicate(state), time.monotonic()
    params, rounds = snapshot.params, range(int(snapshot.step) // _UPDATES_A_ROUND, given.rounds)
    with ThreadPoolExecutor(_ROUNDS_AHEAD) as threads:

        def ask(number: int) -> Future:
            return threads.submit(actor, f"{given.seed} {number}", lambda: params)

        ahead = collections.deque(map(ask, rounds[:_ROUNDS_AHEAD]))
        # The update compiles meanwhile, on a copy of the state.
        size = given.prompts * (2 * len(_KEPT) + 1) // (2 * _UPDATES_A_ROUND)
        blank = np.zeros(size, np.float32)
        update(parallel.replicate(snapshot), Weighted(work("written", "", size).result(), blank, blank))
        for number in rounds:
            drawn = ahead.popleft().result()
            ahead.extend(map(ask, range(given.rounds)[number + _ROUNDS_AHEAD :][:1]))
            samples = [sample for group in drawn.groups for sample in group]
            prices.observe(samples)
            for rows in updates_of(drawn, prices):
                state, _ = update(state, rows)
            params = parallel.unreplicate(state.params)
            average = jax.tree.map(lambda old, new: new + _AVERAGING * (old - new), average, params)
            judged = (sample._asdict() for sample in dict.fromkeys(samples) if sample.keeps_promises)
            write_records(folder / "samples" / f"{number:04}.jsonl", judged)
            seconds = round(time.monotonic() - began)
            print(json.dumps({"round": number, "s": seconds, **summary(samples, prices)}), flush=True)
            if (number + 1) % _SAVE_EVERY == 0 or number + 1 == given.rounds:
                export(dataclasses.replace(generator, params=average), folder / "model", half=True)
                save_checkpoint(folder / LATEST, (parallel.unreplicate(state), average), vars(prices))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("model", "judge", "sources", "pairs", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rounds", type=int, default=150)
    parser.add_argument("--prompts", type=int, default=96, help="Sources in a round.")
    parser.add_argument("--learning-rate", type=float, default=2.5e-4)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    cache_compilations()
    workers = min(os.cpu_count() or 1, _UPDATES_A_ROUND + _ROUNDS_AHEAD)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        reinforce(given, functools.partial(pool.submit, in_worker, (given.model, given.sources, given.pairs)))


if __name__ == "__main__":
    main()
