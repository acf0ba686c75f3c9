"""Writes the synonyms that the bundled `fast` identifier adds to WordNet's.

python -m recipes.pid_fast.synonyms --embeddings vectors/lexicon --meteor paraphrase-en.gz

WordNet, PPDB and Meteor's table are each noisy: the fewer that hold a pair, the nearer its vectors must be.
"""

import argparse
import functools
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from paracore.lexicon.wordnet import PARTS_OF_SPEECH, WordNet
from paracore.readers import read_entries
from paracore.text.wordlists import ARTICLES, CONJUNCTIONS, FUNCTION_WORDS, NEGATIONS, NUMBER_WORDS
from pid.embeddings.vectors import Embeddings
from pid.training.recipe import read_dictionary
from recipes.files import data_folder

# Hypernyms, similar adjectives, "see also" and verb groups. Sisters, such as "cat" and "dog", stay apart.
_POINTERS = ("@", "&", "^", "$")
# The least cosine of two words, by how many sources agree on them.
_WITH_WORDNET, _WITHOUT_WORDNET = (0.4, 0.15, 0.1), (0.5, 0.36)
_PHRASE_CHANCE = 0.02
_BARRED = ARTICLES | CONJUNCTIONS | NEGATIONS | set(NUMBER_WORDS)


def wordnet_kin(folder: Path) -> Iterator[tuple[frozenset[str], bool]]:
    """The words of one synset or of two that a pointer joins, and whether they are near in sense."""
    for pos in PARTS_OF_SPEECH:
        members, pointers = {}, {}
        for line in (folder / f"data.{pos}").read_text(encoding="latin-1").splitlines():
            if not line.startswith(" "):
                offset, _, _, size, *rest = line.partition("|")[0].split()
                end = 2 * int(size, 16)
                members[offset] = [word.partition("(")[0] for word in rest[:end:2] if word.islower()]
                pointers[offset] = [to for kind, to in itertools.pairwise(rest[end:]) if kind in _POINTERS]
        for offset, ours in members.items():
            for other in (offset, *pointers[offset]):
                near = other == offset or pos != "noun"  # Most kinds of dog are no word for "dog".
                yield from (
                    (frozenset(pair), near) for pair in itertools.product(ours, members.get(other, ()))
                )


def synonyms(
    embeddings: Embeddings,
    folder: Path,
    ppdb: Iterable[tuple[str, str]],
    meteor: dict[tuple[str, str], float],
) -> Iterator[tuple[str, str]]:
    base_forms = functools.cache(WordNet.load(folder).base_forms)

    def lemmas(entries: Iterable[tuple[str, str]]) -> set[frozenset[str]]:
        return {
            frozenset(pair) for a, b in entries for pair in itertools.product(base_forms(a), base_forms(b))
        }

    both_ways = {(a, b): min(chance, meteor.get((b, a), 0)) for (a, b), chance in meteor.items()}
    in_ppdb, in_meteor = lemmas(ppdb), lemmas(meteor)
    mutual = lemmas(entry for entry, chance in both_ways.items() if chance)
    listed = in_ppdb | in_meteor
    kin = {pair for pair, near in wordnet_kin(folder) if near or pair in listed}
    for pair in kin | listed:
        if len(pair) == 2 and pair.isdisjoint(FUNCTION_WORDS | _BARRED) and pair <= embeddings.rows.keys():
            support = (pair in kin) + (pair in listed) + (pair in mutual or pair in in_ppdb)
            first, second = embeddings.directions([embeddings.rows[word] for word in pair])
            if first @ second >= (_WITH_WORDNET if pair in kin else _WITHOUT_WORDNET)[support - 1]:
                yield min(pair).replace("_", " "), max(pair).replace("_", " ")
    for entry, chance in both_ways.items():
        if chance >= _PHRASE_CHANCE and is_phrase_for_word(*entry):
            yield entry


def is_phrase_for_word(phrase: str, word: str) -> bool:
    parts = phrase.split()
    whole = len(parts) == 2 and word.isalpha() and all(part[:4] != word[:4] for part in parts)
    return whole and _BARRED.isdisjoint([*parts, word]) and FUNCTION_WORDS.isdisjoint([parts[0], word])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embeddings", type=Path, required=True)
    parser.add_argument("--meteor", type=Path, required=True)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    flags = parser.parse_args()
    ppdb = read_dictionary(data_folder() / "ppdb/ppdb-xxl-lexical-equivalence.tsv")
    meteor = {
        (a, b): chance
        for a, b, chance in read_entries(flags.meteor)
        if (both := a + b).count(" ") <= 1 and both.replace(" ", "").isalpha()
    }
    print("phrase\tparaphrase")
    for a, b in sorted(set(synonyms(Embeddings.load(flags.embeddings), flags.wordnet, ppdb, meteor))):
        print(f"{a}\t{b}\n{b}\t{a}")


if __name__ == "__main__":
    main()
