"""Trains a verifier on labels/, one stage at a time. The same command resumes.

python -m recipes.verifier.train STAGE WORK OUTPUT [--init MODEL]
"""

import argparse
import logging
import math
import random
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
from recipes.verifier.data import examples, labelled, utterance_examples, with_mended, written_examples


class Stage(NamedTuple):
    """`rounds` names files of labels/. `written` counts the sound written pairs, and the falsified.

    With `others`, a stage takes the mended candidates, and that share of the rest. `utterances` counts sound
    written pairs of users' messages, and `earlier` candidates of the round before, lest they be forgotten.
    """

    rounds: str
    epochs: float
    written: tuple[int, int]
    others: float | None = None
    learning_rate: float = 1e-3
    utterances: int = 0
    earlier: int = 0

    def examples(self) -> list[LabelledPair]:
        rows = labelled("train", self.rounds)
        chosen = rows if self.others is None else with_mended(rows, self.others)
        if self.earlier:
            chosen += random.Random(0).sample(labelled("train", self._round_before), self.earlier)
        return examples(chosen) + written_examples(*self.written) + utterance_examples(self.utterances)

    def dev(self) -> list[LabelledPair]:
        return examples(
            labelled("dev", f"[{self._round_before}{self.rounds}]" if self.earlier else self.rounds)
        )

    @property
    def _round_before(self) -> str:
        return str(int(self.rounds) - 1)


_STAGES = {
    "first": Stage("1", 2, (1200, 400)),
    "second": Stage("2", 1, (600, 200)),
    "third": Stage("[12]", 1, (3000, 200), 0.1),
    "fourth": Stage("3", 1, (800, 100), 1.0, 7e-4),
    "fifth": Stage("4", 1, (400, 50), 1.0, 7e-4, utterances=1300, earlier=1200),
}
_TRUNK, _DTYPE, _RANK, _BATCH_SIZE = "cross-encoder/nli-deberta-v3-base", "bfloat16", 16, 16
# Each is compiled once.
_WIDTHS = (22, 30, 40, 56, 76, 112)


def stack_of(verifier: Verifier, dev: list[LabelledPair]) -> dict[str, float]:
    """Fitted on real candidates of unseen sources alone, so that its output is their chance to be sound."""
    signals = verifier.signals([example[:2] for example in dev])
    fitted = LogisticRegression().fit(signals, [example.label for example in dev])
    return {**dict(zip(SIGNALS, fitted.coef_[0].tolist(), strict=True)), "bias": float(fitted.intercept_[0])}


def train(stage: Stage, init: Path | None, work: Path, output: Path) -> None:
    encoder = CrossEncoder(Trunk.record(_TRUNK, TOKENIZER), _DTYPE)
    encoder.widths = _WIDTHS
    fit, dev = (
        [e for e in own if len(encoder.both_ways(e.a, e.b)[0]) <= _WIDTHS[-1]]
        for own in (stage.examples(), stage.dev())
    )
    steps = math.ceil(stage.epochs * len(fit) / _BATCH_SIZE)
    config = LoopConfig(
        steps,
        _BATCH_SIZE,
        stage.learning_rate,
        40,
        decay=True,
        clip_norm=1.0,
        eval_every=steps,
        checkpoint_every=100,
    )
    adapters = tune(
        encoder, _RANK, load_params(init) if init else None, fit, dev, config, work, both_ways=True
    )
    meta: dict[str, Any] = {"family": VERIFIER, "adapter_rank": _RANK, "dtype": _DTYPE}
    with write_artifact(output, KIND, VERSION, meta) as folder:
        save_params(folder, adapters, half=True)
        encoder.trunk.write(folder)
        meta["stack"] = stack_of(Verifier(encoder, load_params(folder), {}), dev)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stage", choices=list(_STAGES))
    parser.add_argument("work", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--init", type=Path)
    given = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("paracore").setLevel(logging.INFO)
    keep_freed_memory()
    cache_compilations()
    train(_STAGES[given.stage], given.init, given.work, given.output)


if __name__ == "__main__":
    main()
