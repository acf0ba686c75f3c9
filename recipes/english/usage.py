"""Rebuilds dge_jax/bundled/english: which words running English writes in lower case.

python -m recipes.english.usage
"""

import dataclasses
import itertools

from dge_jax.data.usage import Usage
from dge_jax.model.generator import ENGLISH
from paracore.readers.corpus import read_corpus
from recipes.files import data_folder


def main() -> None:
    paragraphs = itertools.chain(*map(read_corpus, sorted(data_folder().glob("corpus/enwiki-*"))))
    usage = Usage.fit([], paragraphs)
    plain = frozenset(word for word in usage.common if word.isascii() and word.isalpha())
    dataclasses.replace(usage, cased={}, common=plain).save(ENGLISH)


if __name__ == "__main__":
    main()
