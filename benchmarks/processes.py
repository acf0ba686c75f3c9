"""Running one side of a benchmark in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

DGE = [sys.executable, "-m", "dge_jax"]
PEER_SCRIPTS = Path(__file__).parent / "peers"


class Measurement(NamedTuple):
    seconds: float
    peak_mb: float
    stdout: str
    cpu_seconds: float = 0

    @property
    def report(self) -> dict[str, Any]:
        return json.loads(self.stdout.splitlines()[-1])


def measure(*command: Any, statuses: Sequence[int] = (0,)) -> Measurement:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        for stream in (output, log):
            stream.seek(0)
        if process.returncode not in statuses:
            raise RuntimeError(f"{command} failed:\n{log.read()}")
        return Measurement(
            seconds,
            usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
            output.read(),
            usage.ru_utime + usage.ru_stime,
        )


def measure_job(python: str | Path, script: Path, job: str, work: Any) -> Measurement:
    """Runs `script JOB WORK.json`."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(work, file)
        file.flush()
        return measure(python, script, job, file.name)


def environment(folder: Path, *installs: Sequence[str]) -> Path:
    """The Python of a virtual environment, made by these pip installs unless it is already there."""
    python, finished = folder / "bin" / "python", folder / "installed"
    if not finished.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for arguments in installs:
            subprocess.run(
                [python, "-m", "pip", "install", "--quiet", *arguments], check=True, stdout=sys.stderr
            )
        finished.touch()
    return python
