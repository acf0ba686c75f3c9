"""The scores of one corpus's runs, as `dge evaluate` gives them, with Meteor's table read once."""

import hashlib
import itertools
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from benchmarks.papers.generation.runs import Run
from dge_jax.jobs.evaluate import TRIALS, load_table
from paracore.lexicon.wordnet import WordNet
from paracore.metrics.significance import paired_test
from paracore.metrics.statistics import Statistics
from paracore.metrics.table import METRICS, Texts
from paracore.readers import Pair, read_pairs
from paracore.storage.files import atomic_file

BEAMS, COPY = ("1", "10"), ("copy", "")
Row = dict[str, Any]
# A system, and a beam or the name of an ablation.
Key = tuple[str, str]


def scores(runs: list[Run]) -> list[Row]:
    pairs = list(read_pairs(runs[0].corpus.test))
    outputs = {COPY: [pair.a for pair in pairs]}
    outputs |= {(run.system, how): texts for run in runs for how, texts in run.read()["texts"].items()}
    digest = hashlib.sha256(json.dumps(list(outputs.items())).encode()).hexdigest()[:12]
    stored = runs[0].workdir / f"{runs[0].corpus.name}-scores-{digest}.json"
    if not stored.exists():
        with atomic_file(stored) as stream:
            stream.write(json.dumps(rows(statistics(outputs, pairs))).encode())
    return json.loads(stored.read_bytes())


def meteor_texts(outputs: Collection[list[str]], pairs: list[Pair], file: Path | None = None) -> list[Texts]:
    """Each system's outputs, with WordNet and the part of Meteor's table that any of them can use."""
    sources, references = [pair.a for pair in pairs], [pair.references for pair in pairs]
    wordnet, (table, _) = WordNet.load(), load_table(file, itertools.chain(*outputs, *references))
    return [Texts(own, sources, references, wordnet=wordnet, table=table) for own in outputs]


def statistics(outputs: dict[Key, list[str]], pairs: list[Pair]) -> dict[Key, dict[str, Statistics]]:
    found = {}
    for key, texts in zip(outputs, meteor_texts(outputs.values(), pairs), strict=True):
        found[key] = texts.bleu_family
        if key == COPY or key[1] in BEAMS:
            found[key]["meteor"] = METRICS["meteor"].statistics(texts)
    return found


def rows(found: dict[Key, dict[str, Statistics]]) -> list[Row]:
    """A system is tested against `seq2seq` at its beam, and an ablation against its own greedy output."""
    result = []
    for (system, how), metrics in found.items():
        row: Row = {"system": system, "how": how, **{name: each.score for name, each in metrics.items()}}
        baseline = ("seq2seq", how) if how in BEAMS else (system, "1")
        if baseline in found and baseline != (system, how):
            tested = [name for name in ("bleu", "meteor", "ibleu") if name in metrics]
            row["p"] = [paired_test(metrics[name], found[baseline][name], TRIALS) for name in tested]
        result.append(row)
    return result
