"""Each `console` example of the README prints what it shows, and its Python example gives what it says."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


EXAMPLES = [example.split("\n", 1) for block in blocks("console") for example in block.split("$ ")[1:]]


@pytest.fixture
def run(trunks, tmp_path):
    """As a user would: on one device, with the compiler's usual effort."""
    environment = {k: v for k, v in os.environ.items() if k not in ("JAX_NUM_CPU_DEVICES", "XLA_FLAGS")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


def test_the_console_examples_print_what_they_show(run):
    assert len(EXAMPLES) >= 4
    for command, shown in EXAMPLES:
        assert run("sh", "-c", command) == shown.strip(), command


def test_the_first_command_is_the_first_example():
    command, shown = EXAMPLES[0]
    assert blocks("sh")[0].splitlines()[0].endswith(f" && .venv/bin/{command}")
    assert len(shown.splitlines()) >= 2


def test_the_python_example_gives_what_it_says(run):
    [example] = blocks("python")
    claim = re.compile(r"^(\S.*?)  # (.*)$", re.MULTILINE)
    expected = [eval(shown) for _, shown in claim.findall(example)]
    printed = run(sys.executable, "-c", claim.sub(r"print(\1)", example)).splitlines()
    assert expected
    for line, value in zip(printed, expected, strict=True):
        assert line == value if isinstance(value, str) else float(line) == pytest.approx(value, abs=0.005)
