"""How well a model is steered: by marked entries that it has never seen, and by a glossary.

    DGE_DATA=data python -m benchmarks.quality.steering [--model fast] [--split test] [--show]

`--split dev` uses Quora's dev questions and sentences/tuning.jsonl; `test` uses the files kept from tuning.
"""

import argparse
import collections
import json
import os
import random
from pathlib import Path
from typing import Any

from benchmarks.data import sentence_rows
from dge_jax import Paraphraser
from dge_jax.data.examples import Example, PhrasePair, Tag, find
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.decoding.searcher import Searcher, SearchOptions
from dge_jax.dictionary import Dictionary
from dge_jax.model.generator import load_generator
from paracore.readers import read_pairs
from paracore.text.tokens import words

MARKED_SENTENCES = 500


def unseen_marks(data: Path, split: str, preprocessor: Preprocessor) -> list[Example]:
    """Questions with one PPDB XXL entry each that neither the dictionary nor any training pair holds."""
    sides: list[dict[str, set[int]]] = [collections.defaultdict(set) for _ in range(2)]
    for number, pair in enumerate(read_pairs(data / "quora/clean/train.jsonl.gz")):
        for side, text in zip(sides, (pair.a, pair.b), strict=True):
            for word in words(text):
                side[word].add(number)
    known = {frozenset(entry[:2]) for entry in preprocessor.dictionary or ()}

    def is_unseen(old: str, new: str) -> bool:
        in_a_pair = sides[0][old] & sides[1][new] or sides[0][new] & sides[1][old]
        return old.isalpha() and new.isalpha() and frozenset((old, new)) not in known and not in_a_pair

    ppdb, rng, examples = (
        Dictionary.load(data / "ppdb/ppdb-xxl-lexical-equivalence.tsv"),
        random.Random(0),
        [],
    )
    for pair in read_pairs(data / f"quora/clean/{split}.jsonl"):
        example = preprocessor.example(pair.a)
        if matches := [match for match in ppdb.matches(example.source) if is_unseen(*match.entry[:2])]:
            start, _, entry = rng.choice(matches)
            mark = PhrasePair((entry.phrase,), (entry.paraphrase,), start, marked=True)
            examples.append(example._replace(phrase_pairs=(mark, *example.phrase_pairs)))
    return examples[:MARKED_SENTENCES]


def marked_entries(model: str, data: Path, split: str) -> dict[str, Any]:
    """The share of top outputs that hold the entry, from a plain beam with no constraint."""
    generator = load_generator(model)
    searcher, examples = (
        Searcher(generator, SearchOptions()),
        unseen_marks(data, split, generator.preprocessor),
    )

    def written(tag: Tag, marked: bool) -> float:
        asked = [
            e._replace(tag=tag, phrase_pairs=(e.phrase_pairs[0]._replace(marked=marked), *e.phrase_pairs[1:]))
            for e in examples
        ]
        found = zip(searcher.search(asked, n_best=1), examples, strict=True)
        return (
            100
            * sum(find(best.words, e.phrase_pairs[0].new) is not None for [best], e in found)
            / len(examples)
        )

    return {
        "sentences": len(examples),
        "marked_in_substitution": written(Tag.SUBSTITUTE, True),
        "marked_in_rewrite": written(Tag.MEDIUM, True),
        "unmarked_in_rewrite": written(Tag.MEDIUM, False),
    }


def own_sentences(model: str, split: str, show: bool) -> dict[str, Any]:
    paraphraser, counts = Paraphraser.load(model), collections.Counter[str]()
    for row in sentence_rows(split):
        glossary = dict(row["glossary"] or {})
        [result] = paraphraser.paraphrase([row["text"]], glossary=glossary)
        group = "glossary" if glossary else row["kind"]
        counts.update({group: 1, f"{group}_answered": bool(result.paraphrases)})
        for paraphrase in result.paraphrases if glossary else ():
            keys = words(paraphrase.text)
            # An independent reading of the promise: the new phrase is there, and the old only inside it.
            applied = all(
                find(keys, words(new)) is not None
                and (find(keys, words(old)) is None or old.lower() in new.lower())
                for old, new in glossary.items()
            )
            counts.update({"glossary_results": 1, "glossary_results_applied": applied})
        if show:
            print(
                row["text"],
                glossary or "",
                *(p.text for p in result.paraphrases),
                result.reason or "",
                sep="\n    ",
            )
    return dict(sorted(counts.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="fast")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("DGE_DATA"), help="without it, no marked entries"
    )
    parser.add_argument("--show", action="store_true", help="print each sentence's results")
    given = parser.parse_args()
    print(json.dumps(own_sentences(given.model, given.split, given.show)))
    if given.data:
        print(json.dumps(marked_entries(given.model, given.data, given.split)))
