import signal

import numpy as np
import orbax.checkpoint as ocp
import pytest

from paracore.training.checkpoints import restore_checkpoint, save_checkpoint


def test_ctrl_c_during_a_save_arrives_once_the_checkpoint_is_whole(tmp_path, monkeypatch):
    save, state = ocp.Checkpointer.save, {"weights": np.arange(3.0)}
    monkeypatch.setattr(
        ocp.Checkpointer, "save", lambda *given: signal.raise_signal(signal.SIGINT) or save(*given)
    )
    with pytest.raises(KeyboardInterrupt):
        save_checkpoint(tmp_path / "latest", state, {})
    restored, _ = restore_checkpoint(tmp_path / "latest", {"weights": np.zeros(3)})
    np.testing.assert_array_equal(restored["weights"], state["weights"])
