"""The launch scripts, run against stand-ins for the programs that they call."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dge_jax.cli import main

LAUNCH = Path(__file__).parents[2] / "launch"
AWKWARD = "--workdir=my runs/$(touch hacked); 'x'"
SHOW_ARGUMENTS = f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\n"
STAND_INS = {
    "dge": SHOW_ARGUMENTS,
    "dge-jax/.venv/bin/dge": SHOW_ARGUMENTS,
    "srun": '#!/bin/bash\nshift; exec "$@"\n',
    "gcloud": '#!/bin/bash\nlast=${*: -1}; exec bash -c "${last#--command=}"\n',
}


@pytest.mark.parametrize(
    ("command", "calls"),
    [
        (["slurm.sh", "train", AWKWARD], [["train", AWKWARD, "--hosts=auto"]]),
        (["tpu_vm.sh", "name", "zone", "decode", AWKWARD], [["decode", AWKWARD, "--hosts=auto"]]),
        (
            ["local.sh", "a.cfg", "my run", "--seed=1"],
            [
                ["train", "--flagfile=a.cfg", "--workdir=my run", "--seed=1"],
                ["export", "--model=my run", "--output=my run/model"],
            ],
        ),
    ],
)
def test_arguments_arrive_as_they_were_given(tmp_path, command, calls):
    for name, script in STAND_INS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    output = subprocess.check_output(
        [LAUNCH / command[0], *command[1:]], cwd=tmp_path, env=environment, text=True
    )
    assert list(map(json.loads, output.splitlines())) == calls


@pytest.mark.parametrize("config", sorted((LAUNCH / "configs").glob("*.cfg")), ids=lambda path: path.name)
def test_a_config_lacks_only_its_files(config, capsys):
    assert main(["train", f"--flagfile={config}"]) == 2
    assert "missing --train, --dev, --workdir" in capsys.readouterr().err
