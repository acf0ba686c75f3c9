"""The training loop: updates, dev scores, and best and latest checkpoints."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jax
import numpy as np
from tqdm import tqdm

from paracore.errors import Preempted, UserError
from paracore.storage.buckets import publish
from paracore.storage.files import restore_interrupted_swap
from paracore.training import parallel
from paracore.training.checkpoints import (
    BEST,
    LATEST,
    StepCheckpoints,
    newest_checkpoint,
    restore_checkpoint,
    save_checkpoint,
)
from paracore.training.config import LoopConfig
from paracore.training.scalars import ScalarLog
from paracore.training.update import Loss, TrainState, initial_state, make_update

_LOG_EVERY = 50
_CURVES = "tensorboard"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    """What the loop needs to know of a model and its data."""

    params: Any
    loss: Loss
    # Steps -> this host's rows of each of those steps' batches.
    batches: Callable[[range], contextlib.AbstractContextManager[Iterator[Any]]]
    evaluate: Callable[[Any], Mapping[str, float]]
    maximize: str
    # Weights that the loss gets among its parameters, and that no update changes.
    frozen: Mapping[str, Any] = field(default_factory=dict)


def train(task: Task, config: LoopConfig, workdir: Path) -> dict[str, float]:
    """Trains from the latest checkpoint in `workdir`, if any, and returns the best dev scores."""
    if config.batch_size % jax.device_count():
        raise UserError(f"batch-size {config.batch_size} cannot be split over {jax.device_count()} devices")
    state, best = _resume(initial_state(config, task.params), workdir)
    steps = range(int(state.step), config.steps)
    update, state = make_update(config, task.loss, task.frozen), parallel.replicate(state)
    leader, stops = parallel.is_leader(), False
    parallel.wait_for_all_hosts("restored")
    with (
        task.batches(steps) as batches,
        contextlib.closing(_Standing(steps, workdir)) as progress,
        contextlib.closing(StepCheckpoints(workdir)) if leader else contextlib.nullcontext() as checkpoints,
        parallel.watching_sigterm() as must_stop,
    ):
        for step, batch in enumerate(parallel.prefetch_to_devices(batches), steps.start + 1):
            state, totals = update(state, batch)
            stops = must_stop(step) and step < config.steps
            evaluates = step % config.eval_every == 0 or step == config.steps
            saves = stops or evaluates or step % config.checkpoint_every == 0
            progress.advance(step, totals, settle=saves)
            if not saves:
                continue
            snapshot = parallel.unreplicate(state)
            if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(snapshot.params)):
                raise _diverged(step)
            if evaluates:
                scores = {"step": step, **task.evaluate(snapshot.params)}
                progress.show_dev(step, scores)
                if not best or scores[task.maximize] >= best[task.maximize]:
                    best = scores
                    if leader:
                        save_checkpoint(workdir / BEST, snapshot.params, {"best": best})
            # Written last: a run killed before this repeats the same steps and writes the same best.
            if checkpoints:
                checkpoints.save(step, snapshot, {"best": best})
                publish(workdir / _CURVES)
            parallel.wait_for_all_hosts("saved")
            if stops:
                break
    publish(workdir / _CURVES)
    parallel.wait_for_all_hosts("trained")
    if stops:
        raise Preempted(f"stopped by SIGTERM after step {step}; the same command resumes")
    return best


def _resume(state: TrainState, workdir: Path) -> tuple[TrainState, dict[str, float]]:
    if parallel.is_leader():
        for name in (LATEST, BEST):
            restore_interrupted_swap(workdir / name)
    parallel.wait_for_all_hosts("resume")
    if not (newest := newest_checkpoint(workdir)):
        return state, {}
    state, artifact = restore_checkpoint(newest, state)
    _log.info("resuming after step %d", state.step)
    return state, artifact.meta["best"]


def _diverged(step: int) -> UserError:
    return UserError(
        f"the loss is not finite at step {step}; earlier checkpoints are kept; try a lower --learning-rate"
    )


class _Standing:
    """The progress bar and curves. Losses are read in bulk, so that the device never waits for them."""

    def __init__(self, steps: range, workdir: Path) -> None:
        leader = parallel.is_leader()
        self._bar = tqdm(total=steps.stop, initial=steps.start, unit="step", disable=None if leader else True)
        self._curves = ScalarLog(workdir / _CURVES, steps.start + 1) if leader else None
        self._pending: list[jax.Array] = []
        self._since = time.perf_counter()
        self._loss = math.nan

    def advance(self, step: int, totals: jax.Array, settle: bool) -> None:
        self._bar.update()
        self._pending.append(totals)
        if not settle and step % _LOG_EVERY:
            return
        settled = np.array(parallel.unreplicate(self._pending))
        if not (finite := np.isfinite(settled[:, 0])).all():
            raise _diverged(step - len(finite) + 1 + int(finite.argmin()))
        total, count = settled.sum(axis=0)
        self._loss, now = total / count, time.perf_counter()
        self._bar.set_postfix(loss=f"{self._loss:.3f}")
        if self._curves:
            self._curves.add(
                step, {"train/loss": self._loss, "train/items_per_s": count / (now - self._since)}
            )
        self._pending, self._since = [], now

    def show_dev(self, step: int, scores: Mapping[str, float]) -> None:
        if self._curves:
            dev = {name: value for name, value in scores.items() if name != "step"}
            self._curves.add(step, {f"dev/{name}": value for name, value in dev.items()})
            self._bar.clear()
            shown = ", ".join(f"{name} {value:.2f}" for name, value in dev.items())
            _log.info("step %d: train loss %.2f; dev %s", step, self._loss, shown)

    def close(self) -> None:
        self._bar.close()
        if self._curves:
            self._curves.close()
