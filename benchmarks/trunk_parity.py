"""The largest gap between our T5's logits and those of `transformers`. Fails if it is over 1e-3.

python benchmarks/trunk_parity.py --peer-python peers/bin/python [--trunk google/flan-t5-small]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import jax
import numpy as np
from processes import measure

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
from paracore.blueprint import Params
from paracore.pretrained.hub import CONFIG

HERE = Path(__file__).parent
TOLERANCE, PAIRS, WIDTH = 1e-3, 8, 96


def our_logits(generator: Generator, batch: Batch, previous: np.ndarray) -> np.ndarray:
    def run(params: Params) -> jax.Array:
        network = generator.blueprint.bind(params)
        memory, embedded = network.read(batch.inputs, Dropout()), network.embed(previous)
        position = Position(network.decode(embedded, memory, Dropout()), embedded, [], [])
        return network.features(memory, position, Dropout()).output @ network.output_weights()[0].T

    return np.asarray(jax.jit(run)(generator.frozen | generator.blueprint.initialize(0)))


def largest_gap(trunk: str, peer_python: Path) -> float:
    lines = (HERE / "sentences" / "tuning.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]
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
    with tempfile.TemporaryDirectory() as scratch:
        given, logits = Path(scratch, "rows.json"), Path(scratch, "logits.npz")
        given.write_text(json.dumps(rows))
        measure(
            peer_python, HERE / "peers" / "t5_logits.py", vocabulary.trunk.file(CONFIG).parent, given, logits
        )
        return max(
            float(np.abs(own[: len(theirs)] - theirs[:, vocabulary.rows]).max())
            for own, theirs in zip(ours, np.load(logits).values(), strict=True)
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer-python", type=Path, required=True, help="an environment with transformers")
    parser.add_argument("--trunk", default="google/flan-t5-small")
    flags = parser.parse_args()
    gap = largest_gap(flags.trunk, flags.peer_python)
    print(json.dumps({"trunk": flags.trunk, "largest_gap": gap}))
    sys.exit(gap > TOLERANCE)
