"""What judges a candidate once it has kept its promises."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable


@runtime_checkable
class Check(Protocol):
    """Scores each candidate beside its source, from 0 to 1.

    A score of 0 rejects the candidate, and `name` is then the result's reason if none is left.
    Any other lowers its rank, the more the lower it is.
    """

    @property
    def name(self) -> str: ...

    def __call__(self, sources: Sequence[str], candidates: Sequence[str]) -> Iterable[float]: ...
