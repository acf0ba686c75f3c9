import errno
import os
import signal
import threading

import numpy as np
import orbax.checkpoint as ocp
import pytest
from saving import names_in

from paracore.training import checkpoints
from paracore.training.checkpoints import (
    StepCheckpoints,
    newest_checkpoint,
    restore_checkpoint,
    save_checkpoint,
)


def test_ctrl_c_during_a_save_arrives_once_the_checkpoint_is_whole(tmp_path, monkeypatch):
    save, state = ocp.Checkpointer.save, {"weights": np.arange(3.0)}
    monkeypatch.setattr(
        ocp.Checkpointer, "save", lambda *given: signal.raise_signal(signal.SIGINT) or save(*given)
    )
    with pytest.raises(KeyboardInterrupt):
        save_checkpoint(tmp_path / "latest", state, {})
    restored, _ = restore_checkpoint(tmp_path / "latest", {"weights": np.zeros(3)})
    np.testing.assert_array_equal(restored["weights"], state["weights"])


def newest(workdir):
    return restore_checkpoint(newest_checkpoint(workdir), {"step": np.zeros(1)})[0]["step"].item()


def test_a_save_returns_at_once_and_the_older_checkpoint_stands_until_it_is_whole(tmp_path, monkeypatch):
    save_checkpoint(tmp_path / "latest", {"step": np.array([5.0])}, {})
    seal, written, go_on = checkpoints.seal, threading.Event(), threading.Event()
    monkeypatch.setattr(checkpoints, "seal", lambda *given: (written.set(), go_on.wait(60), seal(*given)))
    writer = StepCheckpoints(tmp_path)
    writer.save(9, {"step": np.array([9.0])}, {})
    assert written.wait(60) and (tmp_path / "checkpoints/9").exists() and newest(tmp_path) == 5
    go_on.set()
    writer.save(10, {"step": np.array([10.0])}, {})
    writer.close()
    assert newest(tmp_path) == 10
    assert names_in(tmp_path) + names_in(tmp_path / "checkpoints") == ["checkpoints", "10"]


def test_a_failed_save_is_raised_and_its_step_can_be_saved_again(tmp_path, monkeypatch):
    def full(*given):
        raise ValueError(os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "seal", full)
        writer = StepCheckpoints(tmp_path)
        writer.save(1, {"step": np.array([0.0])}, {})
        with pytest.raises(OSError, match=r"No space left.*checkpoints"):
            writer.close()
    assert newest_checkpoint(tmp_path) is None
    writer = StepCheckpoints(tmp_path)
    writer.save(1, {"step": np.array([1.0])}, {})
    writer.close()
    assert newest(tmp_path) == 1
