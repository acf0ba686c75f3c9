"""Lists of Quora questions whose duplicates are known, and the pairwise scores of a grouping."""

import functools
import random
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from sklearn.metrics.cluster import pair_confusion_matrix

from paracore.readers import read_pairs
from recipes.files import data_folder
from recipes.pid_fast.data import QUORA

# The rule of the `clean` split: by the smallest question id of a cluster, of which five questions are kept.
_SPLITS, _MODULUS, _MEMBERS = {"dev": {1}, "train": set(range(2, 25))}, 25, 5


class Graph(NamedTuple):
    texts: dict[int, str]
    clusters: DisjointSet
    non_duplicates: dict[int, list[int]]


@functools.cache
def _graph() -> Graph:
    graph = Graph({}, DisjointSet(), defaultdict(list))
    for pair in read_pairs(data_folder() / QUORA):
        a, b = int(pair.fields["qid1"]), int(pair.fields["qid2"])
        for qid, text in ((a, pair.a), (b, pair.b)):
            graph.texts[qid] = " ".join(text.split())
            graph.clusters.add(qid)
        if pair.label:
            graph.clusters.merge(a, b)
        else:
            graph.non_duplicates[a].append(b)
            graph.non_duplicates[b].append(a)
    return graph


def mixed_list(split: str, count: int) -> tuple[list[str], list[int]]:
    """`count` clusters among the questions labelled as their non-duplicates, and each line's true cluster."""
    texts, clusters, non_duplicates = _graph()
    ours = sorted(sorted(c) for c in clusters.subsets() if len(c) > 1 and min(c) % _MODULUS in _SPLITS[split])
    if split == "dev":
        kept = {pair.a for pair in read_pairs(data_folder() / "quora/clean/dev.jsonl")}
        ours = [cluster for cluster in ours if texts[cluster[0]] in kept]
    draw = random.Random(0)
    members = [qid for cluster in draw.sample(ours, min(count, len(ours))) for qid in cluster[:_MEMBERS]]
    others = [other for qid in members for other in non_duplicates[qid]]
    lines = list({texts[qid]: clusters[qid] for qid in (*others, *members) if texts[qid]}.items())
    draw.shuffle(lines)
    return [text for text, _ in lines], [cluster for _, cluster in lines]


def pairwise(truth: list[int], groups: list[int]) -> tuple[float, float, float]:
    """Precision, recall and F1 over the pairs of lines that share a group."""
    (_, wrong), (missed, right) = pair_confusion_matrix(truth, groups)
    return right / max(right + wrong, 1), right / (right + missed), 2 * right / (2 * right + wrong + missed)


def f1_interval(truth: list[int], ours: list[int], theirs: list[int]) -> tuple[float, float]:
    """The 95% bootstrap interval of our F1 less theirs, over the sets of lines that any grouping connects."""
    parts = DisjointSet(range(len(truth)))
    for labels in (truth, ours, theirs):
        first: dict[int, int] = {}
        for line, label in enumerate(labels):
            parts.merge(line, first.setdefault(label, line))

    def pairs(lines: set[int], *groupings: list[int]) -> int:
        sizes = Counter(tuple(labels[line] for labels in groupings) for line in lines)
        return sum(size * (size - 1) // 2 for size in sizes.values())

    columns = ((truth,), (ours,), (theirs,), (truth, ours), (truth, theirs))
    counts = np.array([[pairs(part, *column) for column in columns] for part in parts.subsets()])
    draws = np.random.default_rng(0).multinomial(len(counts), [1 / len(counts)] * len(counts), 2000)
    true, our, their, our_right, their_right = (draws @ counts).T
    low, high = np.quantile(2 * our_right / (true + our) - 2 * their_right / (true + their), [0.025, 0.975])
    return low, high
