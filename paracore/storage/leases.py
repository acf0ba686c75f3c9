"""A lock for what several machines share: a file that its holder keeps rewriting, and that lapses."""

import contextlib
import itertools
import logging
import socket
import threading
import time
from collections.abc import Iterator
from pathlib import Path

RENEWAL_SECONDS, LAPSE_SECONDS = 3.0, 30.0
_log = logging.getLogger(__name__)


@contextlib.contextmanager
def lease(file: Path, alone_on_host: bool) -> Iterator[bool]:
    """Yields whether it was had. With `alone_on_host`, a holder on this machine must be dead."""
    host, done = socket.gethostname(), threading.Event()
    if not _claim(file, host if alone_on_host else None):
        yield False
        return

    def renew() -> None:
        for beat in itertools.count(1):
            if done.wait(RENEWAL_SECONDS):
                return
            with contextlib.suppress(Exception):  # The next renewal may get through.
                file.write_text(f"{host} {beat}")

    renewing = threading.Thread(target=renew, daemon=True)
    with contextlib.ExitStack() as stack:
        stack.callback(file.unlink, missing_ok=True)
        file.write_text(f"{host} 0")
        renewing.start()
        stack.callback(renewing.join)
        stack.callback(done.set)
        yield True


def _claim(file: Path, dead_host: str | None) -> bool:
    if (seen := _read(file)) is not None:
        is_dead = seen.rpartition(" ")[0] == dead_host
        if not is_dead and _is_renewed(file, seen):
            return False
        file.unlink(missing_ok=True)
    try:
        file.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _is_renewed(file: Path, seen: str) -> bool:
    """Watches on our own clock, since the holder's may differ."""
    _log.info("%s: waiting up to %d seconds to learn whether its holder lives", file, LAPSE_SECONDS)
    end = time.monotonic() + LAPSE_SECONDS
    while time.monotonic() < end:
        time.sleep(RENEWAL_SECONDS / 3)
        if (now := _read(file)) != seen:
            return now is not None
    return False


def _read(file: Path) -> str | None:
    try:
        return file.read_text()
    except FileNotFoundError:
        return None
