"""Pairs a second of an identifier and of all-MiniLM-L6-v2, on the same pairs in the same run.

python -m benchmarks.speed.identification

The first run installs the peers of `benchmarks.speed` under --cache.
Loading is left out on both sides; tokenising is counted.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

PEER = "sentence-transformers/all-MiniLM-L6-v2"
_PEER_BATCH = 32


def peer_seconds(sets: dict[str, list[list[str]]]) -> dict[str, float]:
    """As sentence-transformers encodes: sorted by length, in batches, mean-pooled, on every core."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(PEER), AutoModel.from_pretrained(PEER).eval()

    @torch.inference_mode()
    def cosines(pairs: list[list[str]]) -> "torch.Tensor":
        texts = sorted({text for pair in pairs for text in pair}, key=len)
        vectors = {}
        for start in range(0, len(texts), _PEER_BATCH):
            batch = texts[start : start + _PEER_BATCH]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            sums = (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(dim=1)
            vectors.update(zip(batch, sums, strict=True))
        return torch.cosine_similarity(
            *(torch.stack([vectors[pair[side]] for pair in pairs]) for side in (0, 1))
        )

    return seconds_for(cosines, sets)


def seconds_for(score: Callable[[list], object], sets: dict[str, list]) -> dict[str, float]:
    score([["A first call warms the caches.", "The caches warm on a first call."]])
    seconds = {}
    for name, pairs in sets.items():
        start = time.perf_counter()
        score(pairs)
        seconds[name] = time.perf_counter() - start
    return seconds


def install_peers(cache: Path) -> Path:
    from benchmarks.processes import environment
    from benchmarks.speed.__main__ import INSTALLS

    return environment(cache / "peers", *INSTALLS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", type=Path, help="an environment that holds torch and transformers")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "dge-jax" / "benchmarks")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--pairs", type=int, default=1500, help="of each set")
    flags = parser.parse_args()

    from benchmarks.data import test_sets
    from pid import Identifier

    python = flags.peer_python or install_peers(flags.cache)
    sets = {name: pairs[: flags.pairs] for name, (pairs, _) in test_sets().items()}
    ours = seconds_for(Identifier.load(flags.model).predict_proba, sets)
    command = [python, __file__, "--as-peer"]
    peer = json.loads(
        subprocess.run(command, input=json.dumps(sets), stdout=subprocess.PIPE, text=True, check=True).stdout
    )
    print(f"| pairs a second | `{flags.model}` | all-MiniLM-L6-v2 | ratio |\n|---|---|---|---|")
    for name, pairs in sets.items():
        rates = len(pairs) / ours[name], len(pairs) / peer[name]
        print(f"| {name} | {rates[0]:,.0f} | {rates[1]:,.0f} | {rates[0] / rates[1]:.1f} |")


if __name__ == "__main__":
    if sys.argv[1:] == ["--as-peer"]:
        print(json.dumps(peer_seconds(json.load(sys.stdin))))
    else:
        main()
