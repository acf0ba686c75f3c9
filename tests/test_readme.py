"""Each `console` example of the README prints what it shows, and its Python example runs."""

import re
import shlex
from pathlib import Path

import pytest

import dge_jax.cli
import pid.cli

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
MAINS = {"dge": dge_jax.cli.main, "pid": pid.cli.main}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def test_the_console_examples_print_what_they_show(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples = [example for block in blocks("console") for example in block.split("$ ")[1:]]
    assert len(examples) >= 4
    for example in examples:
        command, shown = example.replace("\\\n", "").split("\n", 1)
        program, *arguments = shlex.split(command)
        if program == "printf":
            Path(arguments[2]).write_text(arguments[0].replace("\\n", "\n"))
            continue
        assert MAINS[program](arguments) == 0
        assert capsys.readouterr().out.strip() == shown.strip(), command


def test_the_first_command_prints_paraphrases(capsys):
    *_, command = blocks("sh")[0].splitlines()[0].split("&&")
    program, *arguments = shlex.split(command)
    assert MAINS[Path(program).name](arguments) == 0
    assert len(capsys.readouterr().out.splitlines()) >= 2


def test_the_python_example_gives_what_it_says():
    [example] = blocks("python")
    names = {}
    exec(example, names)
    claims = re.findall(r"^(\S.*?)  # (.*)$", example, re.MULTILINE)
    assert claims
    for expression, shown in claims:
        value, expected = eval(expression, names), eval(shown)
        assert value == (expected if isinstance(expected, str) else pytest.approx(expected, abs=0.005))
