import os
from pathlib import Path

import pytest

# Before JAX is imported: the tests compare one simulated device with four.
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that DGE_DATA names."""
    folder = os.environ.get("DGE_DATA")
    if not folder:
        pytest.skip("DGE_DATA is not set")
    return Path(folder).resolve()
