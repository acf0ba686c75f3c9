"""One system on one corpus: its training, and its raw outputs on the test file."""

import itertools
import json
import re
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.processes import DGE
from paracore.storage.files import atomic_file

_ALL = ("seq2seq", "residual", "vae-svg", "vae-svg-eq", "small", "editor")
SYSTEMS = {"clean": _ALL, "coco": _ALL, "diffuseq": ("seq2seq", "small", "editor")}
FULL_SIZE = {"clean": "quora_paper.cfg", "coco": "coco_paper.cfg"}
_FULL_SIZE_STEPS, _FULL_SIZE_DEV, _MAX_LENGTH = 30, 32, 32
_CONFIGS = Path(__file__).resolve().parents[3] / "launch" / "configs"


class Corpus(NamedTuple):
    name: str
    train: Path
    dev: Path
    test: Path
    steps: int


class Run(NamedTuple):
    """`system` is a preset, or a flagfile that is only run for a few steps."""

    workdir: Path
    corpus: Corpus
    system: str

    @property
    def is_full_size(self) -> bool:
        return self.system.endswith(".cfg")

    @property
    def steps(self) -> int:
        return _FULL_SIZE_STEPS if self.is_full_size else self.corpus.steps

    @property
    def folder(self) -> Path:
        return self.workdir / f"{self.corpus.name}-{self.system}-{self.steps}"

    @property
    def result(self) -> Path:
        return self.folder / "result.json"

    def read(self) -> dict[str, Any]:
        return json.loads(self.result.read_bytes())

    def to_json(self) -> str:
        return json.dumps(self, default=lambda path: str(path.resolve()))

    @classmethod
    def from_json(cls, text: str) -> "Run":
        workdir, (name, *files, steps), system = json.loads(text)
        return cls(Path(workdir), Corpus(name, *map(Path, files), steps), system)


def settings(run: Run) -> list[str]:
    if not run.is_full_size:
        return [
            *(f"--preset={run.system}", f"--dev={run.corpus.dev}", f"--eval-every={run.steps}"),
            *(f"--kl-steps={max(1, run.steps // 2)}", f"--max-length={_MAX_LENGTH}"),
        ]
    dev = run.folder / "dev.jsonl"
    with run.corpus.dev.open("rb") as lines:
        dev.write_bytes(b"".join(itertools.islice(lines, _FULL_SIZE_DEV)))
    return [f"--flagfile={_CONFIGS / run.system}", f"--dev={dev}", f"--eval-every={run.steps // 3}"]


def train(run: Run) -> dict[str, Any]:
    """What the log says of it. The minutes are CPU time, and leave out any attempt that was killed."""
    run.folder.mkdir(exist_ok=True)
    files = [f"--train={run.corpus.train}", f"--dictionary={run.workdir}/dictionary"]
    log = run.folder / "log.txt"
    with log.open("a") as stream:
        command = [
            *DGE,
            "train",
            *settings(run),
            *files,
            f"--steps={run.steps}",
            f"--workdir={run.folder}/run",
        ]
        if subprocess.run(command, stdout=stream, stderr=stream, check=False).returncode:
            raise SystemExit(f"training failed; see {log}")
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"took {used.ru_utime + used.ru_stime:.0f} s", file=stream)
    text = log.read_text()
    [(parameters, epoch), *_] = re.findall(r"(\d+) parameters, \d+ examples, (\d+) steps an epoch", text)
    return {
        "parameters": int(parameters),
        "epochs": run.steps / int(epoch),
        "minutes": sum(map(int, re.findall(r"^took (\d+) s", text, re.MULTILINE))) / 60,
        "losses": dict(re.findall(r"step (\d+): train loss ([\d.]+);", text)),
    }


def main() -> None:
    run = Run.from_json(sys.argv[1])
    result = train(run)
    if not run.is_full_size:
        from benchmarks.papers.generation.outputs import outputs  # The parent process needs no JAX.

        result |= outputs(run.folder / "run", run.corpus.test, ablate=run.corpus.name == "clean")
    with atomic_file(run.result) as stream:
        stream.write(json.dumps(result).encode())


if __name__ == "__main__":
    main()
