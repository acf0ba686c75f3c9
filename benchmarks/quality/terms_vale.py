"""`dge terms` beside Vale, with one style folder on the same Markdown files.

python -m benchmarks.quality.terms_vale DOCS STYLE [--vale PROGRAM]

Prints each finding of one side alone, then the counts and times. Two findings are one if they overlap.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import DGE, measure


class Alert(NamedTuple):
    path: str
    line: int
    column: int
    old: str

    def overlaps(self, other: "Alert") -> bool:
        return self[:2] == other[:2] and -len(other.old) < other.column - self.column < len(self.old)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("docs", type=Path)
    parser.add_argument("style", type=Path)
    parser.add_argument("--vale", default="vale")
    given = parser.parse_args()
    files, style = sorted(given.docs.resolve().rglob("*.md")), given.style.resolve()
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as config:
        config.write(
            f"StylesPath = {style.parent}\nMinAlertLevel = suggestion\n[*.md]\nBasedOnStyles = {style.name}\n"
        )
        config.flush()
        theirs = measure(
            given.vale, "--config", config.name, "--no-global", "--no-exit", "--output=JSON", *files
        )
    ours = measure(*DGE, "terms", *files, "--glossary", style, "--format=jsonl", statuses=(0, 1))
    records = [json.loads(line) for line in ours.stdout.splitlines()]
    found = {
        "dge": [Alert(*(record[name] for name in Alert._fields)) for record in records],
        "vale": [
            Alert(path, alert["Line"], alert["Span"][0], alert["Match"])
            for path, alerts in json.loads(theirs.stdout).items()
            for alert in alerts
        ],
    }
    counts = Counter(files=len(files), fixable=sum(record["new"] is not None for record in records))
    for side, other in (("dge", "vale"), ("vale", "dge")):
        for alert in found[side]:
            is_shared = any(map(alert.overlaps, found[other]))
            counts[f"{side} {'shared' if is_shared else 'alone'}"] += 1
            if not is_shared:
                line = Path(alert.path).read_text(encoding="utf-8").split("\n")[alert.line - 1]
                print(side, repr(alert.old), line[max(0, alert.column - 40) : alert.column + 40], sep="\t")
    times = {"dge": ours, "vale": theirs}
    print(json.dumps(counts, sort_keys=True))
    print(
        json.dumps({side: [round(run.seconds, 2), round(run.cpu_seconds, 2)] for side, run in times.items()})
    )


if __name__ == "__main__":
    main()
