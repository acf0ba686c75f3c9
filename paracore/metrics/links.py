"""What METEOR, TERp and MAXSIM accept as the same: equal words, stems, synonyms and paraphrases."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import Stemmer

from paracore.errors import UserError

if TYPE_CHECKING:
    from paracore.lexicon.phrase_table import PhraseTable
    from paracore.lexicon.wordnet import WordNet

Words = Sequence[str]
Stem = Callable[[str], str]
# Start and end in the hypothesis, start and end in the reference, stage, and the table's score or 1.
# Plain tuples: a pair of sentences has dozens, and a named tuple costs ten times as much to make.
Link = tuple[int, int, int, int, int, float]

STAGES = ("exact", "stem", "synonym", "paraphrase")
EXACT, STEM, SYNONYM, PARAPHRASE = range(len(STAGES))
MAX_WORDS = 512
# A word repeated more often than this is linked to its nearest repeats alone, which bounds the searches.
_MAX_PARTNERS = 16

# Meteor's rule, a relative frequency above 0.001, on the first 100,000 held-out sentences of the
# One Billion Word benchmark; "n't" is our spelling of its "'t".
FUNCTION_WORDS = frozenset(
    """the , . to of a and in " that 's for on is was with it said as he at by from be his have has are but an
    not ) ( they will this who i their had were -- been more or which its one would about after new we : up
    when you also than her $ out 't n't she there year all people two last first if over - can into other '
    some could so years time ? what no""".split()  # noqa: SIM905
)

snowball_stem: Stem = functools.lru_cache(1 << 16)(Stemmer.Stemmer("english", 0).stemWord)
porter_stem: Stem = functools.lru_cache(1 << 16)(Stemmer.Stemmer("porter", 0).stemWord)


def check_length(*sentences: Words) -> None:
    for words in sentences:
        if len(words) > MAX_WORDS:
            raise UserError(f"a text has {len(words)} tokens; the metrics align at most {MAX_WORDS}")


def positions(keys: Words) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for position, key in enumerate(keys):
        found.setdefault(key, []).append(position)
    return found


def find_links(
    hypothesis: Words, reference: Words, wordnet: "WordNet | None", table: "PhraseTable | None", stem: Stem
) -> list[Link]:
    """Every possible match, stage by stage. Different words may be linked by several stages.

    The table is read from the reference to the hypothesis.
    """
    pairs = _equal_keys(hypothesis, reference)
    links = [(h, h + 1, r, r + 1, EXACT, 1.0) for h, r in pairs]
    pairs = _equal_keys(list(map(stem, hypothesis)), list(map(stem, reference)))
    links += [(h, h + 1, r, r + 1, STEM, 1.0) for h, r in pairs if hypothesis[h] != reference[r]]
    if wordnet is not None:
        links += [(h, h + 1, r, r + 1, SYNONYM, 1.0) for h, r in synonyms(hypothesis, reference, wordnet)]
    if table is not None:
        links += phrase_links(hypothesis, reference, table)
    return links


def synonyms(hypothesis: Words, reference: Words, wordnet: "WordNet") -> list[tuple[int, int]]:
    """The positions of different words that share a synset."""
    senses = [(h, ids) for h, ids in enumerate(map(wordnet.synset_ids, hypothesis)) if ids]
    pairs = []
    for r, word in enumerate(reference):
        if wanted := wordnet.synset_ids(word):
            found = [h for h, ids in senses if not wanted.isdisjoint(ids) and hypothesis[h] != word]
            pairs += [(h, r) for h in _nearest(found, r)]
    return pairs


def phrase_links(hypothesis: Words, reference: Words, table: "PhraseTable") -> list[Link]:
    targets = _phrases(tuple(hypothesis), table.max_words)
    links = []
    for phrase, starts in _phrases(tuple(reference), table.max_words).items():
        scores = _paraphrases(table, phrase)
        # Sorted, since the order of a set of strings changes from run to run.
        for target in sorted(scores.keys() & targets.keys()) if scores else ():
            h_size, r_size = target.count(" ") + 1, phrase.count(" ") + 1
            links += [
                (h, h + h_size, r, r + r_size, PARAPHRASE, scores[target])
                for r in starts
                for h in _nearest(targets[target], r)
            ]
    return links


def _equal_keys(hypothesis: Words, reference: Words) -> list[tuple[int, int]]:
    found = positions(hypothesis)
    return [(h, r) for r, key in enumerate(reference) if key in found for h in _nearest(found[key], r)]


def _nearest(candidates: list[int], position: int) -> list[int]:
    if len(candidates) <= _MAX_PARTNERS:
        return candidates
    return sorted(sorted(candidates, key=lambda candidate: abs(candidate - position))[:_MAX_PARTNERS])


@functools.lru_cache(16)
def _phrases(words: tuple[str, ...], max_words: int) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for start in range(len(words)):
        for end in range(start + 1, min(start + max_words, len(words)) + 1):
            found.setdefault(" ".join(words[start:end]), []).append(start)
    return found


@functools.lru_cache(1 << 15)
def _paraphrases(table: "PhraseTable", phrase: str) -> dict[str, float]:
    return dict(table.paraphrases(phrase))
