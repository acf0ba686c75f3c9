"""How time and memory grow with ten times the input, and how soon a command answers."""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import DGE, Measurement, measure
from benchmarks.speed.generation import Row, write_sample

ALLOWED_GROWTH, ALLOWED_START = 12, 3
PAIRS, LINES, BATCH = 2_560, 1_000, 64


def training(data: Path, dictionary: Path) -> Row:
    """Whole commands that make one epoch of `tiny`, so that the data's share of the time is large."""
    with tempfile.TemporaryDirectory() as scratch:
        dev, runs = write_sample(data, Path(scratch) / "dev.jsonl", 8), []
        for number, count in enumerate((PAIRS, PAIRS, 10 * PAIRS)):
            pairs, steps = write_sample(data, Path(scratch) / "pairs.jsonl", count), count // BATCH
            settings = ["--preset=tiny", "--no-both-directions", "--max-length=32", f"--batch-size={BATCH}"]
            settings += [f"--{name}={steps}" for name in ("steps", "eval-every", "checkpoint-every")]
            files = [
                "--train",
                pairs,
                "--dev",
                dev,
                "--dictionary",
                dictionary,
                "--workdir",
                f"{scratch}/{number}",
            ]
            runs.append(measure(*DGE, "train", *settings, *files))
    return _growth("train_scaling", PAIRS, *runs[1:])


def decoding(data: Path) -> Row:
    """Whole commands with `fast`. As in training, a first run fills the compilation cache."""
    with tempfile.TemporaryDirectory() as scratch:
        sample, source, runs = (
            write_sample(data, Path(scratch) / "sample.jsonl", LINES),
            Path(scratch) / "in.jsonl",
            [],
        )
        for copies in (1, 1, 10):
            source.write_text(sample.read_text() * copies)
            runs.append(
                measure(
                    *DGE,
                    "decode",
                    "--model=fast",
                    "--raw",
                    "--beam=2",
                    "--input",
                    source,
                    "--output",
                    f"{scratch}/out",
                )
            )
    return _growth("decode_scaling", LINES, *runs[1:])


def start(repeats: int) -> Row:
    """A second start of `dge paraphrase` against importing Flax."""
    commands = (
        [*DGE, "paraphrase", "--model=fast", "How do I reset my password?"],
        [sys.executable, "-c", "import flax.nnx"],
    )
    rounds = [[measure(*command).seconds for command in commands] for _ in range(2 * repeats + 2)]
    ours, flax = map(statistics.median, zip(*rounds[1:], strict=True))
    allowed = ALLOWED_START * flax
    return {
        "work": "start",
        "ours": ours,
        "peer": allowed,
        "ratio": allowed / ours,
        "unit": "s",
        "peer_name": "3 x import flax.nnx",
    }


def _growth(work: str, size: int, small: Measurement, large: Measurement) -> Row:
    growth = large.seconds / small.seconds
    return {
        "work": work,
        "ours": growth,
        "peer": ALLOWED_GROWTH,
        "ratio": ALLOWED_GROWTH / growth,
        "unit": "times",
        "sizes": [size, 10 * size],
        "seconds": [small.seconds, large.seconds],
        "peak_mb": [small.peak_mb, large.peak_mb],
    }
