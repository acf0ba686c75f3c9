"""Two-word phrases: finding them in a corpus, and rewriting a sentence as units (section 3)."""

from collections.abc import Iterable, Mapping, Sequence

from paracore.errors import import_extra
from paracore.text.wordlists import FUNCTION_WORDS

Bigram = tuple[str, str]
MAX_DISTANCE = 5
JOINER = "_"
_CONTINUITY_RATIO = 10
_MAX_COUNTED_BIGRAMS = 10_000_000


class Phrases:
    """A set of phrases, each continuous (True) or discontinuous (False)."""

    def __init__(self, continuity: Mapping[Bigram, bool] | None = None) -> None:
        self.continuity = dict(continuity or {})
        self._gapped: dict[str, set[str]] = {}
        for (first, second), continuous in self.continuity.items():
            if not continuous:
                self._gapped.setdefault(first, set()).add(second)

    def __len__(self) -> int:
        return len(self.continuity)

    def rows(self) -> list[tuple[str, str, bool]]:
        return [(*parts, continuous) for parts, continuous in self.continuity.items()]

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[str, str, bool]]) -> "Phrases":
        return cls({(first, second): continuous for first, second, continuous in rows})

    def reformat(self, words: Sequence[str]) -> list[str]:
        """Section 3.3: adjacent parts become one `A_B`, and separated parts become one `A_B` each.

        A word joins at most one phrase: adjacent parts win, then the leftmost and nearest.
        """
        units: list[str | None] = list(words)
        free = [True] * len(words)
        for at in range(len(words) - 1):
            if free[at] and (words[at], words[at + 1]) in self.continuity:
                units[at], units[at + 1] = words[at] + JOINER + words[at + 1], None
                free[at] = free[at + 1] = False
        for at, first in enumerate(words):
            if free[at] and (seconds := self._gapped.get(first)):
                for other in range(at + 2, min(at + MAX_DISTANCE + 1, len(words))):
                    if free[other] and words[other] in seconds:
                        units[at] = units[other] = first + JOINER + words[other]
                        free[other] = False
                        break
        return [unit for unit in units if unit is not None]


def distance_counts(sentences: Iterable[Sequence[str]], phrases: Iterable[Bigram]) -> dict[Bigram, list[int]]:
    """Section 3.2: [c1, ..., c5], how often B follows A at each distance."""
    counts = {phrase: [0] * MAX_DISTANCE for phrase in phrases}
    by_first: dict[str, dict[str, list[int]]] = {}
    for (first, second), row in counts.items():
        by_first.setdefault(first, {})[second] = row
    for words in sentences:
        for after, first in enumerate(words, 1):
            if seconds := by_first.get(first):
                for gap, second in enumerate(words[after : after + MAX_DISTANCE]):
                    if second in seconds:
                        seconds[second][gap] += 1
    return counts


def is_continuous(counts: Sequence[int]) -> bool:
    """Section 3.2: c1 is ten times the mean of c2 to c5."""
    return counts[0] > _CONTINUITY_RATIO * sum(counts[1:]) / (MAX_DISTANCE - 1)


def lexicon_phrases(sentences: Iterable[Sequence[str]], lexicon: Iterable[Bigram], min_count: int) -> Phrases:
    """The lexicon's phrases that the corpus holds often enough to learn a vector, with their continuity."""
    continuity = {}
    for phrase, counts in distance_counts(sentences, lexicon).items():
        continuous = is_continuous(counts)
        # "the ... man" and "in ... a" are everywhere by chance, and would swallow the words they hold.
        by_chance = not continuous and phrase[0] in FUNCTION_WORDS
        if (counts[0] if continuous else sum(counts)) >= min_count and not by_chance:
            continuity[phrase] = continuous
    return Phrases(continuity)


def statistical_phrases(sentences: Iterable[Sequence[str]], min_count: int, threshold: float) -> Phrases:
    """The bigrams that word2phrase (Mikolov et al. 2013) would join."""
    models = import_extra("gensim.models", "embed")
    counter = models.Phrases(sentences, min_count, max_vocab_size=_MAX_COUNTED_BIGRAMS, delimiter=" ")
    counts, tokens = counter.vocab, counter.corpus_word_count
    continuity = {}
    # gensim's own score scales by the vocabulary's size; word2phrase scales by the corpus's.
    for key, count in counts.items():
        if count > min_count and " " in key:
            first, second = key.split(" ")
            apart = counts.get(first, count) * counts.get(second, count)
            if (
                first[0].isalpha()
                and second[0].isalpha()
                and (count - min_count) * tokens > threshold * apart
            ):
                continuity[first, second] = True
    return Phrases(continuity)
