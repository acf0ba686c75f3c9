"""The English Web Treebank, with each word's place in its sentence."""

import gzip
from collections.abc import Iterator
from typing import NamedTuple

from recipes.files import data_folder


class TreebankWord(NamedTuple):
    start: int
    end: int
    lemma: str
    upos: str
    tag: str
    head: int


def sentences(split: str) -> Iterator[tuple[str, list[TreebankWord]]]:
    """`head` counts the sentence's words from 0."""
    content = gzip.decompress((data_folder() / "treebank" / f"en_ewt-ud-{split}.conllu.gz").read_bytes())
    for block in content.decode().strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line for line in lines if line.startswith("# text = ")).removeprefix("# text = ")
        words, end = [], 0
        for number, form, lemma, upos, tag, _, head, *_ in (
            row.split("\t") for row in lines if row[0] != "#"
        ):
            if number.isdecimal():
                start = text.index(form, end)
                end = start + len(form)
                words.append(TreebankWord(start, end, lemma, upos, tag, int(head) - 1))
        yield text, words
