import json
import os
import random
import re
import shutil
import signal
import socket
import time
from pathlib import Path

import numpy as np
import pytest
import toy

from dge_jax import Paraphraser
from dge_jax.cli import main
from dge_jax.model.generator import load_generator, open_setup, untrained
from paracore.storage.buckets import local_copy
from paracore.storage.files import exclusive
from paracore.training.checkpoints import newest_checkpoint, restore_checkpoint

KILLS = int(os.environ.get("DGE_KILLS", 3))


def latest_params(workdir):
    from dge_jax.training.presets import PRESETS
    from paracore.training.update import initial_state

    shapes = untrained(open_setup(workdir)).pure.shapes
    blank = {name: np.zeros(leaf.shape, leaf.dtype) for name, leaf in shapes.items()}
    return restore_checkpoint(newest_checkpoint(workdir), initial_state(PRESETS["tiny"].loop, blank))[
        0
    ].params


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


def test_a_four_device_checkpoint_in_the_earlier_layout_resumes_on_one(
    toy_flags, toy_workdir, one_device, tmp_path
):
    for name, workdir in (("four", toy_workdir), ("one", one_device)):
        shutil.copytree(workdir, tmp_path / name)
        if name == "four":
            (tmp_path / "four/checkpoints/60").rename(tmp_path / "four/latest")
        _, log = toy.finish(toy.start_dge("train", *toy_flags, "--steps=63", "--workdir", tmp_path / name))
        assert "resuming after step 60" in log
    assert_same_params(tmp_path / "four", tmp_path / "one", atol=2e-3)
    assert (latest_params(tmp_path / "four")["embedding"] != latest_params(toy_workdir)["embedding"]).any()


def two_hosts(*flags, bucket):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    return [toy.start_dge(*flags, f"--hosts=127.0.0.1:{port},{index}/2", bucket=bucket) for index in range(2)]


def test_two_hosts_that_share_only_a_bucket_stop_at_one_step_and_end_as_one_does(
    toy_flags, one_device, bucket
):
    flags = ["train", *toy_flags, "--workdir=gs://b/run", "--checkpoint-every=2"]
    hosts = two_hosts(*flags, bucket=bucket)
    while hosts[1].poll() is None and not any("checkpoints/" in key for key in bucket.names()):
        time.sleep(0.005)
    hosts[1].terminate()
    logs = "".join(host.communicate(timeout=120)[1] for host in hosts)
    assert [host.returncode for host in hosts] == [143, 143], logs
    step, other = re.findall(r"stopped by SIGTERM after step (\d+)", logs)
    assert step == other
    for host in two_hosts(*flags[:-1], bucket=bucket):
        assert f"resuming after step {step}\n" in toy.finish(host)[1]
    workdir = Path(local_copy("gs://b/run"))
    assert_same_params(workdir, one_device, atol=2e-3)
    assert [folder.name for folder in (workdir / "checkpoints").iterdir()] == ["60"]
    assert any((workdir / "tensorboard").iterdir()) and not any("/." in key for key in bucket.names())


def test_hosts_auto_outside_a_cluster_is_one_line(toy_flags, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("jax._src.clusters.ClusterEnv._cluster_types", [])  # Nothing is probed.
    monkeypatch.setattr("jax._src.xla_bridge.backends_are_initialized", lambda: False)
    monkeypatch.delenv("JAX_COORDINATOR_ADDRESS", raising=False)
    assert main(["train", *toy_flags, f"--workdir={tmp_path}", "--hosts=auto"]) == 2
    assert re.fullmatch(r"dge: --hosts found no cluster .*COORDINATOR:PORT,I/N\n", capsys.readouterr().err)


def test_a_run_killed_at_random_moments_ends_as_the_unbroken_one(toy_flags, one_device, tmp_path):
    workdir, rng = tmp_path / "run", random.Random(0)
    flags = ["train", *toy_flags, "--workdir", workdir]

    def checkpoint():
        try:
            return newest_checkpoint(workdir)
        except OSError:
            return None

    for kill in range(KILLS):
        process, before = toy.start_dge(*flags, "--checkpoint-every=1"), checkpoint()
        # Most of a tiny run is start-up, so wait for the work: first the setup, later the steps.
        while process.poll() is None and (checkpoint() in (None, before) if kill else not workdir.exists()):
            time.sleep(0.005)
        time.sleep(rng.uniform(0, 0.1))
        process.send_signal((signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM)[kill % 4])
        _, log = process.communicate(timeout=120)
        assert process.returncode in (130, 143, -signal.SIGKILL), log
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
    before = (toy_workdir / "checkpoints/60/manifest.json").read_bytes()
    assert main(["train", *toy_flags, f"--workdir={toy_workdir}"]) == 0
    assert {"step", "loss", "ibleu", "self_bleu"} <= set(json.loads(capsys.readouterr().out))
    assert (toy_workdir / "checkpoints/60/manifest.json").read_bytes() == before


def test_a_second_job_on_a_workdir_is_refused(toy_flags, toy_workdir, capsys):
    with exclusive(toy_workdir / "training"):
        assert main(["train", *toy_flags, f"--workdir={toy_workdir}"]) == 2
    assert "another job" in capsys.readouterr().err


def test_a_loss_that_is_not_finite_stops_the_run_before_any_checkpoint(toy_flags, tmp_path, capsys):
    assert main(["train", *toy_flags, "--learning-rate=1e38", f"--workdir={tmp_path}"]) == 2
    assert "not finite" in capsys.readouterr().err
    assert newest_checkpoint(tmp_path) is None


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
