"""How often a retrieved entry is of use: its paraphrase is in a reference, and not in the source.

DGE_DATA=data python -m benchmarks.quality.retrieval DICTIONARY... [--split test] [--m 10]
"""

import argparse
import json

from benchmarks.entry_use import is_used
from dge_jax.dictionary import Dictionary
from paracore.text.tokens import words
from recipes.files import data_folder, read_records


def usefulness(dictionary: Dictionary, retrieval: str, split: str, m: int) -> dict[str, float]:
    hits = []
    for row in read_records(data_folder() / "quora" / "clean" / f"{split}.jsonl"):
        source, *references = (tuple(words(text)) for text in (row["source"], *row["references"]))
        offered = [tuple(entry.paraphrase.split()) for entry in dictionary.best(source, m, retrieval)]
        hits.append([is_used(new, source, references) for new in offered])
    return {
        "entries_a_sentence": sum(map(len, hits)) / len(hits),
        "useful_entries": 100 * sum(map(sum, hits)) / sum(map(len, hits)),
        "sentences_with_one": 100 * sum(map(any, hits)) / len(hits),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dictionaries", nargs="+")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--m", type=int, default=10)
    given = parser.parse_args()
    for path in given.dictionaries:
        dictionary = Dictionary.load(path)
        for retrieval in ("bm25", "contained"):
            found = usefulness(dictionary, retrieval, given.split, given.m)
            print(
                json.dumps(
                    {"dictionary": path, "retrieval": retrieval} | {k: round(v, 1) for k, v in found.items()}
                )
            )


if __name__ == "__main__":
    main()
