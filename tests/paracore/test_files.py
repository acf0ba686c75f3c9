import errno
import fcntl
import hashlib
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from saving import names_in

from paracore.errors import UserError
from paracore.storage import leases
from paracore.storage.files import atomic_file, atomic_folder, exclusive, refuse_overwriting, sha256

ODD_NAMES = ["plain", "with space [1] é", "-dash*?", "日本語"]
PRELUDE = "import os, resource, sys\nfrom paracore.storage.files import *\npath = sys.argv[1]\n"


def child(code, path, **kwargs):
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code, path], text=True, **kwargs)


def write_file(path, content):
    with atomic_file(path) as stream:
        stream.write(content)


def write_folder(path, content):
    with atomic_folder(path) as folder:
        (folder / "part").write_bytes(content)


WRITERS = {
    "file": (write_file, Path.read_bytes, "with atomic_file(path) as stream:"),
    "folder": (
        write_folder,
        lambda path: (path / "part").read_bytes(),
        "with atomic_folder(path) as folder, open(folder / 'part', 'wb') as stream:",
    ),
}
both_writers = pytest.mark.parametrize(("write", "read", "opening"), WRITERS.values(), ids=WRITERS)


@both_writers
@pytest.mark.parametrize("name", ODD_NAMES)
def test_writing_replaces_and_leaves_nothing_else(tmp_path, write, read, opening, name):
    path = tmp_path / name / name
    write(path, b"old")
    write(path, b"new")
    assert (read(path), names_in(path.parent)) == (b"new", [name])


@both_writers
def test_a_second_writer_is_refused_and_a_kill_loses_nothing(tmp_path, write, read, opening):
    path = tmp_path / "out"
    write(path, b"old")
    code = opening + "\n stream.write(b'half'); stream.flush(); print(flush=True); input()"
    with child(code, path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline() == "\n"
        with pytest.raises(UserError, match="another job is writing here"):
            write(path, b"second")
        writer.kill()
        assert writer.wait() == -signal.SIGKILL
    assert read(path) == b"old"
    write(path, b"new")
    assert (read(path), names_in(tmp_path)) == (b"new", ["out"])


@both_writers
def test_running_out_of_space_names_the_output_and_keeps_the_old_one(tmp_path, write, read, opening):
    path = tmp_path / "out"
    write(path, b"old")
    code = f"resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n{opening}\n stream.write(bytes(500))"
    _, errors = child(code, path, stderr=subprocess.PIPE).communicate()
    assert errors.endswith(f"File too large: '{path}'\n")
    assert (read(path), names_in(tmp_path)) == (b"old", ["out"])


@both_writers
def test_a_disk_that_turns_out_full_at_the_flush(tmp_path, monkeypatch, write, read, opening):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*out"):
        write(tmp_path / "out", b"new")
    assert names_in(tmp_path) == []


def test_ctrl_c_between_the_two_renames_puts_the_old_folder_back(tmp_path, monkeypatch):
    write_folder(tmp_path / "out", b"old")
    rename = Path.rename

    def interrupted(source, target):
        if source.name.endswith(".partial"):
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path / "out", b"new")
    assert ((tmp_path / "out/part").read_bytes(), names_in(tmp_path)) == (b"old", ["out"])


def test_a_link_is_followed_shares_the_lock_and_the_mode_is_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write_file(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)
    with exclusive(real), pytest.raises(UserError, match="another job"):
        write_file(link, b"other")


@pytest.mark.parametrize("failure", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, None])
def test_locks_hold_where_flock_is_missing_or_stays_on_one_machine(tmp_path, monkeypatch, failure):
    def flock(descriptor, operation):
        if failure:
            raise OSError(failure, os.strerror(failure))

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(leases, "RENEWAL_SECONDS", 0.01)
    monkeypatch.setattr(leases.socket, "gethostname", lambda: "first")
    with exclusive(tmp_path / "out"):
        monkeypatch.setattr(leases.socket, "gethostname", lambda: "second")
        with pytest.raises(UserError, match="another job"):
            write_file(tmp_path / "out", b"second")
    monkeypatch.setattr(leases, "LAPSE_SECONDS", 0.05)
    (tmp_path / ".out.lease").write_text("crashed 7")
    write_file(tmp_path / "out", b"new")
    assert names_in(tmp_path) == ["out"]


def test_a_pipe_is_written_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=write_file, args=(pipe, b"through"), daemon=True).start()
    assert (pipe.read_bytes(), pipe.is_fifo()) == (b"through", True)


def test_the_wrong_kind_of_place_is_refused(tmp_path, monkeypatch):
    write_file(tmp_path / "file", b"mine")
    with pytest.raises(UserError, match="is a folder"):
        write_file(tmp_path, b"")
    with pytest.raises(UserError, match="is a file"):
        write_folder(tmp_path / "file", b"")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="current folder"):
        write_folder(".", b"")
    assert sha256("file") == hashlib.sha256(b"mine").hexdigest()


def test_no_name_for_an_input_may_be_the_output(tmp_path):
    source = tmp_path / "data" / "in"
    write_file(source, b"x")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for output in ("data/in", "data/../data/in", "data", "soft", "hard"):
        with pytest.raises(UserError, match="would overwrite the input"):
            refuse_overwriting(tmp_path / output, [None, "-", source])
    refuse_overwriting(tmp_path / "data/in2", [None, "-", source])
