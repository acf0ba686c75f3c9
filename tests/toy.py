"""A toy paraphrase language, and ways to run `dge` on it."""

import itertools
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np

from dge_jax.data.config import DataConfig
from dge_jax.model.pure import PureNetwork

VERBS = {"buy": "purchase", "fix": "repair", "sell": "trade", "clean": "wash", "find": "locate"}
NOUNS = {"car": "vehicle", "house": "home", "phone": "handset", "bike": "bicycle", "sofa": "couch"}
ENDINGS = ["", " in Paris", " before the long winter"]


def pairs():
    made = [
        (f"How do I {verb} a {noun}{ending}?", f"How can I {VERBS[verb]} a {NOUNS[noun]}{ending}?")
        for verb, noun, ending in itertools.product(VERBS, NOUNS, ENDINGS)
    ]
    random.Random(0).shuffle(made)
    return made


def write_data(folder):
    """Returns the flags of `dge train` that name the files."""
    for name, rows in (("train", pairs()[8:]), ("dev", pairs()[:8])):
        lines = [json.dumps({"source": a, "target": b}) + "\n" for a, b in rows]
        (folder / f"{name}.jsonl").write_text("".join(lines))
    entries = "".join(f"{old}\t{new}\t4\n" for old, new in (VERBS | NOUNS).items())
    (folder / "dictionary.tsv").write_text("phrase\tparaphrase\tscore\n" + entries)
    files = {"train": "train.jsonl", "dev": "dev.jsonl", "dictionary": "dictionary.tsv"}
    return [f"--{flag}={folder / name}" for flag, name in files.items()]


def start_dge(*arguments, devices=1, bucket=None, **options):
    program = [Path(__file__).with_name("stand_in_bucket.py"), bucket.folder] if bucket else ["-m", "dge_jax"]
    return subprocess.Popen(
        [sys.executable, *map(str, (*program, *arguments))],
        env=os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options,
    )


def finish(process):
    out, err = process.communicate(timeout=600)
    assert process.returncode == 0, err
    return out, err


def random_network(config, data: DataConfig, vocab, seed=0):
    pure, rng = PureNetwork(config, data, vocab), np.random.default_rng(seed)
    params = {name: rng.normal(0, 0.4, leaf.shape).astype("float32") for name, leaf in pure.shapes.items()}
    return pure, params


def letters_vocabulary():
    from dge_jax.data.vocabulary import WordVocabulary

    return WordVocabulary(list("abcdefghijkl"))
