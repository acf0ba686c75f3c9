"""Time, peak memory and recall of `pid dedupe` and `pid mine` on Quora's questions.

python -m benchmarks.quality.duplicates_at_scale --sizes 10000 100000 --model default

The questions are those of the first rows of Quora's file that are not among `fast`'s training pairs. Recall
counts the duplicates labelled in those rows. Most pairs of questions have no label, so precision is taken
over the labelled ones alone.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from paracore.readers import Pair, read_pairs
from recipes.files import data_folder, write_records
from recipes.pid_fast.data import QUORA, fast_quora_pairs


def collection(rows: list[Pair], size: int) -> tuple[list[str], dict[frozenset[str], bool]]:
    questions: dict[str, None] = {}
    labels = {}
    for row in rows:
        texts = dict.fromkeys(" ".join(text.split()) for text in (row.a, row.b))
        if (
            len(texts) == 2
            and all(texts)
            and len(questions) + sum(text not in questions for text in texts) <= size
        ):
            questions |= texts
            labels[frozenset(texts)] = bool(row.label)
        if len(questions) >= size - 1:
            break
    return list(questions), labels


def run(job: str, questions: list[str], model: str) -> tuple[Callable[[frozenset[str]], bool], float, float]:
    """Whether the command puts a pair together, its CPU seconds, and its peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        source, found = Path(folder, "questions.jsonl"), Path(folder, "found.jsonl")
        write_records(source, ({"text": text} for text in questions))
        # A child's peak counts what its parent held, so a small process starts the job and reports on it.
        launcher = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
            "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
            "print([used.ru_utime + used.ru_stime, used.ru_maxrss])"
        )
        command = [sys.executable, "-m", "pid", job, f"--input={source}", f"--model={model}"]
        command.append("--format=jsonl" if job == "mine" else "--output=-")
        with found.open("wb") as output:
            subprocess.run([sys.executable, "-c", launcher, *command], stdout=output, check=True)
        *records, (seconds, kilobytes) = map(json.loads, found.read_bytes().splitlines())
    if job == "mine":
        return (
            {frozenset((record["a"], record["b"])) for record in records}.__contains__,
            seconds,
            kilobytes / 1024,
        )
    groups = {record["text"]: record["group"] for record in records}
    return lambda pair: len({groups[text] for text in pair}) == 1, seconds, kilobytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--jobs", nargs="+", choices=["dedupe", "mine"], default=["dedupe", "mine"])
    parser.add_argument("--model", default="default")
    flags, data = parser.parse_args(), data_folder()
    trained = {pair.line for pair in fast_quora_pairs(data)}
    rows = [pair for pair in read_pairs(data / QUORA) if pair.line not in trained]
    print("| job | questions | known duplicates | recall | precision | CPU seconds | peak MB |")
    print("|---|---|---|---|---|---|---|")
    for job, size in itertools.product(flags.jobs, flags.sizes):
        questions, labels = collection(rows, size)
        together, seconds, megabytes = run(job, questions, flags.model)
        judged = [label for pair, label in labels.items() if together(pair)]
        known = sum(labels.values())
        print(
            f"| `{job}` | {len(questions):,} | {known:,} | {sum(judged) / known:.1%} "
            f"| {sum(judged) / len(judged):.1%} | {seconds:.0f} | {megabytes:,.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
