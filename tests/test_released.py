"""Every flag of the first release, and every name that it exports or its docs show, is still there.

released.json lists them: a flag with its choices, and a name with its parameters (`*` marks keyword-only).
"""

import importlib
import inspect
import json
import pkgutil
from pathlib import Path

import pytest
from absl import flags as absl_flags

import dge_jax.cli
import pid.cli

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_a_command_keeps_its_flags_and_their_choices(command):
    program, job = command.split(" ", 1)
    jobs, flags = {"dge": dge_jax.cli, "pid": pid.cli}[program].JOBS, absl_flags.FlagValues()
    importlib.import_module(jobs[job].module).define_flags(flags)
    for flag in RELEASED["flags"][command].split():
        name, _, choices = flag.partition("=")
        assert name in flags
        for choice in filter(None, choices.split("|")):
            flags[name].parse(choice)


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_name_takes_the_calls_that_it_took(name):
    found, parameters = pkgutil.resolve_name(name), RELEASED["names"][name].split()
    if parameters:
        signature = inspect.signature(found)
        ordered = [each for each in parameters if each[0] != "*"]
        assert list(signature.parameters)[: len(ordered)] == ordered
        signature.bind(*ordered, **{each[1:]: None for each in parameters if each[0] == "*"})
