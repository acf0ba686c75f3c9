import contextlib
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

from paracore.errors import Preempted
from paracore.training import loop
from paracore.training.checkpoints import newest_checkpoint
from paracore.training.config import LoopConfig

HOST = """
import sys
from paracore.errors import UserError
from paracore.training import parallel
parallel.join_hosts(sys.argv[1], 2, int(sys.argv[2]))
try:
    with parallel.together("setup"):
        if parallel.is_leader():
            raise UserError("no such file")
except UserError as error:
    print(error, file=sys.stderr)
"""


def line_fitting(terminated_at=None):
    def batch_at(step):
        if step == terminated_at:
            signal.raise_signal(signal.SIGTERM)
        return np.random.default_rng(step).normal(size=4).astype("f")

    return loop.Task(
        {"slope": np.zeros(1, "f")},
        lambda params, xs, keys: (((params["slope"] * xs - 3 * xs) ** 2).sum(), np.float32(len(xs))),
        lambda steps: contextlib.nullcontext(map(batch_at, steps)),
        lambda params: {"slope": params["slope"].item()},
        "slope",
    )


def test_sigterm_saves_the_step_in_hand_and_the_run_then_ends_as_an_unbroken_one(tmp_path):
    config, usual = LoopConfig(steps=12, batch_size=4, learning_rate=0.1), signal.getsignal(signal.SIGTERM)
    with pytest.raises(Preempted, match="after step 5;"):
        loop.train(line_fitting(terminated_at=6), config, tmp_path / "stopped")  # It is read two steps ahead.
    assert newest_checkpoint(tmp_path / "stopped").name == "5" and signal.getsignal(signal.SIGTERM) == usual
    resumed, unbroken = (loop.train(line_fitting(), config, tmp_path / name) for name in ("stopped", "new"))
    assert resumed == unbroken and resumed["slope"] > 0.5


def test_one_hosts_mistake_is_told_to_the_other():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    hosts = [
        subprocess.Popen([sys.executable, "-c", HOST, address, index], stderr=subprocess.PIPE, text=True)
        for index in "01"
    ]
    first, second = (host.communicate(timeout=120)[1].splitlines() for host in hosts)
    assert "no such file" in first and "host 0: no such file" in second
