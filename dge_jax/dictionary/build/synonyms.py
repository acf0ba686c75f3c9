"""WordNet as a dictionary: synonyms in their common senses, in every inflected form."""

import functools
import math
from collections import Counter
from collections.abc import Iterator

from dge_jax.dictionary.build.cleaning import fault
from dge_jax.dictionary.build.inflection import matching_forms
from dge_jax.dictionary.scale import score_of
from paracore.lexicon.wordnet import PARTS_OF_SPEECH, WordNet
from paracore.readers import Entry

# Most senses were never tagged; the n-th is taken to have been seen this often, divided by n.
_UNSEEN_USES = 1.0
# WordNet numbers its verb frames; those in one group differ only in whether a person or a thing takes part.
_FRAME_GROUPS = {1: 2, 4: 22, 9: 8, 10: 8, 11: 8, 20: 21, 34: 26}


def named_wordnet(name: str) -> WordNet:
    """A folder, a tar archive, or "system" for $DGE_WORDNET or else the system's copy."""
    return WordNet.load(None if name == "system" else name)


def synonym_entries(wordnet: WordNet, min_confidence: float = 0.15) -> Iterator[Entry]:
    """Scores a pair by the chance that the phrase is used in a sense that the paraphrase commonly has too."""
    senses = _Senses(wordnet)
    for pos in PARTS_OF_SPEECH:
        for lemma in wordnet.lemmas(pos):
            for synonym, by_sense in senses.synonyms(lemma, pos).items():
                if by_sense < min_confidence or fault(lemma, synonym):
                    continue
                for old, new in matching_forms(lemma, synonym, [pos]):
                    confidence = by_sense * senses.reading(old, lemma, pos)
                    confidence *= math.sqrt(senses.reading(new, synonym, pos))
                    if confidence >= min_confidence:
                        yield Entry(old, new, score_of(confidence))


class _Senses:
    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self._synset = functools.cache(wordnet.synset)
        self._uses = functools.cache(self._count_uses)

    def synonyms(self, lemma: str, pos: str) -> Counter[str]:
        found: Counter[str] = Counter()
        for synset_id in self._uses(lemma, pos):
            synset = self._synset(synset_id)
            if lemma not in synset.words:  # It has a capital here: a name.
                continue
            ours = _grouped(synset.frames[synset.words.index(lemma)])
            for word, frames in zip(synset.words, synset.frames, strict=True):
                if word != lemma and word.islower():
                    same_frames = len(ours & _grouped(frames)) / len(ours) if ours else 1.0
                    theirs = math.sqrt(self._share(word, pos, synset_id))
                    found[word] += self._share(lemma, pos, synset_id) * theirs * same_frames  # type: ignore[assignment]
        return found

    def reading(self, form: str, lemma: str, pos: str) -> float:
        """The chance that `form` stands for this lemma and part of speech: "saw" is seldom the tool."""
        readings = {(base, part) for part in PARTS_OF_SPEECH for base in self._wordnet.base_forms(form, part)}
        uses = {reading: sum(self._uses(*reading).values()) for reading in sorted({*readings, (lemma, pos)})}
        return uses[lemma, pos] / sum(uses.values())

    def _share(self, lemma: str, pos: str, synset_id: int) -> float:
        uses = self._uses(lemma, pos)
        return uses[synset_id] / sum(uses.values()) if synset_id in uses else 0.0

    def _count_uses(self, lemma: str, pos: str) -> dict[int, float]:
        senses = enumerate(self._wordnet.senses(lemma, pos), 1)
        return {sense.synset: sense.tagged + _UNSEEN_USES / rank for rank, sense in senses}


def _grouped(frames: frozenset[int]) -> set[int]:
    return {_FRAME_GROUPS.get(frame, frame) for frame in frames}
