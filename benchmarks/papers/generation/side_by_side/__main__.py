"""Trains several systems at once on one GPU, and writes their outputs on dev and test.

    DGE_DATA=data python -m benchmarks.papers.generation.side_by_side --workdir runs --output outputs \\
        --dictionary ppdb-meteor --coco-train coco/train.jsonl.gz

The same command again resumes. Any other flag goes to every `dge train`.
"""

import argparse
import contextlib
import json
import logging
import multiprocessing
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from benchmarks.papers.generation.side_by_side.systems import System, held_out, systems
from benchmarks.papers.generation.side_by_side.tenth import write_tenth
from benchmarks.processes import DGE
from paracore.readers import read_pairs
from paracore.storage.artifacts import MANIFEST, write_artifact
from recipes.files import data_folder

# Compiling is a large part of so short a run, and tuning kernels on a shared GPU measures only noise.
_ENVIRONMENT = {
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "XLA_FLAGS": "--xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_QUORA = "quora/clean/train.jsonl.gz"
_log = logging.getLogger("side_by_side")


def copy_setup(source: Path, workdir: Path, seed: int) -> None:
    from dge_jax.model.generator import SETUP, SETUP_KIND, VERSION, open_setup

    while not (source / SETUP).exists():
        time.sleep(0.5)
    meta = dict(open_setup(source).meta)
    meta["loop"] = meta["loop"] | {"seed": seed}
    with write_artifact(workdir / SETUP, SETUP_KIND, VERSION, meta) as folder:
        shutil.copytree(
            source / SETUP,
            folder,
            ignore=lambda at, _: [MANIFEST] * (Path(at) == source / SETUP),
            dirs_exist_ok=True,
        )


def run(name: str, system: System, given: argparse.Namespace, extra: list[str], began: float) -> None:
    """Compiles the searches while another process trains, and then decodes with its best weights."""
    os.setpgrp()
    log = (given.output / f"{name}.log").open("a")
    for descriptor in (1, 2):
        os.dup2(log.fileno(), descriptor)
    logging.basicConfig(format="%(message)s")
    _log.setLevel(logging.INFO)

    def note(event: str) -> None:
        _log.info("%.0f s: %s", time.time() - began, event)

    workdir, data = given.workdir / name, data_folder()
    if system.like and not workdir.exists():
        copy_setup(given.workdir / system.like, workdir, system.seed)
    train = system.train or (data / _QUORA if system.corpus == "quora" else given.coco_train)
    files = [f"--train={train}", f"--dev={held_out(data, system.corpus, 'dev')}", f"--workdir={workdir}"]
    command = [*DGE, "train", *system.arguments, *files, f"--workers={system.workers}", *extra]
    note(" ".join(command))
    trainer = subprocess.Popen(command)

    from benchmarks.papers.generation.side_by_side.searches import Searches
    from dge_jax.model.generator import SETUP, load_generator, open_setup, untrained
    from paracore.cli import runtime

    runtime.cache_compilations()
    while not (workdir / SETUP).exists() and trainer.poll() is None:
        time.sleep(0.5)
    note("set up")
    os.nice(5)  # Training has first call on the cores.
    texts = {
        split: [pair.a for pair in read_pairs(held_out(data, system.corpus, split))]
        for split in ("dev", "test")
    }
    searches = Searches(untrained(open_setup(workdir)), texts, given.rows)
    if not system.like:  # The other seeds will find its programs in the cache.
        searches.compile()
    note("ready to search")
    try:
        note(f"training ended with status {trainer.wait(began + given.train_seconds - time.time())}")
    except subprocess.TimeoutExpired:
        trainer.kill()
        trainer.wait()
        note("training was cut short")
    with (given.output / f"{name}.jsonl").open("w", encoding="utf-8") as stream:
        for record in searches.records(load_generator(workdir).params, given.samples):
            print(json.dumps({"corpus": system.corpus, **record}), file=stream, flush=True)
            note(f"searched {record['split']}, {record['search']}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--workdir", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="folder for the logs and the outputs")
    parser.add_argument("--dictionary", type=Path, help="for quora-paper and coco-paper")
    parser.add_argument("--coco-train", type=Path, help="from dge prepare --preset=coco")
    parser.add_argument("--trunk", default="google/flan-t5-base")
    parser.add_argument("--only", nargs="+", default=[""], help="the runs whose names begin so")
    parser.add_argument("--train-seconds", type=float, default=86_400, help="then decode the best so far")
    parser.add_argument("--seconds", type=float, default=172_800, help="then stop everything")
    parser.add_argument("--rows", type=int, default=256, help="sentences searched together")
    parser.add_argument("--samples", type=int, default=0, help="also draw so many outputs for each tag")
    given, extra = parser.parse_known_args()
    for folder in (given.workdir, given.output):
        folder.mkdir(parents=True, exist_ok=True)
    # Steering needs a dictionary, so this one's phrase is in no sentence.
    empty = given.workdir / f"empty-{os.getpid()}.tsv"
    empty.write_text("phrase\tparaphrase\nqzqzqz\tzqzqzq\n", encoding="utf-8")
    os.environ.update(_ENVIRONMENT | os.environ)
    chosen = {
        name: system
        for name, system in systems(given.dictionary, empty, given.trunk, given.workdir).items()
        if name.startswith(tuple(given.only))
    }
    if any(system.train for system in chosen.values()):
        write_tenth(data_folder() / _QUORA, given.workdir)
    began, context = time.time(), multiprocessing.get_context("fork")
    processes = {
        name: context.Process(target=run, args=(name, system, given, extra, began))
        for name, system in chosen.items()
    }
    try:
        for process in processes.values():
            process.start()
        for process in processes.values():
            process.join(max(0, began + given.seconds - time.time()))
    finally:
        for name, process in processes.items():
            print(f"{name}: {({0: 'done', None: 'stopped'}).get(process.exitcode, 'failed')}")
            if process.pid:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
