import pytest
import toy

from dge_jax.cli import main


@pytest.fixture(scope="session")
def toy_flags(tmp_path_factory):
    # Whole words fall into two length buckets, and each bucket is compiled for each number of devices.
    settings = ["--preset=tiny", "--tokens=words", "--steps=60", "--eval-every=30"]
    return [*toy.write_data(tmp_path_factory.mktemp("toy")), *settings]


@pytest.fixture(scope="session")
def toy_workdir(toy_flags, tmp_path_factory):
    """Trained without a break on four devices, under a name that trips careless path handling."""
    workdir = tmp_path_factory.mktemp("runs") / "café run [1]"
    assert main(["train", *toy_flags, f"--workdir={workdir}"]) == 0
    return workdir


@pytest.fixture(scope="session")
def toy_model(toy_workdir):
    folder = toy_workdir.with_name("model [é]")
    assert main(["export", f"--model={toy_workdir}", f"--output={folder}"]) == 0
    return folder
