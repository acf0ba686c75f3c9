"""A generator on T5 against its own trunk in transformers and CTranslate2. Rates are from text to text."""

import itertools
import sys
from pathlib import Path

from benchmarks.processes import PEER_SCRIPTS
from benchmarks.speed.generation import OURS, Row, compared, measured_rate
from dge_jax import load_generator
from paracore.pretrained.hub import Trunk
from paracore.readers import read_pairs
from pid.stored import VERIFIER, open_model

SENTENCES, BEAM, BATCH = 96, 5, 16
_RAW = {"raw": True, "options": {"beam": BEAM, "batch_size": BATCH}}
_CHECKED = {"raw": False, "options": {}}


class T5Benchmark:
    """In each batch a peer writes as many tokens as we did."""

    def __init__(self, model: str, questions: Path, peer_python: Path, cache: Path, repeats: int) -> None:
        texts = sorted((pair.a for pair in itertools.islice(read_pairs(questions), SENTENCES)), key=len)
        trunk = load_generator(model).preprocessor.config.trunk
        self._python = peer_python
        self._work = {
            "model": model,
            "texts": texts,
            "passes": repeats + 1,
            "trunk": trunk,
            "converted": str(cache / f"{Path(trunk).name}-ct2"),
            "judge": Trunk.read(open_model(VERIFIER).path).name,
        }
        self._raw = self._ours(_RAW)

    def _ours(self, change: Row) -> Row:
        return measured_rate(sys.executable, OURS, "texts", self._work | change, SENTENCES)

    def _peer(self, name: str) -> Row:
        work = self._work | _RAW | {"outputs": self._raw["outputs"]}
        return measured_rate(self._python, PEER_SCRIPTS / "t5_decode.py", name, work, SENTENCES)

    def against_transformers(self) -> Row:
        exact = self._ours({"raw": True, "options": {"beam": BEAM, "batch_size": BATCH, "shortlist": 0}})
        row = _row("t5_decode", self._raw, self._peer("transformers"), "transformers")
        return row | {"without_shortlist": exact["rate"]}

    def against_ctranslate2(self) -> Row:
        row = _row("t5_decode_ct2", self._raw, self._peer("float32"), "CTranslate2 float32")
        return row | {"ctranslate2_int8": self._peer("int8")["rate"]}

    def checked(self) -> Row:
        return _row("t5_checked", self._ours(_CHECKED), self._peer("filtered"), "transformers with a filter")


def _row(work: str, ours: Row, peer: Row, peer_name: str) -> Row:
    return compared(work, "sentences/s", ours, peer) | {"peer_name": peer_name}
