"""Sources with their references, from a file or from Python."""

import os
from collections.abc import Iterable, Sequence

from paracore.errors import UserError
from paracore.readers import Pair, ReadOptions, read_pairs
from paracore.readers.streams import display_name
from paracore.storage.files import PathLike

PairSource = PathLike | Iterable[Pair | tuple[str, str | Sequence[str]]]


def load_pairs(
    given: PairSource, name: str, options: ReadOptions | None, keep_bad: bool = False
) -> tuple[str, list[Pair]]:
    """What to call them in a message, which for a list is `name`, and the pairs."""
    if isinstance(given, str | os.PathLike):
        return display_name(given), list(read_pairs(given, options, keep_bad=keep_bad))
    return name, [_as_pair(item, name, number) for number, item in enumerate(given, 1)]


def _as_pair(item: object, name: str, number: int) -> Pair:
    match item:
        case Pair():
            return item
        case (str(source), str(target)):
            return Pair(source, target, None, (target,), {}, number)
        case (str(source), [str(first), *more]) if all(isinstance(text, str) for text in more):
            return Pair(source, first, None, (first, *map(str, more)), {}, number)
    raise UserError(f"{name}:{number}: expected (source, target) or (source, references), not {item!r:.60}")
