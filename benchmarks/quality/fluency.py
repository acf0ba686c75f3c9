"""How well a fluency model tells good swaps from bad ones, on model-labelled sentences.

python -m benchmarks.quality.fluency MODEL.npz

The weights and the threshold of `Fluency.change` were chosen on these same sentences.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from dge_jax.checks.fluency.model import CHANGE_THRESHOLD, Fluency
from paracore.text.tokens import words

SWAPS = Path(__file__).parents[1] / "sentences/swaps.jsonl"
KINDS = {"good": "good swap", "sense": "wrong sense", "form": "wrong form", "dropped": "dropped word"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--thresholds", type=float, nargs="+", default=[-0.75, CHANGE_THRESHOLD, -1.75])
    arguments = parser.parse_args()
    model = Fluency.load(arguments.model)
    rows = [json.loads(line) for line in SWAPS.read_text(encoding="utf-8").splitlines()]
    changes = {
        kind: np.array([model.change(words(row["source"]), words(row[kind])) for row in rows if kind in row])
        for kind in KINDS
    }
    for kind, name in KINDS.items():
        passed = ", ".join(
            f"{np.mean(changes[kind] >= least):.0%} at {least}" for least in arguments.thresholds
        )
        auc = np.mean(np.sign(changes["good"][:, None] - changes[kind])) / 2 + 0.5
        print(f"{name}: {len(changes[kind])} sentences, AUC against good swaps {auc:.2f}, passes {passed}")


if __name__ == "__main__":
    main()
