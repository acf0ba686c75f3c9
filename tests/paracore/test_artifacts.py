import json
import random
import signal
import subprocess
import sys

import pytest
from saving import names_in

from paracore.errors import ArtifactError, UserError
from paracore.storage.artifacts import CARD, MANIFEST, kind_of, open_artifact, write_artifact


def write(path, content=b"weights", version=1, kind="model"):
    with write_artifact(path, kind, version, {"size": 3}) as folder:
        (folder / "inner").mkdir()
        (folder / "inner/weights").write_bytes(content)
    return path


@pytest.mark.parametrize("name", ["model", "my model [1] é"])
def test_a_folder_opens_and_its_digest_follows_its_content(tmp_path, name):
    opened = open_artifact(write(tmp_path / name), "model", 2)
    assert (opened.kind, opened.version, opened.meta) == ("model", 1, {"size": 3})
    assert open_artifact(write(tmp_path / "same"), "model", 1).digest == opened.digest
    assert open_artifact(write(tmp_path / "other", b"weightz"), "model", 1).digest != opened.digest


@pytest.mark.parametrize("name", ["inner/weights", MANIFEST])
def test_no_flipped_bit_or_cut_passes(tmp_path, name):
    file, rng = write(tmp_path / "model") / name, random.Random(0)
    whole = file.read_bytes()
    for _ in range(150):
        at = rng.randrange(len(whole) - 1)
        file.write_bytes(
            rng.choice(
                [whole[:at], whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :]]
            )
        )
        with pytest.raises(ArtifactError):
            open_artifact(tmp_path / "model", "model", 1)


def test_each_fault_is_named(tmp_path):
    (write(tmp_path / "holed") / "inner/weights").unlink()
    (write(tmp_path / "garbled") / MANIFEST).write_text(json.dumps([1]))
    write(tmp_path / "newer", version=2)
    write(tmp_path / "index", kind="index")
    (tmp_path / "empty").mkdir()
    for name, message in {
        "holed": r"damaged model \(inner/weights is missing",
        "garbled": "damaged model",
        "newer": "format 2 is newer.*upgrade",
        "index": "holds a index, not a model",
        "empty": "it has no manifest",
        "absent": "no such folder",
    }.items():
        with pytest.raises(ArtifactError, match=message):
            open_artifact(tmp_path / name, "model", 1)
    assert [kind_of(tmp_path / name) for name in ("index", "garbled", "absent")] == ["index", None, None]


def test_large_files_are_checked_by_size_alone(tmp_path):
    weights = write(tmp_path / "model") / "inner/weights"
    weights.write_bytes(b"WEIGHTS")
    assert open_artifact(tmp_path / "model", "model", 1, hash_below=5).kind == "model"
    weights.write_bytes(b"WEIGHT")
    with pytest.raises(ArtifactError, match="damaged"):
        open_artifact(tmp_path / "model", "model", 1, hash_below=5)


def test_other_folders_are_never_replaced(tmp_path):
    write(tmp_path / "index", kind="index")
    for path in (tmp_path, tmp_path / "index", tmp_path / "index" / MANIFEST):
        with pytest.raises(UserError, match="exists and is no model"):
            write(path)
    assert open_artifact(tmp_path / "index", "index", 1).kind == "index"


def test_writing_again_keeps_what_the_user_added_and_nothing_else(tmp_path):
    path = write(tmp_path / "model")
    (path / CARD).write_text("card")
    (path / "runs").mkdir()
    (path / "runs/scores").write_text("27")
    with write_artifact(path, "model", 1, {}) as folder:
        (folder / "table").write_text("new")
    assert set(names_in(open_artifact(path, "model", 1).path)) == {MANIFEST, CARD, "runs", "table"}
    assert (path / "runs/scores").read_text() == "27"


KILLED_WRITER = """
import itertools, os, signal, sys
from paracore.storage.artifacts import write_artifact
steps = itertools.count()
def kill(event, arguments):
    if event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir") and next(steps) == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
with write_artifact(sys.argv[1], "model", 1, {}) as folder:
    (folder / "inner").mkdir()
    (folder / "inner/weights").write_bytes(b"new")
"""


def test_a_kill_at_every_step_leaves_the_old_folder_or_the_new(tmp_path):
    path, seen, status = tmp_path / "model", [], None
    while status != 0:
        write(path, b"old")
        assert names_in(tmp_path) == ["model"]
        status = subprocess.call([sys.executable, "-c", KILLED_WRITER, path, str(len(seen))])
        assert status in (0, -signal.SIGKILL)
        seen.append((open_artifact(path, "model", 1).path / "inner/weights").read_bytes())
    assert seen == sorted(seen, reverse=True)
    assert (seen[0], seen[-2]) == (b"old", b"new")
