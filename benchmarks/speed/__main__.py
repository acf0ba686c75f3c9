"""Our speed beside each peer's, on the same work in one run. A ratio above 1 means that we are faster.

    DGE_DATA=data python -m benchmarks.speed --format=jsonl

The first run installs the peers and builds their indexes under --cache. Run it on an idle machine.
"""

import argparse
import functools
import json
import os
from collections.abc import Callable
from pathlib import Path

from benchmarks.processes import DGE, environment, measure
from benchmarks.speed import dictionary, generation, scaling, t5
from benchmarks.speed.generation import Row

TABLE = ["train", "dictionary_cost", "decode", "retrieve", "open"]
GROWTH = ["train_scaling", "decode_scaling", "dictionary_scaling", "start"]
PRETRAINED = ["t5_decode", "t5_decode_ct2", "t5_checked"]
PEERS = "torch==2.13.0 transformers bm25s numba tantivy nlpaug ctranslate2"
OPENNMT_NEEDS = "configargparse pyonmttok sacrebleu spacy pyahocorasick rapidfuzz fasttext-wheel six"
# OpenNMT-py pins an old PyTorch; pycocoevalcap is wanted only for its copy of Meteor's table.
INSTALLS = [f"{PEERS} {OPENNMT_NEEDS}".split(), ["--no-deps", "OpenNMT-py==3.5.1", "pycocoevalcap"]]


def works(given: argparse.Namespace) -> dict[str, Callable[[], Row]]:
    data, cache, repeats = given.data, given.cache, given.repeats
    questions = data / "quora" / "clean" / "dev.jsonl"

    @functools.cache
    def peers() -> Path:
        return given.peer_python or environment(cache / "peers", *INSTALLS)

    @functools.cache
    def on_t5() -> t5.T5Benchmark:
        return t5.T5Benchmark(given.t5, questions, peers(), cache, repeats)

    def meteor() -> Path:
        return given.meteor or next(
            peers().parent.parent.glob("lib/*/site-packages/pycocoevalcap/meteor/data/paraphrase-en.gz")
        )

    def compiled() -> Path:
        if not (cache / "ppdb-meteor").exists():
            ppdb = data / "ppdb" / "ppdb-l-lexical-equivalence.tsv"
            measure(
                *DGE,
                "dictionary",
                "build",
                ppdb,
                "--pivoted",
                meteor(),
                "--clean",
                "--output",
                cache / "ppdb-meteor",
            )
        return cache / "ppdb-meteor"

    return {
        "train": lambda: generation.train(data, peers(), repeats),
        "dictionary_cost": lambda: generation.dictionary_cost(data, compiled(), repeats),
        "decode": lambda: generation.decode(data, peers(), repeats),
        "retrieve": lambda: dictionary.retrieve(meteor(), questions, peers(), cache, repeats),
        "open": lambda: dictionary.open_(meteor(), peers(), cache, repeats),
        "train_scaling": lambda: scaling.training(data, compiled()),
        "decode_scaling": lambda: scaling.decoding(data),
        "dictionary_scaling": lambda: dictionary.scaling(meteor(), questions, cache, repeats),
        "t5_decode": lambda: on_t5().against_transformers(),
        "t5_decode_ct2": lambda: on_t5().against_ctranslate2(),
        "t5_checked": lambda: on_t5().checked(),
        "start": lambda: scaling.start(repeats),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    data = os.environ.get("DGE_DATA")
    parser.add_argument(
        "--data", type=Path, default=data, required=not data, help="or DGE_DATA; see docs/data.md"
    )
    parser.add_argument(
        "--meteor", type=Path, default=os.environ.get("DGE_METEOR_TABLE"), help="paraphrase-en.gz"
    )
    parser.add_argument("--peer-python", type=Path, help="an environment that already holds the peers")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "dge-jax" / "benchmarks")
    parser.add_argument("--work", nargs="+", choices=TABLE + GROWTH + PRETRAINED, default=TABLE)
    parser.add_argument("--t5", default="default", help="the model for the t5 works")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--format", choices=["text", "jsonl"], default="text")
    given = parser.parse_args()
    given.cache.mkdir(parents=True, exist_ok=True)
    available = works(given)
    for name in given.work:
        row = available[name]()
        text = "{work:<20}{ours:>12.4g} against {peer:<12.4g}{unit:<18}{ratio:.2f}x".format(**row)
        print(json.dumps(row) if given.format == "jsonl" else text, flush=True)


if __name__ == "__main__":
    main()
