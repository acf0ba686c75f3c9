"""How well an identifier tells sound rewrites from faulty ones, by our labels and by people's ratings.

DGE_DATA=data python -m benchmarks.quality.verifier [--model verifier] [--split test]
"""

import argparse
import json
import random

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from dge_jax.pipeline.judges import LEAST_SOUNDNESS
from paracore.cli import runtime
from pid import Identifier
from recipes.files import data_folder, read_records
from recipes.verifier.data import labelled, written_pairs

WRITTEN, RATED = 200, 400
ERRORS = {"Semantic Error", "Linguistic Error"}


def on_candidates(identifier: Identifier, split: str) -> dict[str, float]:
    rows = labelled(split)
    found = identifier.predict_proba(row[:2] for row in rows)
    labels, bold = np.array([row.label for row in rows]), np.array([row.is_bold for row in rows])
    sound, clear, passed = labels == "sound", labels != "awkward", found >= LEAST_SOUNDNESS
    written = identifier.predict_proba(written_pairs()[-WRITTEN:])
    return {
        "candidates": len(rows),
        "auc_sound_against_faulty": roc_auc_score(sound[clear], found[clear]),
        "auc_sound_against_the_rest": roc_auc_score(sound, found),
        "above_0.9": int((found > 0.9).sum()),
        "sound_above_0.9": sound[found > 0.9].mean(),
        "sound_and_bold": int((sound & bold).sum()),
        "recall_bold": passed[sound & bold].mean(),
        "recall_other": passed[sound & ~bold].mean(),
        "recall_written": (written >= LEAST_SOUNDNESS).mean(),
        "recall_written_from_0.5": (written >= 0.5).mean(),
    }


def on_ratings(identifier: Identifier) -> dict[str, float]:
    draw, folder = random.Random(0), data_folder() / "rated"
    machine = draw.sample(read_records(folder / "parabank.jsonl.gz"), RATED)
    clear = [
        row
        for row in read_records(folder / "paraquality.jsonl.gz")
        if row["labels"] == ["Correct"] or set(row["labels"]) <= ERRORS
    ]
    crowd = draw.sample(clear, RATED)
    first, second = (
        identifier.predict_proba((row["a"], row["b"]) for row in rows) for rows in (machine, crowd)
    )
    return {
        "parabank_meaning_spearman": spearmanr(first, [row["meaning"] for row in machine]).statistic,
        "parabank_grammar_spearman": spearmanr(first, [row["grammar"] for row in machine]).statistic,
        "paraquality_auc": roc_auc_score([row["correct"] for row in crowd], second),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="verifier")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    given = parser.parse_args()
    runtime.keep_freed_memory()
    runtime.cache_compilations()
    identifier = Identifier.load(given.model, strict=True)
    for scores in (on_candidates(identifier, given.split), on_ratings(identifier)):
        print(json.dumps({name: round(value, 3) for name, value in scores.items()}), flush=True)


if __name__ == "__main__":
    main()
