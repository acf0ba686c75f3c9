"""Writes the training files of the bundled `fast`, from the public data in $DGE_DATA.

python -m recipes.pid_fast.data --output fast-data
"""

import argparse
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from paracore.readers import Pair, ReadOptions, read_lines, read_pairs
from paracore.readers.corpus import read_corpus
from recipes.files import data_folder, write_lines, write_records

QUORA = "quora/quora_duplicate_questions.tsv.gz"
BIMPM_OPTIONS = ReadOptions(header=False, quoting="none", columns=("2", "3", "1"))
_QUORA_PAIRS = 120_000
_LONGEST_NEWS_SENTENCE = 22


def text_key(text: str) -> str:
    """Survives the Penn Treebank tokenisation of the BiMPM files."""
    return re.sub("[^a-z0-9]", "", re.sub("-[lr][rsc]b-", "", text.lower()))


def generation_questions(data: Path) -> set[str]:
    """The keys of the questions of the generation dev and test sets."""
    pairs = (pair for split in ("dev", "test") for pair in read_pairs(data / f"quora/clean/{split}.jsonl"))
    return {text_key(text) for pair in pairs for text in (pair.a, *pair.references)}


def quora_training_pairs(data: Path) -> Iterator[Pair]:
    """BiMPM's training split, less every row with a question of the generation dev and test sets."""
    ids, pairs, questions = set[str](), set(), generation_questions(data)
    for split in ("dev", "test"):
        ids.update(read_lines(data / f"quora/bimpm/{split}_ids.txt"))
        for pair in read_pairs(data / f"quora/bimpm/{split}.tsv", BIMPM_OPTIONS):
            pairs.add(frozenset(map(text_key, (pair.a, pair.b))))
    for pair in read_pairs(data / QUORA):
        keys = frozenset(map(text_key, (pair.a, pair.b)))
        if (
            str(pair.fields["id"]) not in ids
            and keys not in pairs
            and questions.isdisjoint(keys)
            and all(keys)
        ):
            yield pair


def fast_quora_pairs(data: Path) -> list[Pair]:
    """A sample with as many paraphrases as other pairs."""
    draw, quora = random.Random(0), list(quora_training_pairs(data))
    by_label = ([pair for pair in quora if pair.label is label] for label in (True, False))
    chosen = [pair for pairs in by_label for pair in draw.sample(pairs, _QUORA_PAIRS // 2)]
    draw.shuffle(chosen)
    return chosen


def wordnet_examples(folder: Path) -> Iterator[str]:
    """The short everyday sentences with which WordNet's glosses show a word in use."""
    for path in sorted(folder.glob("data.*")):
        for example in re.findall(r'"([^"\n]+)"', path.read_text(encoding="latin-1")):
            if example.count(" ") >= 3:
                yield example[0].upper() + example[1:] + ("" if example[-1] in ".?!" else ".")


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    write_records(path, ({"a": pair.a, "b": pair.b, "label": pair.label} for pair in pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    flags, data = parser.parse_args(), data_folder()
    flags.output.mkdir(parents=True, exist_ok=True)
    write_pairs(flags.output / "quora.jsonl", fast_quora_pairs(data))
    news = read_corpus(data / "corpus/news-lm1b-heldout.txt.xz")
    write_lines(
        flags.output / "news.txt", (line for line in news if 3 < line.count(" ") < _LONGEST_NEWS_SENTENCE)
    )
    write_lines(flags.output / "examples.txt", wordnet_examples(flags.wordnet))


if __name__ == "__main__":
    main()
