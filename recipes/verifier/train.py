"""Rebuilds the bundled verifier from labels.tsv. The same command resumes it.

python -m recipes.verifier.train WORK
"""

import logging
import sys
from pathlib import Path
from typing import Any

from sklearn.linear_model import LogisticRegression

from paracore.cli.runtime import cache_compilations, keep_freed_memory
from paracore.pretrained.hub import Trunk
from paracore.pure import load_params, save_params
from paracore.storage.artifacts import write_artifact
from paracore.training.config import LoopConfig
from pid.entailment.encoder import TOKENIZER, CrossEncoder
from pid.entailment.verifier import SIGNALS, Verifier
from pid.stored import KIND, VERIFIER, VERSION, bundled_folder
from pid.training.tuning import tune
from recipes.verifier.data import examples, written_examples

_TRUNK, _RANK, _DTYPE = "cross-encoder/nli-deberta-v3-base", 16, "bfloat16"
_LOOP = LoopConfig(
    steps=900,
    batch_size=16,
    learning_rate=1e-3,
    warmup_steps=30,
    decay=True,
    clip_norm=1.0,
    eval_every=900,
    checkpoint_every=50,
)


def _stack(verifier: Verifier) -> dict[str, float]:
    """Fitted on real candidates of unseen sources alone, so that its output is their chance to be sound."""
    dev = examples("dev")
    signals = verifier.signals([example[:2] for example in dev])
    fitted = LogisticRegression().fit(signals, [example.label for example in dev])
    return {**dict(zip(SIGNALS, fitted.coef_[0].tolist(), strict=True)), "bias": float(fitted.intercept_[0])}


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("paracore").setLevel(logging.INFO)
    keep_freed_memory()
    cache_compilations()
    encoder = CrossEncoder(Trunk.record(_TRUNK, TOKENIZER), _DTYPE)
    fit, work = examples("train") + written_examples(), Path(sys.argv[1])
    adapters = tune(encoder, _RANK, None, fit, examples("dev"), _LOOP, work, both_ways=True)
    meta: dict[str, Any] = {"family": VERIFIER, "adapter_rank": _RANK, "dtype": _DTYPE}
    with write_artifact(bundled_folder(VERIFIER), KIND, VERSION, meta) as folder:
        save_params(folder, adapters, half=True)
        encoder.trunk.write(folder)
        meta["stack"] = _stack(Verifier(encoder, load_params(folder), {}))


if __name__ == "__main__":
    main()
