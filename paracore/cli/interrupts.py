"""Ctrl-C that stops a command wherever it lands."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator

_PAUSE_S = 0.05


@contextlib.contextmanager
def repeating_lost_interrupts() -> Iterator[None]:
    """Python discards a KeyboardInterrupt raised in a finalizer, or in JAX's garbage collection callback."""
    usual = sys.unraisablehook
    repeats: list[threading.Timer] = []

    def repeat(lost: "sys.UnraisableHookArgs") -> None:
        if not issubclass(lost.exc_type, KeyboardInterrupt):
            usual(lost)
            return
        # Sent at once, it would be discarded again inside this hook.
        repeats.append(threading.Timer(_PAUSE_S, os.kill, (os.getpid(), signal.SIGINT)))
        repeats[-1].start()

    sys.unraisablehook = repeat
    try:
        yield
    finally:
        sys.unraisablehook = usual
        for timer in repeats:
            timer.cancel()
    if repeats:
        raise KeyboardInterrupt
