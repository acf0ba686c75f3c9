"""A `t5` generator against its own trunk in transformers and CTranslate2."""

import itertools
import sys
from pathlib import Path

from benchmarks.processes import PEER_SCRIPTS
from benchmarks.speed.generation import OURS, Row, compared, measured_rate
from dge_jax import load_generator
from paracore.readers import read_pairs

SENTENCES, BEAM, BATCH = 96, 5, 16


def decode(model: str, questions: Path, peer_python: Path, cache: Path, repeats: int) -> Row:
    """Sentences a second from text to text. In each batch the peers write as many tokens as we did."""
    texts = sorted((pair.a for pair in itertools.islice(read_pairs(questions), SENTENCES)), key=len)
    work = {
        "model": model,
        "texts": texts,
        "passes": repeats + 1,
        "raw": True,
        "options": {"beam": BEAM, "batch_size": BATCH},
    }
    ours, exact, checked = (
        measured_rate(sys.executable, OURS, "texts", work | change, SENTENCES)
        for change in ({}, {"options": work["options"] | {"shortlist": 0}}, {"raw": False, "options": {}})
    )
    trunk = load_generator(model).preprocessor.config.trunk
    work |= {"outputs": ours["outputs"], "trunk": trunk, "converted": str(cache / f"{Path(trunk).name}-ct2")}
    peers = {
        name: measured_rate(peer_python, PEER_SCRIPTS / "t5_decode.py", name, work, SENTENCES)
        for name in ("transformers", "float32", "int8")
    }
    return compared("t5_decode", "sentences/s", ours, peers["transformers"]) | {
        "peer_name": "transformers",
        "without_shortlist": exact["rate"],
        "checked_pipeline": checked["rate"],
        **{f"ctranslate2_{name}": peers[name]["rate"] for name in ("float32", "int8")},
    }
