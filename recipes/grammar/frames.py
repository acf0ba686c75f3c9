"""Counts the bundled frames, with the bundled tagger: DGE_DATA=... python -m recipes.grammar.frames"""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import lemminflect
import numpy as np

from dge_jax.terms import frames
from dge_jax.terms.tagger import FOLDER, bundled_tagger
from paracore.readers import read_lines
from paracore.text.tokens import tokenize
from recipes.files import data_folder
from recipes.grammar.tagger import pack

PARAGRAPHS, SHORTEST = 130_000, 200
# A row stops counting at this many uses.
MOST = 4000
# A verb is also counted together with the next word: "carry out", "make sure", "take part".
PHRASAL = ("RP", "IN", "JJ", "NN")
Tagged = tuple[list[str], list[str]]


def tagged_paragraphs() -> Iterator[Tagged]:
    files = sorted((data_folder() / "corpus").glob("enwiki-*"))
    lines = (line for path in files for line in read_lines(path) if len(line) > SHORTEST and line[0] != "<")
    for line in itertools.islice(lines, PARAGRAPHS):
        words = [token.key for token in tokenize(line, cased=True)]
        yield [word.lower() for word in words], bundled_tagger().tag(words)


@functools.cache
def lemma_row(key: str, tag: str) -> str | None:
    kind = "verb" if tag[:2] == "VB" else "noun" if tag in ("NN", "NNS") else None
    if kind is None or tag in ("NN", "VB"):
        return kind and f"{kind} {key}"
    lemmas = lemminflect.getAllLemmas(key, kind.upper()).get(kind.upper())
    return f"{kind} {lemmas[0]}" if lemmas else None


def count(paragraphs: Iterable[Tagged]) -> dict[str, Counter[str]]:
    seen: dict[str, list[str]] = defaultdict(list)
    totals: Counter[str] = Counter()
    names: Counter[str] = Counter()

    def wants(row: str) -> bool:
        totals[row] += 1
        return totals[row] <= MOST

    for keys, tags in paragraphs:
        for at, (key, tag) in enumerate(zip(keys, tags, strict=True)):
            if tag[:3] == "NNP":
                names[f"word {key}"] += 1
                continue
            if key[-1].isalpha() and wants(row := f"word {key}"):
                seen[row] += (
                    tag,
                    *frames.left_frames(keys, tags, at),
                    *frames.right_frames(keys, tags, at + 1),
                )
            if (lemma := lemma_row(key, tag)) and wants(lemma):
                seen[lemma] += (frames.verb_frames if tag[0] == "V" else frames.noun_frames)(
                    keys, tags, at, at + 1
                )
            is_phrasal = lemma and tag[0] == "V" and at + 1 < len(keys) and tags[at + 1] in PHRASAL
            if is_phrasal and wants(row := f"{lemma} {keys[at + 1]}"):
                seen[row] += frames.verb_frames(keys, tags, at, at + 2)
    counts = {}
    for row, total in totals.items():
        if total >= frames.FEWEST:
            own = {frames.TOTAL: min(total, MOST), frames.NAME: round(names[row] * min(1, MOST / total))}
            counts[row] = Counter(seen[row]) + Counter(own)
    for row, counted in list(counts.items()):
        counts.setdefault(row.split()[0], Counter()).update(counted)
    return counts


def save(counts: dict[str, Counter[str]]) -> None:
    rows, columns = sorted(counts), sorted({frame for own in counts.values() for frame in own})
    table = np.array([[counts[row][frame] for frame in columns] for row in rows])
    levels = np.where(table, 1 + np.round(np.log(table.clip(1)) / np.log(frames.STEP)), 0).astype(np.uint8)
    np.savez_compressed(
        FOLDER / "frames.npz", rows=pack(rows), columns=pack(columns), levels=np.asfortranarray(levels)
    )


if __name__ == "__main__":
    save(count(tagged_paragraphs()))
