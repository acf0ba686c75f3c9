"""Reading the labelled pairs of a file."""

import logging
from collections import defaultdict

from paracore.errors import UserError
from paracore.readers import ReadOptions, read_pairs
from paracore.storage.files import PathLike
from pid.limits import TOO_LONG, is_too_long

_LOG = logging.getLogger(__name__)


def read_labelled(
    path: PathLike, options: ReadOptions | None = None
) -> tuple[list[tuple[str, str]], list[bool]]:
    """Pairs with no label, and those past the limits, are left out and counted."""
    pairs, labels = [], []
    skipped = defaultdict(list)
    for pair in read_pairs(path, options):
        if pair.label is None:
            skipped["with no label"].append(pair.line)
        elif is_too_long(pair.a) or is_too_long(pair.b):
            skipped[TOO_LONG].append(pair.line)
        else:
            pairs.append((pair.a, pair.b))
            labels.append(pair.label)
    if not pairs:
        cause = f"every labelled pair is {TOO_LONG}" if TOO_LONG in skipped else "holds no labelled pair"
        raise UserError(f"{path}: {cause}; name the columns with --columns=A,B,LABEL")
    for cause, lines in skipped.items():
        _LOG.warning("%s: skipped %d pairs %s (first at line %d)", path, len(lines), cause, lines[0])
    return pairs, labels
