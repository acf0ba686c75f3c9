"""The largest gap between each trunk's logits and those of `transformers`. Fails if it is over 1e-3.

python -m benchmarks.quality.trunk_parity --peer-python peers/bin/python
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import jax
import numpy as np

from benchmarks.data import sentence_texts
from benchmarks.processes import PEER_SCRIPTS, measure
from dge_jax.data.arrays import Batch, to_batch
from dge_jax.data.config import DataConfig
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.trunk_vocabulary import TrunkVocabulary
from dge_jax.data.usage import Usage
from dge_jax.data.vocabulary import BOS, PAD
from dge_jax.model.config import ModelConfig
from dge_jax.model.dropout import Dropout
from dge_jax.model.generator import Generator
from dge_jax.model.network import Position
from paracore.pretrained.hub import CONFIG, Trunk
from paracore.pure import Params
from pid.entailment.encoder import TOKENIZER, CrossEncoder
from pid.entailment.settings import Tuning
from pid.features.featurizer import ordered

TOLERANCE, PAIRS, WIDTH = 1e-3, 8, 96


def our_logits(generator: Generator, batch: Batch, previous: np.ndarray) -> np.ndarray:
    def run(params: Params) -> jax.Array:
        network = generator.pure.bind(params)
        memory, embedded = network.read(batch.inputs, Dropout()), network.embed(previous)
        position = Position(network.decode(embedded, memory, Dropout()), embedded, [], [])
        return network.features(memory, position, Dropout()).output @ network.output_weights()[0].T

    return np.asarray(jax.jit(run)(generator.frozen() | generator.pure.initialize(0)))


def t5_gap(trunk: str, peer_python: Path) -> float:
    texts = sentence_texts("dev")
    data, vocabulary = DataConfig(trunk=trunk, entries=0), TrunkVocabulary.fit(trunk, texts)
    preprocessor = Preprocessor(data, vocabulary, Usage.fit([]), None)
    # Several sentences a side, to reach the position buckets of far tokens.
    examples = [
        preprocessor.example(" ".join(texts[n::20]), " ".join(texts[n + 9 :: 30])) for n in range(PAIRS)
    ]
    batch = to_batch(examples, vocabulary, data, PAIRS, (WIDTH, WIDTH))
    previous = np.pad(batch.target[:, :-1], ((0, 0), (1, 0)), constant_values=BOS)
    ours = our_logits(Generator(ModelConfig(), preprocessor, {}), batch, previous)
    rows = [
        [vocabulary.rows[tokens[tokens != PAD]].tolist() for tokens in pair]
        for pair in zip(batch.inputs.source, previous, strict=True)
    ]
    theirs = peer_logits(peer_python, "t5", vocabulary.trunk, rows)
    return max(
        float(np.abs(own[: len(other)] - other[:, vocabulary.rows]).max())
        for own, other in zip(ours, theirs, strict=True)
    )


def deberta_gap(trunk: str, peer_python: Path) -> float:
    """From raw text, so the tokeniser is compared too. The longest pairs reach the buckets of far tokens."""
    texts, encoder = sentence_texts("dev"), CrossEncoder(Trunk.record(trunk, TOKENIZER))
    pairs = [
        ordered(" ".join(texts[:count]), " ".join(texts[1 : count + 1])) for count in (1, 2, 3, 5, 8, 14)
    ]
    ours = encoder.read(encoder.weights(), pairs).logits[:, 0]
    return float(np.abs(ours - peer_logits(peer_python, "deberta", encoder.trunk, pairs)).max())


def peer_logits(python: Path, kind: str, trunk: Trunk, rows: list) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as scratch:
        given, logits = Path(scratch, "rows.json"), Path(scratch, "logits.npz")
        given.write_text(json.dumps(rows))
        measure(python, PEER_SCRIPTS / "logits.py", kind, trunk.file(CONFIG).parent, given, logits)
        return list(np.load(logits).values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer-python", type=Path, required=True, help="an environment with transformers")
    parser.add_argument("--t5", default="google/flan-t5-small")
    parser.add_argument("--deberta", default=Tuning.trunk)
    flags = parser.parse_args()
    gaps = {
        flags.t5: t5_gap(flags.t5, flags.peer_python),
        flags.deberta: deberta_gap(flags.deberta, flags.peer_python),
    }
    print(json.dumps(gaps))
    sys.exit(not all(gap <= TOLERANCE for gap in gaps.values()))
