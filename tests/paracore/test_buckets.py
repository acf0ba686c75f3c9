import contextlib
import itertools
import shutil
from pathlib import Path

import pytest

from paracore.errors import UserError
from paracore.storage import buckets, leases
from paracore.storage.artifacts import open_artifact, write_artifact
from paracore.storage.files import exclusive

MODEL = "gs://b/my models/é"


def on_a_new_machine(address):
    shutil.rmtree(buckets._root())
    buckets._in_step.clear()
    return Path(buckets.local_copy(address))


def write(name):
    with write_artifact(on_a_new_machine(MODEL), "model", 1, {"name": name}) as folder:
        (folder / "part").mkdir()
        (folder / "part" / name).write_text(name)
        (folder / "weights").write_text(name)


def stored_name():
    local = on_a_new_machine(MODEL)
    return open_artifact(local, "model", 1).meta["name"] if local.exists() else None


def test_a_folder_is_replaced_and_leaves_only_what_a_user_added(bucket):
    write("old")
    bucket.pipe(f"{MODEL}/notes.txt", b"mine")
    write("new")
    assert stored_name() == "new"
    names = ["manifest.json", "notes.txt", "part/new", "weights"]
    assert bucket.names() == [f"b/my models/é/{name}" for name in names]


@pytest.mark.parametrize("before", [None, "old"])
def test_an_upload_cut_off_at_any_point_leaves_a_whole_folder_or_the_earlier_state(bucket, before):
    found = []
    for allowed in itertools.count():
        for key in bucket.names():
            bucket.file(key).unlink()
        if before:
            write(before)
        changes = itertools.count()

        def cut_off(key, changes=changes, allowed=allowed):
            if not key.endswith(".lease") and next(changes) >= allowed:
                raise ConnectionError("cut off")

        bucket.before_change = cut_off
        with contextlib.suppress(UserError):
            write("new")
        del bucket.before_change
        found.append(stored_name())
        write("last")
        assert stored_name() == "last"
        if next(changes) <= allowed:
            break
    assert [name for name, _ in itertools.groupby(found)] == [before, "new"] and len(found) > 5


@pytest.mark.parametrize("address", ["gs://b", "gs://b/", "gs://b/../x", "gs://b/run[1]", "gs://b/.runs/x"])
def test_an_address_that_could_not_be_kept_to_is_refused(bucket, address):
    with pytest.raises(UserError, match="write gs://BUCKET/NAME"):
        buckets.local_copy(address)


def test_a_job_on_another_machine_holds_a_path_in_a_bucket(bucket, monkeypatch):
    monkeypatch.setattr(leases, "RENEWAL_SECONDS", 0.01)
    local = Path(buckets.local_copy("gs://b/run"))
    with leases.lease(buckets.in_bucket(local.with_name(".run.lease")), alone_on_host=False):
        assert bucket.names() == ["b/.run.lease"]
        with pytest.raises(UserError, match="another job"), exclusive(local):
            pass
    assert bucket.names() == []
