import json
import os
import random
import shutil
import signal
import socket
import time

import numpy as np
import pytest
import toy

from dge_jax import Paraphraser
from dge_jax.cli import main
from dge_jax.model.generator import load_generator, open_setup, untrained
from paracore.storage.files import exclusive
from paracore.training.checkpoints import restore_checkpoint

KILLS = int(os.environ.get("DGE_KILLS", 3))


def latest_params(workdir):
    from dge_jax.training.presets import PRESETS
    from paracore.training.update import initial_state

    shapes = untrained(open_setup(workdir)).pure.shapes
    blank = {name: np.zeros(leaf.shape, leaf.dtype) for name, leaf in shapes.items()}
    return restore_checkpoint(workdir / "latest", initial_state(PRESETS["tiny"].loop, blank))[0].params


def assert_same_params(one, other, atol=0.0):
    for read in (latest_params, lambda workdir: load_generator(workdir).params):
        for (name, first), second in zip(read(one).items(), read(other).values(), strict=True):
            np.testing.assert_allclose(first, second, rtol=0, atol=atol, err_msg=name)


@pytest.fixture(scope="module")
def one_device(toy_flags, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("one") / "run"
    toy.finish(toy.start_dge("train", *toy_flags, "--workdir", workdir))
    return workdir


def test_training_learns_the_toy_language(toy_workdir):
    source, target = toy.pairs()[0]
    [result] = Paraphraser.load(toy_workdir, beam=2).paraphrase([source], n=1, raw=True)
    assert result.paraphrases[0].text.startswith("How can I ") and target.startswith("How can I ")


def test_four_devices_train_as_one_does(toy_workdir, one_device):
    assert_same_params(toy_workdir, one_device, atol=2e-3)


def test_a_four_device_checkpoint_resumes_on_one(toy_flags, toy_workdir, one_device, tmp_path):
    for name, workdir in (("four", toy_workdir), ("one", one_device)):
        shutil.copytree(workdir, tmp_path / name)
        _, log = toy.finish(toy.start_dge("train", *toy_flags, "--steps=63", "--workdir", tmp_path / name))
        assert "resuming after step 60" in log
    assert_same_params(tmp_path / "four", tmp_path / "one", atol=2e-3)
    assert (latest_params(tmp_path / "four")["embedding"] != latest_params(toy_workdir)["embedding"]).any()


def test_two_processes_train_as_one_does(toy_flags, one_device, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["train", *toy_flags, "--workdir", tmp_path / "run"]
    for process in [toy.start_dge(*flags, f"--hosts=127.0.0.1:{port},{index}/2") for index in range(2)]:
        toy.finish(process)
    assert_same_params(tmp_path / "run", one_device, atol=2e-3)


def test_a_run_killed_at_random_moments_ends_as_the_unbroken_one(toy_flags, one_device, tmp_path):
    workdir, rng = tmp_path / "run", random.Random(0)
    flags = ["train", *toy_flags, "--workdir", workdir]

    def checkpoint():
        try:
            return (workdir / "latest" / "manifest.json").read_bytes()
        except OSError:
            return None

    for kill in range(KILLS):
        process, before = toy.start_dge(*flags, "--checkpoint-every=1"), checkpoint()
        # Most of a tiny run is start-up, so wait for the work: first the setup, later the steps.
        while process.poll() is None and (checkpoint() in (None, before) if kill else not workdir.exists()):
            time.sleep(0.005)
        time.sleep(rng.uniform(0, 0.1))
        process.send_signal(signal.SIGINT if kill % 3 == 2 else signal.SIGKILL)
        _, log = process.communicate(timeout=120)
        assert process.returncode in (130, -signal.SIGKILL), log
    toy.finish(toy.start_dge(*flags))
    assert_same_params(workdir, one_device)


@pytest.mark.parametrize(
    ("flag", "named"),
    [
        ("--seed=1", "--seed (0, now 1)"),
        ("--hidden-size=8", "--hidden-size (32, now 8)"),
        ("--train={dev}", "content of --train"),
    ],
)
def test_a_changed_setting_or_file_is_named(toy_flags, toy_workdir, capsys, flag, named):
    flag = flag.format(dev=toy_flags[1].removeprefix("--dev="))
    assert main(["train", *toy_flags, flag, f"--workdir={toy_workdir}"]) == 2
    assert named in capsys.readouterr().err


def test_a_finished_run_only_reports_its_best_scores(toy_flags, toy_workdir, capsys):
    before = (toy_workdir / "latest" / "manifest.json").read_bytes()
    assert main(["train", *toy_flags, f"--workdir={toy_workdir}"]) == 0
    assert {"step", "loss", "ibleu", "self_bleu"} <= set(json.loads(capsys.readouterr().out))
    assert (toy_workdir / "latest" / "manifest.json").read_bytes() == before


def test_a_second_job_on_a_workdir_is_refused(toy_flags, toy_workdir, capsys):
    with exclusive(toy_workdir / "training"):
        assert main(["train", *toy_flags, f"--workdir={toy_workdir}"]) == 2
    assert "another job" in capsys.readouterr().err


def test_a_loss_that_is_not_finite_stops_the_run_before_any_checkpoint(toy_flags, tmp_path, capsys):
    assert main(["train", *toy_flags, "--learning-rate=1e38", f"--workdir={tmp_path}"]) == 2
    assert "not finite" in capsys.readouterr().err
    assert not (tmp_path / "latest").exists()


def test_fine_tuning_starts_from_the_given_model(toy_flags, toy_model, tmp_path):
    flags = [*toy_flags[:2], "--preset=tiny", "--steps=1", "--learning-rate=0", f"--init={toy_model}"]
    assert main(["train", *flags, f"--workdir={tmp_path}"]) == 0
    np.testing.assert_array_equal(
        latest_params(tmp_path)["embedding"], load_generator(toy_model).params["embedding"]
    )


def test_tensorboard_gets_a_falling_loss(toy_workdir):
    import tensorflow as tf

    [events] = sorted((toy_workdir / "tensorboard").iterdir())[:1]
    records = tf.compat.v1.train.summary_iterator(str(events))
    values = {
        (event.step, value.tag): value.simple_value for event in records for value in event.summary.value
    }
    assert values[60, "train/loss"] < values[5, "train/loss"] / 2
    assert (30, "dev/ibleu") in values


def test_a_flipped_bit_in_a_checkpoint_is_named(toy_workdir, tmp_path):
    shutil.copytree(toy_workdir, tmp_path / "run")
    largest = max(
        (file for file in (tmp_path / "run" / "best").rglob("*") if file.is_file()), key=os.path.getsize
    )
    content = bytearray(largest.read_bytes())
    content[len(content) // 2] ^= 1
    largest.write_bytes(content)
    with pytest.raises(ValueError, match="damaged checkpoint"):
        load_generator(tmp_path / "run")
