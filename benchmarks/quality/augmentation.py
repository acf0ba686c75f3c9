"""What `dge augment` does for a classifier that has a few examples of each intent.

python -m benchmarks.quality.augmentation --work FOLDER --split test [flags of dge augment]

Each draw takes its examples from the training file. --split dev, for tuning, scores on other rows of that
file. FOLDER keeps the augmented files, so a second run resumes; use another folder for other flags. It also
gets `to-label.tsv`, a shuffled sample of new lines beside their sources.
"""

import argparse
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from benchmarks.processes import DGE, PEER_SCRIPTS, environment, measure, measure_job
from paracore.pretrained.sentence_encoder import SentenceEncoder
from paracore.readers import read_sentences
from recipes.files import data_folder, write_lines, write_records

Rows = list[tuple[str, str]]
_DEV_ROWS, _ROWS_TO_LABEL = 3000, 200


def read(path: Path) -> Rows:
    return [(row.text, row.fields["label"]) for row in read_sentences(path) if row.text]


def by_intent(rows: Rows, seed: int) -> list[Rows]:
    groups = defaultdict(list)
    for row in random.Random(seed).sample(rows, len(rows)):
        groups[row[1]].append(row)
    return [groups[label] for label in sorted(groups)]


def ours(few: Rows, stem: Path, flags: Sequence[str]) -> list[tuple[str, str, str]]:
    """The new lines, as source, text and label."""
    source, output = stem.with_suffix(".jsonl"), stem.with_suffix(".augmented.jsonl")
    if not output.exists():
        write_records(
            source, ({"text": text, "label": label, "row": n} for n, (text, label) in enumerate(few))
        )
        measure(*DGE, "augment", f"--input={source}", f"--output={output}", *flags)
    rows = ((*few[row.fields["row"]], row.text) for row in read_sentences(output))
    return [(source, text, label) for source, label, text in rows if text != source]


def peer(few: Rows, python: Path, n: int, seed: int) -> Rows:
    work = {"texts": [text for text, _ in few], "n": n, "seed": seed}
    lines = measure_job(python, PEER_SCRIPTS / "nlpaug_lines.py", "augment", work).report["lines"]
    return [(text, label) for (_, label), texts in zip(few, lines, strict=True) for text in texts]


def remembering(encoder: SentenceEncoder) -> Callable[[Sequence[str]], np.ndarray]:
    known: dict[str, np.ndarray] = {}

    def embed(texts: Sequence[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, encoder(new), strict=True))
        return np.array([known[text] for text in texts])

    return embed


def accuracies(train: Rows, held_out: Rows, embed: Callable[[Sequence[str]], np.ndarray]) -> list[float]:
    scores = []
    for features in (TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), FunctionTransformer(embed)):
        classifier = make_pipeline(features, LogisticRegression(C=10, max_iter=1000))
        classifier.fit(*zip(*train, strict=True))
        scores.append(100 * classifier.score(*zip(*held_out, strict=True)))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--sets", nargs="+", default=["banking77", "snips"])
    parser.add_argument("--intents", type=int, help="only the first so many")
    for name, default in {"shots": 2, "n": 8, "draws": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    flags, passed_on = parser.parse_known_args()
    python, embed = environment(flags.work / "nlpaug", ["nlpaug==1.1.11"]), remembering(SentenceEncoder())
    written = []
    print("| set | training lines | count | TF-IDF | gain, least to most | MiniLM | gain, least to most |")
    print("|---|---|---|---|---|---|---|")
    for name in flags.sets:
        folder, results = data_folder() / "intents" / name, defaultdict(list)
        rows = read(folder / "train.csv")
        intents = sorted({label for _, label in rows})[: flags.intents]
        rows = [row for row in random.Random(0).sample(rows, len(rows)) if row[1] in intents]
        cut = min(_DEV_ROWS, len(rows) // 3)
        held_out = (
            rows[:cut] if flags.split == "dev" else [r for r in read(folder / "test.csv") if r[1] in intents]
        )
        for draw in range(flags.draws):
            # Tuning sees other examples than the test does.
            groups = by_intent(rows[cut:], draw if flags.split == "test" else 1000 + draw)
            few = [row for group in groups for row in group[: flags.shots]]
            stem = flags.work / f"{name}-{flags.split}-{draw}"
            new = ours(few, stem, [f"--n={flags.n}", f"--seed={draw}", *passed_on])
            written += new
            print(f"{stem.name}: {len(new) / (flags.n * len(few)):.1%} delivered", file=sys.stderr)
            real = [row for group in groups for row in group[flags.shots : flags.shots * (1 + flags.n)]]
            added = {
                "The examples alone": [],
                "With `dge augment`": [(text, label) for _, text, label in new],
            }
            added |= {"With nlpaug": peer(few, python, flags.n, draw), "With real examples": real}
            for system, lines in added.items():
                results[system].append([len(few + lines), *accuracies(few + lines, held_out, embed)])
        for system, scores in results.items():
            means, gains = np.mean(scores, axis=0), np.subtract(scores, results["The examples alone"])
            cells = [f"{means[k]:.1f} | {gains[:, k].min():+.1f} to {gains[:, k].max():+.1f}" for k in (1, 2)]
            print(f"| {name} | {system} | {means[0]:.0f} | {' | '.join(cells)} |", flush=True)
    sample = random.Random(0).sample(written, min(_ROWS_TO_LABEL, len(written)))
    lines = ("\t".join(" ".join(cell.split()) for cell in row) for row in sample)
    write_lines(flags.work / "to-label.tsv", ["source\tparaphrase\tintent", *lines])


if __name__ == "__main__":
    main()
