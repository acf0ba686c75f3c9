"""How bold a system's results are, and how often they are faulty, by blind labels.

    DGE_DATA=data python -m benchmarks.quality.rewrites sources FOLDER
    dge decode --change=heavy --n=3 --input=FOLDER/written.jsonl --output=heavy.jsonl
    python -m benchmarks.quality.rewrites score heavy.jsonl ... [--sheet unlabelled.tsv]

Labels stand in sentences/labels.tsv under a hash of the pair, so that no news sentence is stored. Results
with none yet go to the sheet, shuffled and with no system named. An abstention counts as a copy.
"""

import argparse
import hashlib
import json
import random
from pathlib import Path
from typing import Any

from paracore.metrics.bleu import generation_scores
from recipes.files import data_folder, read_records, read_rows, write_lines, write_records

SENTENCES = Path(__file__).parents[1] / "sentences"
NEWS_EVERY = 5
Record = dict[str, Any]


def key_of(source: str, text: str) -> str:
    return hashlib.sha256(f"{source}\t{text}".encode()).hexdigest()[:12]


def news() -> list[Record]:
    return read_records(data_folder() / "news" / "test.jsonl")[::NEWS_EVERY]


def write_sources(folder: Path) -> None:
    written = (SENTENCES / "rewrites.txt").read_text(encoding="utf-8").splitlines()
    for name, texts in (("written", written), ("news", [row["source"] for row in news()])):
        write_records(folder / f"{name}.jsonl", ({"text": text} for text in texts))


def scores(records: list[Record], labels: dict[str, str]) -> dict[str, float]:
    sources = [record["source"] for record in records]
    tops = [(record["paraphrases"] or [{"text": record["source"]}])[0]["text"] for record in records]
    references = {row["source"]: row["references"] for row in news()}
    overlap = generation_scores(tops, sources, [references.get(source, [source]) for source in sources])
    judged = [
        (rank, result["probability"], labels.get(key_of(record["source"], result["text"])))
        for record in records
        for rank, result in enumerate(record["paraphrases"])
    ]
    groups = {
        "top": [label for rank, _, label in judged if rank == 0],
        "all": [label for *_, label in judged],
        "above_0.9": [label for _, probability, label in judged if (probability or 0) > 0.9],
    }
    shown = ("bleu", "self_bleu", "ibleu") if sources[0] in references else ("self_bleu",)
    found = {"inputs": len(records), **{name: round(overlap[name], 1) for name in shown}}
    for name, group in groups.items():
        found |= {name: len(group), **{f"{name}_{kind}": group.count(kind) for kind in ("faulty", "awkward")}}
    return found | {"unlabelled": groups["all"].count(None)}


def write_sheet(records: list[Record], labels: dict[str, str], path: Path) -> None:
    pairs = sorted(
        {(record["source"], result["text"]) for record in records for result in record["paraphrases"]}
    )
    random.Random(0).shuffle(pairs)
    write_lines(path, ("\t".join((key_of(*pair), *pair)) for pair in pairs if key_of(*pair) not in labels))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["sources", "score"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--sheet", type=Path)
    given = parser.parse_args()
    if given.job == "sources":
        return write_sources(given.paths[0])
    labels = {row[0]: row[1] for row in read_rows(SENTENCES / "labels.tsv")}
    systems = {path.stem: read_records(path) for path in given.paths}
    for name, records in systems.items():
        print(json.dumps({"system": name, **scores(records, labels)}))
    if given.sheet:
        write_sheet([record for records in systems.values() for record in records], labels, given.sheet)


if __name__ == "__main__":
    main()
