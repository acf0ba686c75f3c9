import os
import signal
from pathlib import Path

import pytest

# Before JAX is imported: the tests compare one simulated device with four.
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")
# The networks are tiny, so compiling them takes far longer than running them.
os.environ.setdefault(
    "XLA_FLAGS",
    "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"
    " --xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1",
)
os.environ.setdefault("JAX_TRACEBACK_IN_LOCATIONS_LIMIT", "0")
# Two workers share the cores, and OpenMP's threads spin while they wait for one.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Downloaded trunks stay in their usual place when the tests move the other caches.
os.environ.setdefault("HF_HOME", f"{os.environ.get('XDG_CACHE_HOME') or Path.home() / '.cache'}/huggingface")


def pytest_collection_modifyitems(items):
    """The longest file goes first, so that the other worker does the rest beside it."""
    items.sort(key=lambda item: item.path.name != "test_training.py")


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_interrupts():
    """A shell's background job ignores Ctrl-C, and so would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that DGE_DATA names."""
    folder = os.environ.get("DGE_DATA")
    if not folder:
        pytest.skip("DGE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def trunks():
    """The default models' trunks. Offline and without a copy, their tests are skipped, except in CI."""
    from paracore.errors import UserError
    from paracore.pretrained.hub import Trunk
    from paracore.pretrained.sentence_encoder import MINILM

    try:
        folders = [path.parent for path in Path(__file__).parents[1].glob("*/bundled/*/trunk.json")]
        for trunk in (*map(Trunk.read, folders), MINILM):
            for name in trunk.checksums:
                trunk.file(name)
    except UserError as error:
        if os.environ.get("CI") or "cannot download" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session", autouse=True)
def private_compilation_cache(tmp_path_factory):
    """Shared with the commands that tests start, and with nothing else."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    """Every `gs://` path leads to a local stand-in."""
    import stand_in_bucket

    from paracore.storage import buckets

    monkeypatch.setattr(buckets, "_copies", {})
    monkeypatch.setattr(buckets, "_in_step", {})
    (tmp_path / "copies").mkdir()
    monkeypatch.setattr(buckets, "_root", lambda: tmp_path / "copies")
    return stand_in_bucket.install(tmp_path / "bucket", monkeypatch.setattr)
