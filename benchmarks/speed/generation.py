"""Training and decoding against OpenNMT-py, and the dictionary's cost in training."""

import collections
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.processes import PEER_SCRIPTS, measure_job
from dge_jax.data.pipeline import WIDTHS
from dge_jax.data.vocabulary import EOS, WordVocabulary
from dge_jax.decoding.searcher import output_limit
from dge_jax.training.presets import PRESETS
from dge_jax.training.setup import TrainingData, ensure_setup
from paracore.readers import read_pairs
from paracore.text.tokens import words
from paracore.training.schedule import Schedule

Row = dict[str, Any]
OURS, PEER = Path(__file__).with_name("network_worker.py"), PEER_SCRIPTS / "opennmt.py"
# OpenNMT-py's shape: the output layer reads the attentional state alone and has weights of its own.
MODEL = {
    "embedding_size": 300,
    "hidden_size": 512,
    "layers": 2,
    "dropout": 0.3,
    "wide_readout": False,
    "narrow_output": False,
}
# On a CPU without the instructions, this is float32 too. The peer has no such setting for a CPU.
_NARROW = {"model": MODEL | {"dtype": "bfloat16"}}
VOCABULARY, BATCH, BEAM, SHORTLIST = 8000, 64, 10, 1000
TRAINING_BATCHES, PIPELINE_STEPS, SAMPLED_PAIRS, LONGEST = 8, 40, 20_000, 20
DECODED_LENGTHS, DECODE_BATCH = (9, 13), 32


def train(data: Path, peer_python: Path, repeats: int) -> Row:
    """Target tokens a second over the same batches. We pad to a length bucket, the peer to the batch."""
    work, pairs = _quora(data, repeats)
    schedule = Schedule(np.array([max(map(len, pair)) for pair in pairs]), BATCH, 0, WIDTHS)
    batches = [[pairs[row] for row in schedule[step][0]] for step in range(TRAINING_BATCHES)]
    tokens, work = sum(len(target) for batch in batches for _, target in batch), work | {"batches": batches}
    ours, wide = (measured_rate(sys.executable, OURS, "train", work | own, tokens) for own in (_NARROW, {}))
    peer = measured_rate(peer_python, PEER, "train", work, tokens)
    return compared("train", "target tokens/s", ours, peer) | {
        "in_float32": wide["rate"],
        "ratio_in_float32": wide["rate"] / peer["rate"],
        "share_of_matmul_peak": wide["rate"] * wide["flops_per_token"] / wide["peak_flops"],
        "peak_gflops": wide["peak_flops"] / 1e9,
    }


def decode(data: Path, peer_python: Path, repeats: int) -> Row:
    """Sentences a second at beam 10, with untrained weights and outputs forced to the same lengths."""
    work, pairs = _quora(data, repeats)
    batches = [
        [source for source, _ in pairs if len(source) == length][:DECODE_BATCH] for length in DECODED_LENGTHS
    ]
    work |= {"batches": batches, "output_lengths": list(map(output_limit, DECODED_LENGTHS)), "beam": BEAM}
    count = sum(map(len, batches))
    ours, wide, exact = (
        measured_rate(sys.executable, OURS, "decode", work | own | {"shortlist": size}, count)
        for own, size in ((_NARROW, SHORTLIST), ({}, SHORTLIST), (_NARROW, 0))
    )
    peer = measured_rate(peer_python, PEER, "decode", work, count)
    return compared("decode", "sentences/s", ours, peer) | {
        "in_float32": wide["rate"],
        "ratio_in_float32": wide["rate"] / peer["rate"],
        "without_shortlist": exact["rate"],
        "ratio_without_shortlist": exact["rate"] / peer["rate"],
    }


def dictionary_cost(data: Path, dictionary: Path, repeats: int) -> Row:
    """Steps a second of `small` and `seq2seq` over a run of two epochs, with the time of its set-up."""
    setups, rates, whole = {}, {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        sample = write_sample(data, Path(scratch) / "pairs.jsonl", SAMPLED_PAIRS)
        for name, dictionaries in {"small": [dictionary], "seq2seq": []}.items():
            sources = TrainingData([sample], dictionaries, workers=os.cpu_count() or 1)
            began = time.perf_counter()
            ensure_setup(
                Path(scratch) / name, PRESETS[name].changed({"max_length": LONGEST}), sources, [], None
            )
            setups[name] = time.perf_counter() - began
        workdirs = {name: f"{scratch}/{name}" for name in setups}
        work = {"workdirs": workdirs, "steps": PIPELINE_STEPS, "passes": repeats + 1}
        report = measure_job(sys.executable, OURS, "pipeline", work).report
    for name, setup_seconds in setups.items():
        rates[name] = PIPELINE_STEPS / statistics.median(report[name]["seconds"][1:])
        steps = 2 * report[name]["steps_per_epoch"]
        whole[name] = steps / (setup_seconds + steps / rates[name])
    return {
        "work": "dictionary_cost",
        "ours": whole["small"],
        "peer": whole["seq2seq"],
        "ratio": whole["small"] / whole["seq2seq"],
        "unit": "steps/s",
        "peer_name": "seq2seq",
        "setup_s": setups,
        "input_pairs_per_s": report["small"]["input_pairs_per_s"],
        "ratio_without_setup": rates["small"] / rates["seq2seq"],
    }


def write_sample(data: Path, path: Path, count: int) -> Path:
    pairs = itertools.islice(read_pairs(data / "quora" / "clean" / "train.jsonl.gz"), count)
    path.write_text("".join(json.dumps({"source": pair.a, "target": pair.b}) + "\n" for pair in pairs))
    return path


def _quora(data: Path, repeats: int) -> tuple[Row, list[list[list[int]]]]:
    records = itertools.islice(read_pairs(data / "quora" / "clean" / "train.jsonl.gz"), SAMPLED_PAIRS)
    pairs = [(words(pair.a), words(pair.b)) for pair in records]
    counts = collections.Counter(word for pair in pairs for side in pair for word in side)
    common = [word for word, _ in counts.most_common(VOCABULARY - len(WordVocabulary([])))]
    vocabulary = WordVocabulary(common)
    work = {"model": MODEL, "words": common, "vocabulary": len(vocabulary), "passes": repeats + 1}
    return work, [[[*vocabulary.encode(side), EOS] for side in pair] for pair in pairs]


def measured_rate(python: str | Path, script: Path, job: str, work: Row, items: int) -> Row:
    """The first pass compiles and warms up; the rate is the median of the others."""
    run = measure_job(python, script, job, work)
    first, *rest = run.report["seconds"]
    usual = statistics.median(rest)
    return run.report | {"rate": items / usual, "compile_s": max(0.0, first - usual), "peak_mb": run.peak_mb}


def compared(work: str, unit: str, ours: Row, peer: Row) -> Row:
    return {
        "work": work,
        "ours": ours["rate"],
        "peer": peer["rate"],
        "ratio": ours["rate"] / peer["rate"],
        "unit": unit,
        "peer_name": "OpenNMT-py",
        **{key: {"ours": ours[key], "peer": peer[key]} for key in ("compile_s", "peak_mb")},
    }
