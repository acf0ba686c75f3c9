"""Whether the swaps that a strict model offers from a user's dictionary fit their place, by SWORDS' raters.

    DGE_DATA=data python -m benchmarks.quality.swaps [--model default]

Each word in context is given, as a dictionary of lemmas, one substitute that most raters accept and one that
none does. A swap is offered if it can take the word's form, and the verifier finds that it fits.
"""

import argparse
import json
import random
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from dge_jax.decoding.searcher import SearchOptions
from dge_jax.dictionary.build.inflection import lemmas
from dge_jax.model.generator import load_generator
from dge_jax.options import Options
from dge_jax.pipeline.editor import Editor
from paracore.cli import runtime
from paracore.text.sentences import sentence_spans
from recipes.files import data_folder, read_records


def fit_of(editor: Editor, row: dict[str, Any], substitute: str) -> float:
    """0 for a swap that is not offered."""
    context, word = row["context"], row["target"].lower()
    start, end = next(span for span in sentence_spans(context) if span[1] > row["offset"])
    options = Options.of(dictionary=[(lemma, substitute) for lemma in sorted(lemmas(word)) or [word]])
    swaps = [
        s for parsed in editor.parsed([context[start:end]], options) for s in editor.swaps(parsed, options)
    ]
    return max(
        (swap.fit for swap in swaps if swap.given and swap.start == row["offset"] - start), default=0.0
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="default")
    runtime.keep_freed_memory()
    runtime.cache_compilations()
    editor, draw = Editor(load_generator(parser.parse_args().model), SearchOptions()), random.Random(0)
    found = []
    for row in read_records(data_folder() / "lexsub" / "swords_dev.jsonl.gz"):
        good = [word for word, share in row["substitutes"].items() if share > 0.5]
        bad = [word for word, share in row["substitutes"].items() if share == 0]
        if good and bad:
            found.append([fit_of(editor, row, draw.choice(words)) for words in (good, bad)])
    fits = np.array(found)
    scores = {
        "words": len(fits),
        "accepted_offered": (fits[:, 0] > 0).mean(),
        "rejected_offered": (fits[:, 1] > 0).mean(),
        "auc": roc_auc_score([True, False] * len(fits), fits.ravel()),
    }
    print(json.dumps({name: round(value, 3) for name, value in scores.items()}))


if __name__ == "__main__":
    main()
