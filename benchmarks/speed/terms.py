"""`dge terms` from the shell: one file with a small list, then Wikipedia's prose with 10,000 entries.

DGE_DATA=data python -m benchmarks.speed.terms [--megabytes 2.5 5 10] [--write]
"""

import argparse
import json
import random
import tempfile
import textwrap
from pathlib import Path

from benchmarks.processes import DGE, measure
from dge_jax.terms.tagger import bundled_tagger
from paracore.readers import read_lines
from recipes.files import data_folder

FILE_BYTES, ENTRIES = 10_000, 10_000


def write_tree(folder: Path, size: float) -> None:
    folder.mkdir()
    lines = read_lines(data_folder() / "corpus" / "enwiki-AC.wikiextractor.txt.xz")
    paragraphs = (textwrap.fill(line, 100) for line in lines if len(line) > 100 and line[0] != "<")
    for number in range(round(size / FILE_BYTES)):
        page = f"# Page {number}\n"
        while len(page) < FILE_BYTES:
            page += f"\n{next(paragraphs)}\n"
        (folder / f"{number}.md").write_text(page[:FILE_BYTES], encoding="utf-8")


def write_list(path: Path, entries: int) -> None:
    """Random nouns and verbs of the lexicon, each replaced by another that is on no left side."""
    rng, rows, lexicon = random.Random(0), ["phrase,replacement,pos"], bundled_tagger().lexicon
    for pos, tag, share in (("noun", "NN", 0.8), ("verb", "VB", 0.2)):
        words = [word for word, tags in lexicon.items() if tag in tags.split() and word.isalpha()]
        olds, news = [word for word in words if len(word) > 4], [word for word in words if len(word) == 4]
        rows += [f"{old},{rng.choice(news)},{pos}" for old in rng.sample(olds, round(share * entries))]
    path.write_text("\n".join(rows), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--megabytes", type=float, nargs="*", default=[2.5, 5, 10])
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    for size, entries in [(FILE_BYTES, 100), *((megabytes * 1e6, ENTRIES) for megabytes in given.megabytes)]:
        with tempfile.TemporaryDirectory() as folder:
            tree, terms = Path(folder, "docs"), Path(folder, "terms.csv")
            write_tree(tree, size)
            write_list(terms, entries)
            run = measure(
                *DGE, "terms", tree, "--glossary", terms, *["--write"] * given.write, statuses=(0, 1)
            )
        figures = {
            "seconds": round(run.seconds, 2),
            "cpu_seconds": round(run.cpu_seconds, 2),
            "peak_mb": round(run.peak_mb),
        }
        print(json.dumps({"bytes": size, "entries": entries, "lines": run.stdout.count("\n")} | figures))


if __name__ == "__main__":
    main()
