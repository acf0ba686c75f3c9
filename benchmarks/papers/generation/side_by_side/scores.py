"""Scores what `side_by_side` wrote: on dev every way to choose an output, on test each run's best way.

    DGE_DATA=data python -m benchmarks.papers.generation.side_by_side.scores outputs/*.jsonl [--test]

`medium`, `light` and `heavy` are the top of that tag's beam, and `changed` the first in it that is no copy.
`mark` writes the best entry, and `chosen mark` the one of the best few that a small scorer prefers.
`consensus` is minimum Bayes risk decoding for iBLEU, among all of a sentence's beams. `reranked` chooses
among its beams and `--samples`, with weights learnt on dev. `--pool` adds a second network's beams.
"""

import argparse
import functools
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.papers.generation.scoring import meteor_texts
from benchmarks.papers.generation.side_by_side.reranking import Candidates, Reranker, candidates
from benchmarks.papers.generation.side_by_side.systems import baseline_of, held_out
from dge_jax.jobs.evaluate import TRIALS
from paracore.metrics.bleu import IBLEU_ALPHA, generation_statistics, split_words
from paracore.metrics.ngrams import bleu
from paracore.metrics.significance import paired_test
from paracore.metrics.statistics import Statistics
from paracore.metrics.table import METRICS
from paracore.readers import read_pairs
from recipes.files import data_folder

_TAGS, _RUNNERS_UP = ("medium", "light", "heavy"), 3


class Split:
    """One run's searches of one file."""

    def __init__(self, records: Sequence[Mapping[str, Any]], name: str) -> None:
        self.pairs = pairs = list(read_pairs(held_out(data_folder(), records[0]["corpus"], name)))
        self.sources, self.references = [pair.a for pair in pairs], [pair.references for pair in pairs]
        self.searches = {record["search"]: record for record in records if record["split"] == name}
        self.marked = [search for search in self.searches if search.startswith("mark")]
        self.beams = [search for search in self.searches if not search.endswith("samples")]

    def statistics(self, outputs: Sequence[str]) -> dict[str, Statistics]:
        return generation_statistics(outputs, self.sources, self.references)

    def listed(self, search: str, number: int) -> list[tuple[str, float]]:
        return self.searches[search]["outputs"][number] or self.searches["medium"]["outputs"][number]

    def tops(self, search: str, changed: bool = False) -> list[str]:
        tops = []
        for number, source in enumerate(self.sources):
            texts = [text for text, _ in self.listed(search, number)] or [source]
            words, *others = split_words([source, *texts])
            tops.append(texts[next((n for n, own in enumerate(others) if own != words), 0) if changed else 0])
        return tops

    def consensus(self, number: int) -> str:
        """Each tag's best few stand in for the references."""
        lists = {search: self.listed(search, number)[:_RUNNERS_UP] for search in self.beams}
        voters = split_words([text for tag in _TAGS for text, _ in lists.get(tag, [])])
        texts = list(dict.fromkeys(text for found in lists.values() for text, _ in found)) or [
            self.sources[number]
        ]
        source, *candidates = split_words([self.sources[number], *texts])
        gains = [
            IBLEU_ALPHA * sum(bleu(words, voter) for voter in voters) / max(len(voters), 1)
            - (1 - IBLEU_ALPHA) * bleu(words, source)
            for words in candidates
        ]
        return texts[int(np.argmax(gains))]

    @functools.cached_property
    def candidates(self) -> list[Candidates]:
        return [
            candidates(source, {search: self.listed(search, number) for search in sorted(self.searches)})
            for number, source in enumerate(self.sources)
        ]

    @functools.cached_property
    def reranker(self) -> Reranker:
        return Reranker(self.candidates, self.sources, self.references)

    def mark_features(self) -> np.ndarray:
        """[sentences, choices, features] of the unmarked output and then of each marked one."""
        rows = []
        for number, source in enumerate(self.sources):
            voters = [self.listed(tag, number)[0][0] for tag in _TAGS]
            for search in ("medium", *self.marked):
                text, score = self.listed(search, number)[0]
                mark = self.searches[search]["marks"][number] if search in self.marked else None
                (old, new, start, _), trust = mark or (([], [], 0, False), 1)
                words, *others = split_words([text, source, *voters])
                overlaps = [bleu(words, other) for other in others]
                about_entry = [bool(mark), trust, math.log(trust - 0.99), len(old), len(new), start == 0]
                rows.append([*about_entry, score, len(words) / len(others[0]), overlaps[0] ** 2, *overlaps])
        return np.array(rows, float).reshape(len(self.sources), 1 + len(self.marked), -1)

    def mark_outputs(self) -> list[list[str]]:
        return [self.tops(search) for search in ("medium", *self.marked)]

    def mark_gains(self) -> np.ndarray:
        """[sentences, choices]: the corpus's iBLEU if that one sentence had that output, not its unmarked."""
        base, *others = (self.statistics(outputs)["ibleu"] for outputs in self.mark_outputs())
        return np.stack(
            [base.formula(base.rows.sum(axis=0) - base.rows + own.rows) for own in (base, *others)], 1
        )


def read_searches(file: Path) -> list[dict[str, Any]]:
    """A search is one line, often longer than `read_lines` takes."""
    with file.open(encoding="utf-8") as stream:
        return list(map(json.loads, stream))


def pooled(records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A second network's beams by tag, renamed so that they stand beside the first's."""
    return [{**own, "search": f"pooled {own['search']}"} for own in records if own["search"] in _TAGS]


def chosen_marks(dev: Split, split: Split) -> list[str]:
    """The scorer learns on dev, so dev's own choices are made out of fold."""
    features, gains = dev.mark_features(), dev.mark_gains()
    inputs = (features - features.mean(axis=1, keepdims=True)).reshape(gains.size, -1)
    wanted = (gains - gains.mean(axis=1, keepdims=True)).ravel()
    scorer = make_pipeline(StandardScaler(), RidgeCV())
    if split is dev:
        predicted = cross_val_predict(
            scorer, inputs, wanted, groups=np.arange(gains.size) // gains.shape[1], cv=GroupKFold(5)
        )
    else:
        features = split.mark_features()
        predicted = scorer.fit(inputs, wanted).predict(features.reshape(-1, inputs.shape[1]))
    outputs = split.mark_outputs()
    return [
        outputs[best][number]
        for number, best in enumerate(predicted.reshape(-1, len(outputs)).argmax(axis=1))
    ]


def ways(dev: Split) -> list[str]:
    tags = [tag for tag in _TAGS if tag in dev.searches]
    return [
        *tags,
        *["changed", "consensus"] * (len(tags) > 1),
        *["mark", "chosen mark"] * bool(dev.marked),
        *["reranked"] * (len(dev.beams) < len(dev.searches)),
    ]


def outputs_by(way: str, dev: Split, split: Split) -> list[str]:
    if way == "consensus":
        return list(map(split.consensus, range(len(split.sources))))
    if way == "reranked":
        return dev.reranker.out_of_fold() if split is dev else dev.reranker.choose(split.candidates)
    if way == "chosen mark":
        return chosen_marks(dev, split)
    return split.tops({"changed": "medium", "mark": "mark 1"}.get(way, way), changed=way == "changed")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--test", action="store_true", help="also score test, with significance")
    parser.add_argument("--ways", nargs="+", help="only these, beside medium")
    parser.add_argument("--pool", type=Path, help="another run's searches of the same corpus")
    parser.add_argument("--meteor-table", type=Path, help="adds METEOR on test")
    given = parser.parse_args()
    tested: dict[str, dict[str, Statistics]] = {}

    def show(run: str, split: str, way: str, found: Mapping[str, Statistics]) -> None:
        scores = {name: round(each.score, 2) for name, each in found.items()}
        print(json.dumps({"run": run, "split": split, "way": way, **scores}), flush=True)

    pool = pooled(read_searches(given.pool)) if given.pool else []
    for file in given.files:
        if not (records := read_searches(file)):
            continue
        records += pool
        dev, test = Split(records, "dev"), Split(records, "test")
        allowed = [way for way in ways(dev) if way == "medium" or way in (given.ways or [way])]
        on_dev = {way: dev.statistics(outputs_by(way, dev, dev)) for way in allowed}
        for way, found in on_dev.items():
            show(file.stem, "dev", way, found)
        if given.test:
            _, best = max((found["ibleu"].score, way) for way, found in on_dev.items())
            outputs = outputs_by(best, dev, test)
            tested[file.stem] = test.statistics(outputs)
            if given.meteor_table:
                (texts,) = meteor_texts([outputs], test.pairs, given.meteor_table)
                tested[file.stem]["meteor"] = METRICS["meteor"].statistics(texts)
            show(file.stem, "test", best, tested[file.stem])
    for run, found in tested.items():
        if (baseline := baseline_of(run)) != run and baseline in tested:
            names = [name for name in ("bleu", "meteor", "ibleu") if name in found]
            p = {name: paired_test(found[name], tested[baseline][name], TRIALS) for name in names}
            print(json.dumps({"run": run, "against": baseline, "p": p}))


if __name__ == "__main__":
    main()
