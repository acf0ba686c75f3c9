"""What a dictionary's best entry adds on dev, to what the same network writes with no dictionary.

    DGE_DATA=data python -m benchmarks.papers.generation.side_by_side.entries outputs/editor-mined-0.jsonl

A text uses an entry if it holds the paraphrase and the source does not. The oracle reads the references
to choose among a sentence's marked outputs and its unmarked one.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.entry_use import is_used
from benchmarks.papers.generation.side_by_side.scores import Split, read_searches
from benchmarks.papers.generation.side_by_side.systems import baseline_of
from dge_jax.data.examples import find
from paracore.text.tokens import words


def uses(run: Split, baseline: Split) -> dict[str, float]:
    """Percentages of the sentences whose best entry has a paraphrase that they lack."""
    rows = []
    for number, mark in enumerate(run.searches["mark 1"]["marks"]):
        source = tuple(words(run.sources[number]))
        if mark and find(source, new := tuple(mark[0][1])) is None:
            guided, alone = ([text for text, _ in own.listed("medium", number)] for own in (run, baseline))
            groups = run.references[number], guided[:1], alone[:1], alone
            rows.append([is_used(new, source, (tuple(words(text)) for text in texts)) for texts in groups])
    right, guided_top, top, beam = 100 * np.array(rows).T
    return {
        "sentences": len(rows),
        "in a reference": right.mean(),
        "in the run's top": guided_top.mean(),
        "in the baseline's top": top.mean(),
        "in the baseline's beam": beam.mean(),
        "in a reference, if in that top": right[top > 0].mean(),
        "in a reference, if not in that beam": right[beam == 0].mean(),
    }


def oracle(run: Split) -> float:
    outputs = run.mark_outputs()
    chosen = [outputs[best][number] for number, best in enumerate(run.mark_gains().argmax(axis=1))]
    return run.statistics(chosen)["ibleu"].score


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", type=Path, nargs="+", help="each with its baseline's file beside it")
    for file in parser.parse_args().files:
        files = file, file.with_stem(baseline_of(file.stem))
        run, baseline = (Split(read_searches(own), "dev") for own in files)
        found = uses(run, baseline) | {"oracle's ibleu": oracle(run)}
        print(json.dumps({"run": file.stem} | {name: round(each, 1) for name, each in found.items()}))


if __name__ == "__main__":
    main()
