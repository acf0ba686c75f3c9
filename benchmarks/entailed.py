"""How often a top result is changed, keeps every protected string, and is entailed both ways.

    python -m benchmarks.entailed --peer-python peers/bin/python [--split test] [--systems fast prompted]

The judge is facebook/bart-large-mnli. `prompted` is google/flan-t5-base, of whose beam the first output that
is no copy is taken. No glossary is given, and an abstention counts as a copy.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from benchmarks.data import sentence_texts
from benchmarks.processes import measure_job
from dge_jax import Paraphraser
from dge_jax.constraints.promises import copy_key
from dge_jax.data.usage import Usage
from dge_jax.model.generator import model_folder
from paracore.metrics.bleu import generation_scores
from paracore.text.protected import protected_spans

HERE = Path(__file__).parent


def ask_peer(python: Path, job: str, rows: list) -> list:
    return measure_job(python, HERE / "peers" / "judge.py", job, rows).report["results"]


def top_results(system: str, texts: list[str], python: Path) -> list[str]:
    if system == "prompted":
        found = ask_peer(python, "prompt", texts)
    else:
        found = [
            [p.text for p in result.paraphrases] for result in Paraphraser.load(system).paraphrase(texts, 1)
        ]
    return [
        next((output for output in outputs if copy_key(output) != copy_key(text)), text)
        for text, outputs in zip(texts, found, strict=True)
    ]


def scores(texts: list[str], outputs: list[str], python: Path) -> tuple[dict[str, Any], set[str]]:
    """Percentages of all sentences, each within the one before; and the sentences that pass."""
    changed = [(text, output) for text, output in zip(texts, outputs, strict=True) if text != output]
    is_common = Usage.load(model_folder("fast")).common.__contains__
    kept = [
        (a, b)
        for a, b in changed
        if all(a[span.start : span.end] in b for span in protected_spans(a, is_common))
    ]
    verdicts = ask_peer(python, "judge", [way for pair in kept for way in (pair, pair[::-1])])
    passed = [text for number, (text, _) in enumerate(kept) if all(verdicts[2 * number : 2 * number + 2])]
    shares = {"changed": changed, "and_kept": kept, "and_entailed": passed}
    self_bleu = generation_scores(outputs, texts, [[text] for text in texts])["self_bleu"]
    return {name: 100 * len(rows) / len(texts) for name, rows in shares.items()} | {
        "self_bleu": self_bleu
    }, set(passed)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer-python", type=Path, required=True, help="an environment with transformers")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--systems", nargs="+", default=["default", "prompted"])
    parser.add_argument("--show", action="store_true", help="print each sentence's top result")
    given = parser.parse_args()
    texts = sentence_texts(given.split)
    for system in given.systems:
        outputs = top_results(system, texts, given.peer_python)
        row, passed = scores(texts, outputs, given.peer_python)
        for text, output in zip(texts, outputs, strict=True) if given.show else ():
            print("pass" if text in passed else "fail", text, output, sep="\t")
        print(json.dumps({"system": system, **row}), flush=True)


if __name__ == "__main__":
    main()
