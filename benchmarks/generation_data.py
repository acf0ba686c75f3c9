"""Writes a training mix of questions, statements and requests, from $DGE_DATA and recipes/default/close.

python -m benchmarks.generation_data --output mixed

train.jsonl is for a first stage of training; more.jsonl, with other questions, is for a second.
"""

import argparse
import difflib
import json
import random
from collections.abc import Iterable
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from benchmarks.data import sentence_texts
from paracore.readers import read_pairs
from paracore.text.tokens import words
from recipes.files import data_folder, write_lines

TextPair = tuple[str, str]
HERE = Path(__file__).parent
_COUNTS = {"quora": 11_000, "paws": 800, "msrp": 400, "captions": 300}
_WRITTEN_FOR_DEV, _QUORA_FOR_DEV, _WRITTEN_REPEATS = 120, 180, 2
_MORE_QUORA = 24_000
_MOST_WORDS, _TOO_ALIKE = 26, 0.5


def likeness(a: str, b: str) -> float:
    return difflib.SequenceMatcher(None, words(a), words(b), autojunk=False).ratio()


def paraphrases(path: Path, least: float, most: float) -> list[TextPair]:
    """Short pairs of about equal length, since the others mostly add or drop a detail."""
    pairs = [(pair.a, b) for pair in read_pairs(path) if pair.label is not False for b in pair.references]
    return [
        (a, b)
        for a, b in pairs
        if max(lengths := [len(words(a)), len(words(b))]) <= min(_MOST_WORDS, 1.25 * min(lengths))
        and "``" not in a + b
        and least <= likeness(a, b) <= most
    ]


def one_of_each_cluster(pairs: list[TextPair], draw: random.Random) -> list[TextPair]:
    """Lest a few much-asked questions fill the sample."""
    clusters = DisjointSet(text for pair in pairs for text in pair)
    for pair in pairs:
        clusters.merge(*pair)
    return list({clusters[a]: (a, b) for a, b in draw.sample(pairs, len(pairs))}.values())


def written_pairs() -> list[TextPair]:
    """The model-written pairs, less any that shares half its words with a sentence kept for scoring."""
    held_out = [set(words(text)) for text in sentence_texts("test")]

    def is_new(text: str) -> bool:
        own = set(words(text))
        return all(len(own & other) < _TOO_ALIKE * len(own | other) for other in held_out)

    files = sorted((HERE.parent / "recipes/default/close").glob("*.tsv"))
    return [(p.a, p.b) for file in files for p in read_pairs(file) if is_new(p.a) and is_new(p.b)]


def write_pairs(path: Path, pairs: Iterable[TextPair]) -> None:
    write_lines(path, (json.dumps({"source": a, "target": b}) for a, b in pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    output, data, draw = parser.parse_args().output, data_folder(), random.Random(0)
    output.mkdir(parents=True, exist_ok=True)
    quora = [(pair.a, pair.b) for pair in read_pairs(data / "quora/clean/train.jsonl.gz")]
    public = {
        "quora": [pair for pair in one_of_each_cluster(quora, draw) if 0.35 <= likeness(*pair) < 1],
        "paws": paraphrases(data / "paws/train.tsv", 0, 0.85),
        "msrp": paraphrases(data / "msrp/msr_paraphrase_train.txt", 0.55, 0.9),
        "captions": paraphrases(data / "captions/coco_train.json.gz", 0.7, 0.9),
    }
    chosen = {name: draw.sample(pairs, min(len(pairs), _COUNTS[name])) for name, pairs in public.items()}
    written = written_pairs()
    draw.shuffle(written)
    dev, chosen["written"] = written[:_WRITTEN_FOR_DEV], written[_WRITTEN_FOR_DEV:]
    print(json.dumps({name: len(pairs) for name, pairs in chosen.items()}))
    both_ways = [way for pair in chosen.pop("written") for way in (pair, pair[::-1])]
    either_way = [(*draw.sample(pair, 2),) for pairs in chosen.values() for pair in pairs]
    write_pairs(output / "train.jsonl", either_way + both_ways * _WRITTEN_REPEATS)
    seen = set(chosen["quora"])
    unseen = [pair for pair in public["quora"] if pair not in seen]
    more = [(*draw.sample(pair, 2),) for pair in draw.sample(unseen, _MORE_QUORA)]
    write_pairs(output / "more.jsonl", more + both_ways)
    write_pairs(output / "written-train.jsonl", written[_WRITTEN_FOR_DEV:])
    write_pairs(output / "written-dev.jsonl", dev)
    questions = [(pair.a, pair.b) for pair in read_pairs(data / "quora/clean/dev.jsonl")]
    write_pairs(output / "dev.jsonl", dev + questions[:_QUORA_FOR_DEV])


if __name__ == "__main__":
    main()
