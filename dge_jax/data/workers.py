"""Work on training data, spread over processes and returned in order."""

import collections
import contextlib
import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

_AHEAD = 4
_work: Callable[[Any], Any]


@contextlib.contextmanager
def mapped(work: Callable[[Any], Any], items: Iterable[Any], workers: int) -> Iterator[Iterator[Any]]:
    """`map(work, items)`, a few items ahead of the reader. One worker is this process."""
    if workers == 1:
        yield map(work, items)
        return
    # A fork would copy JAX's threads' locks.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (work,))
    asked = (pool.submit(_do, item) for item in items)

    def results() -> Iterator[Any]:
        while waiting:
            waiting.extend(itertools.islice(asked, 1))
            yield waiting.popleft().result()

    try:
        waiting = collections.deque(itertools.islice(asked, _AHEAD * workers))
        yield results()
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # A terminal and a scheduler signal the whole group, and the parent decides when to stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: Any) -> Any:
    return _work(item)
