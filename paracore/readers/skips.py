"""Counting what a reader passes over, so that nothing is dropped silently."""

import logging
from collections import Counter

from paracore.errors import UserError
from paracore.readers.lines import PROBLEMS

_LOG = logging.getLogger(__name__)


class Skips:
    """The skipped rows of one file, by cause. They are also added to the caller's `total`."""

    def __init__(self, name: str, total: Counter[str] | None = None) -> None:
        self._name, self._total = name, total
        self._counts: Counter[str] = Counter()
        self._first_line: dict[str, int] = {}

    def add(self, cause: str, line: int) -> None:
        self._counts[cause] += 1
        self._first_line.setdefault(cause, line)
        if self._total is not None:
            self._total[cause] += 1

    def report(self, kept: int, what: str) -> None:
        """Logs the counts. A file of nothing but unreadable records is an error instead."""
        for cause, line in self._first_line.items():
            if not kept and cause in PROBLEMS:
                raise UserError(f"{self._name}:{line}: {PROBLEMS[cause]}")
        if self._counts:
            causes = ", ".join(
                f"{count:,} {cause.replace('_', ' ')} (first at line {self._first_line[cause]})"
                for cause, count in self._counts.most_common()
            )
            _LOG.warning("%s: read %s %s; skipped %s", self._name, f"{kept:,}", what, causes)
