"""Trains a verifier on labels/, and on any samples that a teacher has judged. The same command resumes.

python -m recipes.verifier.train RECIPE WORK OUTPUT [--init MODEL] [--samples FOLDER]
"""

import argparse
import logging
import math
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.linear_model import LogisticRegression

from paracore.cli.runtime import cache_compilations, keep_freed_memory
from paracore.pretrained.hub import Trunk
from paracore.pure import load_params, save_params
from paracore.storage.artifacts import write_artifact
from paracore.training.config import LoopConfig
from pid.entailment.encoder import TOKENIZER, CrossEncoder
from pid.entailment.verifier import SIGNALS, Verifier
from pid.stored import KIND, VERIFIER, VERSION
from pid.training.cross_fitting import LabelledPair
from pid.training.tuning import tune
from recipes.files import read_records
from recipes.verifier.data import examples, written_examples


class Recipe(NamedTuple):
    """`rounds` names the files of labels/, and one in `written_every` of the written pairs joins them."""

    trunk: str
    rank: int
    batch_size: int
    learning_rate: float
    epochs: float
    rounds: str = "*"
    written_every: int = 1


_BASE = "cross-encoder/nli-deberta-v3-base"
_RECIPES = {
    "first": Recipe(_BASE, 16, 16, 1e-3, 2, "1"),
    "second": Recipe(_BASE, 16, 16, 1e-3, 1, "2", 2),
    "teacher": Recipe("cross-encoder/nli-deberta-v3-large", 16, 48, 1e-3, 2),
    "distilled-base": Recipe(_BASE, 32, 64, 2e-3, 1),
    "distilled-xsmall": Recipe("cross-encoder/nli-deberta-v3-xsmall", 48, 64, 3e-3, 1),
}
_DTYPE, _LONGEST = "bfloat16", 144
# Later samples are more alike, and seldom faulty.
_ROUNDS = 130


def _judged(folder: Path) -> list[LabelledPair]:
    """The teacher's probabilities, as soft labels."""
    rows = (row for path in sorted(folder.glob("*.jsonl"))[:_ROUNDS] for row in read_records(path))
    scores: dict[tuple[str, str], Any] = {(row["source"], row["text"]): row["soundness"] for row in rows}
    return [LabelledPair(*pair, score, real=False) for pair, score in scores.items()]


def stack_of(verifier: Verifier, dev: list[LabelledPair]) -> dict[str, float]:
    """Fitted on real candidates of unseen sources alone, so that its output is their chance to be sound."""
    signals = verifier.signals([example[:2] for example in dev])
    fitted = LogisticRegression().fit(signals, [example.label for example in dev])
    return {**dict(zip(SIGNALS, fitted.coef_[0].tolist(), strict=True)), "bias": float(fitted.intercept_[0])}


def train(recipe: Recipe, fit: list[LabelledPair], init: Path | None, work: Path, output: Path) -> None:
    encoder = CrossEncoder(Trunk.record(recipe.trunk, TOKENIZER), _DTYPE)
    fit, dev = (
        [e for e in own if len(encoder.both_ways(e.a, e.b)[0]) <= _LONGEST] for own in (fit, examples("dev"))
    )
    steps = math.ceil(recipe.epochs * len(fit) / recipe.batch_size)
    config = LoopConfig(
        steps, recipe.batch_size, recipe.learning_rate, 40, decay=True, clip_norm=1.0, eval_every=steps
    )
    adapters = tune(
        encoder, recipe.rank, load_params(init) if init else None, fit, dev, config, work, both_ways=True
    )
    meta: dict[str, Any] = {"family": VERIFIER, "adapter_rank": recipe.rank, "dtype": _DTYPE}
    with write_artifact(output, KIND, VERSION, meta) as folder:
        save_params(folder, adapters, half=True)
        encoder.trunk.write(folder)
        meta["stack"] = stack_of(Verifier(encoder, load_params(folder), {}), dev)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recipe", choices=list(_RECIPES))
    parser.add_argument("work", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--init", type=Path)
    parser.add_argument("--samples", type=Path)
    given = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("paracore").setLevel(logging.INFO)
    keep_freed_memory()
    cache_compilations()
    recipe, judged = _RECIPES[given.recipe], _judged(given.samples) if given.samples else []
    fit = examples("train", recipe.rounds) + written_examples()[:: recipe.written_every] + judged
    train(recipe, fit, given.init, given.work, given.output)


if __name__ == "__main__":
    main()
