"""An identifier's scores on the three test sets, and on short everyday sentences by kind of edit.

python -m benchmarks.quality.identification --model fast

identification_probes.tsv is model-written and model-labelled. Its dev half guided the design of `fast`.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.data import test_sets
from paracore.readers import read_pairs
from pid import Identifier


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    identifier = Identifier.load(parser.parse_args().model)
    print("| set | pairs | accuracy | F1 | majority | calibration error |\n|---|---|---|---|---|---|")
    for name, (pairs, labels) in test_sets().items():
        scores = identifier.evaluate(pairs, labels)
        shares = (scores.accuracy, scores.f1, scores.majority, scores.calibration_error)
        print(f"| {name} | {scores.pairs:,} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |")
    right = defaultdict(list)
    for pair in read_pairs(Path(__file__).with_name("identification_probes.tsv")):
        if pair.fields["split"] == "test":
            right[pair.fields["kind"]].append(identifier.predict([(pair.a, pair.b)])[0] == pair.label)
    print("\n| edit | decided rightly |\n|---|---|")
    for kind, outcomes in right.items():
        print(f"| {kind} | {sum(outcomes)} of {len(outcomes)} |")


if __name__ == "__main__":
    main()
