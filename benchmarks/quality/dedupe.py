"""`pid dedupe` beside MiniLM with average linkage, on Quora's clusters among their labelled non-duplicates.

python -m benchmarks.quality.dedupe --split dev --clusters 500

The peer gets the threshold that is best on this very list. Ours was chosen on --split train.
"""

import argparse
import time

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from benchmarks.quality.clusters import f1_interval, mixed_list, pairwise
from paracore.cli.runtime import keep_freed_memory
from paracore.pretrained.sentence_encoder import SentenceEncoder
from pid import Identifier


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["train", "dev"], default="dev")
    parser.add_argument("--clusters", type=int, default=500, help="dev has 2,381")
    parser.add_argument("--models", nargs="+", default=["default", "fast"])
    flags = parser.parse_args()
    keep_freed_memory()
    texts, truth = mixed_list(flags.split, flags.clusters)
    print(f"{len(texts):,} lines\n")
    print("| system | precision | recall | F1 | F1 less the peer's, 95% interval | CPU seconds |")
    print("|---|---|---|---|---|---|")

    def report(name: str, groups: list[int], began: float) -> None:
        seconds = time.process_time() - began
        scores = " | ".join(f"{100 * score:.1f}" for score in pairwise(truth, groups))
        low, high = f1_interval(truth, groups, peer)
        print(f"| {name} | {scores} | {100 * low:+.1f} to {100 * high:+.1f} | {seconds:.0f} |", flush=True)

    began = time.process_time()
    tree = linkage(SentenceEncoder()(texts), "average", "cosine")
    cuts = {cosine: fcluster(tree, 1 - cosine, "distance").tolist() for cosine in np.arange(0.5, 0.96, 0.01)}
    best = max(cuts, key=lambda cosine: pairwise(truth, cuts[cosine])[2])
    report(f"MiniLM, average linkage, cosine {best:.2f}", peer := cuts[best], began)
    for model in flags.models:
        began = time.process_time()
        report(f"`pid dedupe --model={model}`", Identifier.load(model).dedupe(texts).group, began)


if __name__ == "__main__":
    main()
