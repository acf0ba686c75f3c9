"""nlpaug's word augmenters that need no download: swaps, deletions and misspellings, in turn."""

import json
import random
import sys
from pathlib import Path

import nlpaug.augmenter.word as augmenters
import numpy as np


def main() -> None:
    work = json.loads(Path(sys.argv[2]).read_bytes())
    random.seed(work["seed"])
    np.random.seed(work["seed"])
    kinds = [augmenters.RandomWordAug("swap"), augmenters.RandomWordAug("delete"), augmenters.SpellingAug()]
    lines = [[kinds[k % len(kinds)].augment(text)[0] for k in range(work["n"])] for text in work["texts"]]
    print(json.dumps({"lines": lines}))


if __name__ == "__main__":
    main()
