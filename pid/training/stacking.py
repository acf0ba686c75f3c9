"""From labelled pairs to a stored stack of the cross-encoder and a feature model."""

import hashlib
import json
import logging
import math
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from paracore.errors import UserError, import_extra
from paracore.pretrained.hub import Trunk
from paracore.pure import load_params, save_params
from paracore.storage.artifacts import Artifact, write_artifact
from paracore.storage.files import PathLike, atomic_file, refuse_overwriting, sidecar
from paracore.training.config import LoopConfig
from pid import feature_model
from pid.entailment.encoder import MAX_PIECES, TOKENIZER, CrossEncoder
from pid.entailment.model import feature_scores, features_folder
from pid.entailment.settings import Tuning
from pid.stored import ENTAILMENT, FEATURES, KIND, VERSION, open_model
from pid.training.cross_fitting import FOLDS, LabelledPair, check_labels, shuffled_ranks
from pid.training.recipe import Resources, choose_preset, prepare
from pid.training.tuning import tune

_EPOCHS, _FEWEST_STEPS, _WARMUP_SHARE = 2, 50, 0.04
# The stack of a few held-out pairs stays near this one.
_USUAL_STACK, _PULL = np.array([0.75, 0.35, 0.0]), 5.0
_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pairs:
    """With no `dev`, a fifth of `train` is held out. `texts` give more sentences for made-up pairs."""

    train: Sequence[LabelledPair]
    dev: Sequence[LabelledPair] = ()
    texts: Sequence[PathLike] = ()


def tune_and_store(pairs: Pairs, tuning: Tuning, workdir: PathLike) -> None:
    """Checkpoints wait beside `workdir` until it is written, so the same call resumes a stopped one."""
    import_extra("tensorboardX", "train")
    check_labels([example.label for example in pairs.train])
    initial, features = _starting_points(tuning)
    refuse_overwriting(workdir, [*pairs.texts, features.path, initial.path if initial else None])
    meta: dict[str, Any] = {}
    with write_artifact(workdir, KIND, VERSION, meta) as folder:
        trunk = Trunk.read(initial.path) if initial else Trunk.record(tuning.trunk, TOKENIZER)
        encoder = CrossEncoder(trunk, tuning.dtype)
        rank = initial.meta["adapter_rank"] if initial else tuning.adapter_rank
        fit, dev = (_readable(part, encoder) for part in _divided(pairs, tuning))
        checkpoints = sidecar(workdir, "training")
        # A stopped run may go on in another precision.
        settings = {name: value for name, value in asdict(tuning).items() if name != "dtype"}
        _claim(checkpoints, [settings, fit, dev, initial and initial.digest, encoder.trunk.checksums])
        adapters = load_params(initial.path) if initial else None
        adapters = tune(encoder, rank, adapters, fit, dev, _loop_config(tuning, len(fit)), checkpoints)
        save_params(folder, adapters, half=True)
        encoder.trunk.write(folder)
        if tuning.copy_features:
            shutil.copytree(features.path, folder / FEATURES)
        stack, accuracy = _fit_stack(encoder, folder, features, dev)
        record = {"pairs": sum(example.real for example in fit), "dev_accuracy": accuracy}
        meta.update(family=ENTAILMENT, adapter_rank=rank, dtype=tuning.dtype, stack=stack, training=record)
    shutil.rmtree(checkpoints)


def _starting_points(tuning: Tuning) -> tuple[Artifact | None, Artifact]:
    initial = open_model(tuning.init) if tuning.init else None
    if initial and initial.meta["family"] != ENTAILMENT:
        raise UserError(f"{tuning.init}: has no cross-encoder to start from; leave out --init")
    name = tuning.features or (features_folder(initial) if initial else "fast")
    name = "fast" if name == "default" else name  # The default's feature model.
    features = open_model(name)
    if features.meta["family"] != feature_model.FAMILY:
        raise UserError(f"{name}: --features takes fast, or a model of another preset than {ENTAILMENT}")
    if not tuning.copy_features and name != "fast":
        raise UserError("--no-copy-features is for --features=fast alone")
    return initial, features


def _divided(pairs: Pairs, tuning: Tuning) -> tuple[list[LabelledPair], list[LabelledPair]]:
    fit, dev = list(pairs.train), list(pairs.dev)
    if not dev:
        held_out = (shuffled_ranks(fit, tuning.seed) % FOLDS == 0).tolist()
        fit, dev = (
            [e for e, out in zip(fit, held_out, strict=True) if out is side] for side in (False, True)
        )
    if tuning.generated:
        preset = choose_preset("fast", generated=tuning.generated, seed=tuning.seed)
        fit, _ = prepare(fit, preset, Resources(texts=pairs.texts))
    return fit, dev


def _readable(examples: list[LabelledPair], encoder: CrossEncoder) -> list[LabelledPair]:
    kept = [example for example in examples if len(encoder.both_ways(*example[:2])[0]) <= MAX_PIECES]
    if len(kept) < len(examples):
        _LOG.warning("skipped %d pairs of more than %d pieces", len(examples) - len(kept), MAX_PIECES)
    if not kept:
        raise UserError(f"no pair is at most {MAX_PIECES} pieces long; choose --preset=fast")
    return kept


def _claim(checkpoints: Path, job: Any) -> None:
    digest, record = hashlib.sha256(json.dumps(job).encode()).hexdigest(), checkpoints / "job"
    if record.exists() and record.read_text() != digest:
        raise UserError(f"{checkpoints}: holds a stopped run with other pairs or settings; remove it")
    with atomic_file(record) as stream:
        stream.write(digest.encode())


def _loop_config(tuning: Tuning, pairs: int) -> LoopConfig:
    steps = tuning.steps or max(_FEWEST_STEPS, _EPOCHS * math.ceil(pairs / tuning.batch_size))
    _LOG.info("%d steps on %d pairs", steps, pairs)
    return LoopConfig(
        steps,
        tuning.batch_size,
        tuning.learning_rate,
        warmup_steps=round(_WARMUP_SHARE * steps),
        decay=True,
        clip_norm=1.0,
        seed=tuning.seed,
        eval_every=math.ceil(steps / 2),
        checkpoint_every=100,
    )


def _fit_stack(
    encoder: CrossEncoder, folder: Path, features: Artifact, dev: Sequence[LabelledPair]
) -> tuple[list[float], float]:
    """A logistic regression on held-out pairs, which also calibrates; and its accuracy on them."""
    pairs = [example[:2] for example in dev]
    encoded = np.mean(encoder.read(encoder.weights(load_params(folder)), pairs).paraphrase, axis=1)
    own = feature_scores(feature_model.FeatureModel.read(features), pairs)
    signs, weights = np.transpose([(1 if example.label else -1, example.weight) for example in dev])
    margins = signs[:, None] * np.column_stack([encoded, own, np.ones(len(dev))])
    stack = minimize(
        lambda w: (
            np.logaddexp(0, -margins @ w) @ weights / weights.mean() + _PULL * np.sum((w - _USUAL_STACK) ** 2)
        ),
        _USUAL_STACK,
    ).x
    shares = [float(np.mean(scores > 0)) for scores in (margins @ stack, *margins.T[:2])]
    _LOG.info(
        "dev accuracy %.1f%% on %d pairs; the encoder alone %.1f%%, the features alone %.1f%%",
        *(100 * shares[0], len(dev), 100 * shares[1], 100 * shares[2]),
    )
    return stack.tolist(), shares[0]
