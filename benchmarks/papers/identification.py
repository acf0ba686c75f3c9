"""Yin and Schütze's (2015) Table 1, Table 2 and Figure 1 on MSRP, with approximate-randomisation tests.

python -m benchmarks.papers.identification --embeddings vectors --phrase-table paraphrase-en.gz

`--embeddings` holds the folders `lexicon` and `statistical`, from `pid embed --phrases=...`.
`word` takes the first without its phrases.
"""

import argparse
import functools
from pathlib import Path

import numpy as np

from paracore.lexicon.wordnet import WordNet
from paracore.metrics.significance import approximate_randomization, bootstrap_interval, classifier_statistics
from paracore.text.tokens import words
from pid import Identifier
from pid.embeddings.vectors import Embeddings
from pid.features.featurizer import Featurizer
from pid.features.mt import MtMetrics
from pid.features.relations import build_relations
from pid.presets import FeaturePreset
from pid.training.cross_fitting import LabelledPair, train
from pid.training.labelled import read_labelled
from pid.training.recipe import choose_preset, load_phrase_table
from recipes.files import data_folder

# Accuracy and F1 in the paper: overall, then on the subset with phrases.
TABLE_1 = {
    "majority": ("66.5 / 79.9", "68.4 / 81.2"),
    "noweight": ("70.8 / 80.9", "71.3 / 82.3"),
    "mt": ("77.4 / 84.1", "77.2 / 83.9"),
    "ji-eisenstein": ("77.8 / 84.3", "74.9 / 82.7"),
    "word": ("77.5 / 83.9", "77.6 / 84.3"),
    "word+google": ("78.0 / 84.3", "79.5 / 85.3"),
    "word+phrase": ("78.7 / 84.8", "80.1 / 85.7"),
    "extended": ("", ""),
}
TABLE_2 = {
    "no weights": ({"scheme": "none"}, "74.6 / 81.5"),
    "TF-IDF": ({"scheme": "tf-idf", "backoff": "zero"}, "75.2 / 82.1"),
    "TF-KLD": ({"backoff": "zero"}, "77.4 / 84.2"),
    "TF-KLD-KNN": ({}, "78.7 / 84.8"),
    "TF-KLD-KNN, in sample": ({"in_sample": True}, ""),
}
FIGURE_1 = {
    "Zero": "zero",
    "Type-average": "type-average",
    "Context-average": "context-average",
    "KNN": "knn",
}


class Experiment:
    """Trains each system once, sharing the costly metrics between them."""

    def __init__(self, folder: Path, phrase_table: Path | None) -> None:
        self.embeddings = {source: Embeddings.load(folder / source) for source in ("lexicon", "statistical")}
        self.embeddings["none"] = self.embeddings["lexicon"].without_phrases()
        self.metrics = MtMetrics(WordNet.load(), load_phrase_table(phrase_table))
        self.metrics.features = functools.cache(self.metrics.features)
        self.splits = {
            split: list(zip(*read_labelled(data_folder() / f"msrp/msr_paraphrase_{split}.txt"), strict=True))
            for split in ("train", "test")
        }
        text = [sentence for pair, _ in self.splits["train"] for sentence in pair]
        self.relations = build_relations(self.embeddings["lexicon"].names, self.metrics.wordnet, [], text)
        self.run = functools.cache(self._run)

    def rows(self, split: str, subset: bool) -> list[tuple[tuple[str, str], bool]]:
        units = self.embeddings["lexicon"].units
        return [row for row in self.splits[split] if not subset or any(units(s) != words(s) for s in row[0])]

    def labels(self, subset: bool) -> np.ndarray:
        return np.array([label for _, label in self.rows("test", subset)])

    def _run(self, preset: FeaturePreset, subset: bool) -> tuple[np.ndarray, dict]:
        embeddings = self.embeddings[preset.phrases or "lexicon"] if preset.needs_embeddings else None
        featurizer = Featurizer(preset.groups, embeddings, self.relations, self.metrics)
        model = train(
            [LabelledPair(*pair, label) for pair, label in self.rows("train", subset)], preset, featurizer
        )
        return Identifier(model).predict([pair for pair, _ in self.rows("test", subset)]), model.record

    def cells(self, preset: FeaturePreset, subset: bool, against: FeaturePreset) -> list[str]:
        """Accuracy and F1, then the p-value of each against another system."""
        labels, ours, theirs = self.labels(subset), self.run(preset, subset)[0], self.run(against, subset)[0]
        metrics = ("accuracy", "f1")
        scores = [f"{100 * classifier_statistics(labels, ours, metric).score:.1f}" for metric in metrics]
        tests = [f"{approximate_randomization(labels, ours, theirs, metric):.3f}" for metric in metrics]
        return [" / ".join(scores), "" if preset == against else " / ".join(tests)]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def table_1(experiment: Experiment, subset: bool) -> None:
    sizes = [len(experiment.rows(split, subset)) for split in ("train", "test")]
    print(
        f"Table 1, {'subset' if subset else 'overall'}: {sizes[0]:,} training and {sizes[1]:,} test pairs\n"
    )
    rows = []
    for name, published in TABLE_1.items():
        preset = choose_preset(name)
        record = experiment.run(preset, subset)[1]
        k = str(record["k"]) if "vectors" in preset.groups and preset.weighting.scheme != "none" else ""
        cells = experiment.cells(preset, subset, choose_preset("mt"))
        rows.append([f"`{name}`", published[subset], *cells, f"{100 * record['dev_accuracy']:.1f}", k])
    print_table(["preset", "paper", "here", "p against `mt`", "dev accuracy", "k"], rows)


def table_2(experiment: Experiment) -> None:
    print("Table 2\n")
    full = choose_preset("word+phrase")
    rows = [
        [name, published, *experiment.cells(choose_preset(full.name, **changes), False, full)]
        for name, (changes, published) in TABLE_2.items()
    ]
    print_table(["weights", "paper", "here", "p against TF-KLD-KNN"], rows)


def figure_1(experiment: Experiment, path: Path) -> None:
    from matplotlib.figure import Figure

    presets = {name: choose_preset("word+phrase", backoff=backoff) for name, backoff in FIGURE_1.items()}
    print("Figure 1\n")
    rows = [[name, *experiment.cells(preset, False, presets["KNN"])] for name, preset in presets.items()]
    print_table(["back-off", "here", "p against KNN"], rows)
    figure = Figure(figsize=(7.5, 2.2), layout="constrained")
    for axes, metric, title in zip(
        figure.subplots(1, 2, sharey=True), ("accuracy", "f1"), ("Accuracy", "F1"), strict=True
    ):
        for name, preset in reversed(presets.items()):
            statistics = classifier_statistics(
                experiment.labels(False), experiment.run(preset, False)[0], metric
            )
            axes.plot(100 * np.array(bootstrap_interval(statistics)), [name, name], color="0.6")
            axes.plot(100 * statistics.score, name, "o", color="C0")
        axes.set_xlabel(f"{title} on MSRP test, with 95% interval")
        axes.margins(y=0.15)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embeddings", type=Path, required=True)
    parser.add_argument("--phrase-table", type=Path, help="Meteor's table, raw or compiled")
    parser.add_argument("--figure", type=Path, default=Path("docs/identification-backoffs.png"))
    flags = parser.parse_args()
    experiment = Experiment(flags.embeddings, flags.phrase_table)
    table_1(experiment, subset=False)
    table_1(experiment, subset=True)
    table_2(experiment)
    figure_1(experiment, flags.figure)


if __name__ == "__main__":
    main()
