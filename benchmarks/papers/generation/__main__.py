"""Trains the generation paper's systems, and writes its tables and a plot of BLEU against self-BLEU.

    DGE_DATA=data DGE_METEOR_TABLE=paraphrase-en.gz python -m benchmarks.papers.generation --workdir tables

The same command again resumes. The results are tables.md and tables.png in the workdir.
"""

import argparse
import os
import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.papers.generation import report, scoring
from benchmarks.papers.generation.runs import FULL_SIZE, SYSTEMS, Corpus, Run
from benchmarks.processes import DGE, measure
from recipes.files import data_folder


def prepare(workdir: Path, quora_steps: int, coco_steps: int) -> list[Corpus]:
    data, table = data_folder(), os.environ.get("DGE_METEOR_TABLE")
    if not table:
        raise SystemExit("set DGE_METEOR_TABLE to Meteor's paraphrase-en.gz")
    quora, captions = data / "quora", data / "captions"
    recipes = {
        "dictionary": [
            *("dictionary", "build", data / "ppdb/ppdb-l-lexical-equivalence.tsv"),
            *(f"--pivoted={table}", "--clean"),
        ],
        "coco": [
            *("prepare", f"--input={captions}/coco_train.json.gz", "--preset=coco"),
            *("--dev-size=0", "--test-size=0"),
        ],
        "diffuseq": [
            *("prepare", f"--input={quora}/quora_duplicate_questions.tsv.gz"),
            *(f"--dev-ids={quora}/diffuseq/valid_ids.txt", f"--test-ids={quora}/diffuseq/test_ids.txt"),
        ],
    }
    workdir.mkdir(parents=True, exist_ok=True)
    for name, recipe in recipes.items():
        if not (workdir / name).exists():
            measure(*DGE, *recipe, f"--output={workdir / name}")
    clean, diffuseq = quora / "clean", workdir / "diffuseq"
    return [
        Corpus("clean", clean / "train.jsonl.gz", clean / "dev.jsonl", clean / "test.jsonl", quora_steps),
        Corpus(
            "coco",
            workdir / "coco/train.jsonl.gz",
            captions / "coco_dev.jsonl",
            captions / "coco_test.jsonl",
            coco_steps,
        ),
        Corpus(
            "diffuseq",
            diffuseq / "train.jsonl.gz",
            quora / "diffuseq/valid.jsonl",
            quora / "diffuseq/test.jsonl",
            quora_steps,
        ),
    ]


def finish(runs: list[Run], cores: list[int]) -> None:
    """Each run gets a process, and one of `cores` if any are named: small networks use two cores badly."""
    free: queue.Queue[list[str]] = queue.Queue()
    for launcher in [["taskset", "-c", str(core)] for core in cores] or [[]]:
        free.put(launcher)

    def work(run: Run) -> None:
        launcher = free.get()
        try:
            print(f"working on {run.folder.name}", file=sys.stderr)
            subprocess.run([*launcher, sys.executable, "-m", Run.__module__, run.to_json()], check=True)
        finally:
            free.put(launcher)

    with ThreadPoolExecutor(free.qsize()) as pool:
        list(pool.map(work, [run for run in runs if not run.result.exists()]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workdir", type=Path, required=True)
    parser.add_argument("--quora-steps", type=int, default=3000)
    parser.add_argument("--coco-steps", type=int, default=1200)
    parser.add_argument("--cores", type=int, nargs="+", default=[], help="run one job on each (Linux)")
    given = parser.parse_args()
    workdir = given.workdir.resolve()
    corpora = prepare(workdir, given.quora_steps, given.coco_steps)
    runs = [Run(workdir, corpus, system) for corpus in corpora for system in SYSTEMS[corpus.name]]
    full_size = [
        Run(workdir, corpus, FULL_SIZE[corpus.name]) for corpus in corpora if corpus.name in FULL_SIZE
    ]
    finish(runs + full_size, given.cores)
    scores = {
        corpus.name: scoring.scores([run for run in runs if run.corpus == corpus]) for corpus in corpora
    }
    (workdir / "tables.md").write_text(report.tables(runs, full_size, scores), encoding="utf-8")
    report.plot(scores, workdir / "tables.png")


if __name__ == "__main__":
    main()
