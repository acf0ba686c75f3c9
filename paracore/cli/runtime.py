"""Process-wide settings, which a command may change and a library may not."""

import contextlib
import ctypes
import os
import platform
import re
import sys
import warnings
from pathlib import Path
from typing import Any

from absl import flags as absl_flags

from paracore.pretrained.hub import FOLDER_VARIABLE

# mallopt's parameters: never trim the heap, never map a block on its own, and keep one arena.
_MALLOC_SETTINGS = {-1: -1, -4: 0, -8: 1}
# With more, the threads would queue for that one arena.
_FEW_CORES = 16
_DAMAGED_ENTRY = re.compile(r"Error reading persistent compilation cache entry for '([\w.-]+)'")


def start(flags: absl_flags.FlagValues) -> None:
    """Call before the first use of a device."""
    keep_freed_memory()
    cache_compilations()
    if flags.trunks:
        os.environ[FOLDER_VARIABLE] = flags.trunks


def keep_freed_memory() -> None:
    """XLA frees its scratch space after every step, and glibc would fault it in again page by page."""
    if platform.libc_ver()[0] == "glibc" and (os.cpu_count() or 1) <= _FEW_CORES:
        for parameter, value in _MALLOC_SETTINGS.items():
            ctypes.CDLL(None).mallopt(parameter, value)


def cache_compilations() -> None:
    """Lets a second start skip XLA. JAX's own environment variables take precedence."""
    import jax  # A job that may need no JAX still defines the flags.

    if not jax.config.values["jax_compilation_cache_dir"]:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dge-jax" / "compiled"
        # From Python 3.14 JAX compresses entries in another way, and warns of those it cannot read.
        folder /= f"python{sys.version_info.major}.{sys.version_info.minor}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError:
            return  # A read-only home costs time, nothing more.
        jax.config.update("jax_compilation_cache_dir", str(folder))
    # The defaults pass over programs as small as ours.
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    jax.config.update("jax_persistent_cache_min_entry_size_bytes", -1)
    _replace_damaged_entries(Path(jax.config.values["jax_compilation_cache_dir"]))


def _replace_damaged_entries(folder: Path) -> None:
    """JAX warns of an entry that a kill has cut short, and compiles, but never writes over it."""
    show = warnings.showwarning

    def remove_or_show(message: Warning | str, *rest: Any, **named: Any) -> None:
        if not (damaged := _DAMAGED_ENTRY.match(str(message))):
            return show(message, *rest, **named)
        # The warning names only the function, so its other shapes go too.
        with contextlib.suppress(OSError):
            for entry in folder.glob(f"{damaged[1]}-*-cache"):
                entry.unlink(missing_ok=True)

    warnings.filterwarnings("always", _DAMAGED_ENTRY.pattern)
    warnings.showwarning = remove_or_show


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string(
        "trunks", None, "A folder of pretrained trunks, to use in place of downloads.", flag_values=flags
    )
