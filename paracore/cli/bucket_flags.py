"""Lets any flag that names a file or folder take a `gs://` path."""

import re

from absl import flags as absl_flags

from paracore.storage.buckets import SCHEME, local_copy

_PHRASES = ("keep", "avoid")
_BETWEEN_PARALLEL_FILES = re.compile(f",(?={SCHEME})")


def use_local_copies(flags: absl_flags.FlagValues) -> None:
    for flag in (flags[name] for name in flags if name not in _PHRASES):
        flag.value = list(map(_copied, flag.value)) if isinstance(flag.value, list) else _copied(flag.value)


def _copied(value: object) -> object:
    is_text = isinstance(value, str)
    return ",".join(map(local_copy, _BETWEEN_PARALLEL_FILES.split(str(value)))) if is_text else value
