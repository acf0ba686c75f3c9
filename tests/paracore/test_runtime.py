import os
import subprocess
import sys

JOB = """
from pathlib import Path
import jax
from paracore.cli import runtime
runtime.cache_compilations()
def doubled(x): return 2 * x
for damage in (None, 0, 100):
    for entry in Path(jax.config.jax_compilation_cache_dir).glob("jit_doubled-*"):
        entry.write_bytes(entry.read_bytes()[:damage])
    jax.clear_caches()
    assert jax.jit(doubled)(21) == 42
    [entry] = Path(jax.config.jax_compilation_cache_dir).glob("jit_doubled-*")
    print(entry.stat().st_size)
"""


def test_a_truncated_entry_of_the_compilation_cache_is_replaced_in_silence(tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", JOB], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert [int(size) > 100 for size in done.stdout.split()] == [True] * 3
