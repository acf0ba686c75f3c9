"""What a model knows of words besides their vectors: lemmas, synonyms, antonyms and names."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from paracore.lexicon.wordnet import PARTS_OF_SPEECH, WordNet
from paracore.text.names import inner_words
from paracore.text.wordlists import FUNCTION_WORDS
from pid.embeddings.phrases import JOINER
from pid.wordlists import AUXILIARY_LEMMAS, OPPOSITES

_FILE = "relations.json.gz"
# A sense is common if it has this share of a word's uses in WordNet's tagged texts.
_COMMON_SHARE = 0.12
_NAME_SHARE = 0.8


@dataclass(frozen=True)
class Relations:
    """The tables map a lemma to lemmas with spaces between, which loads faster than lists do.

    `close` synonyms are a dictionary's, or share a common sense of both words; `loose` ones share any sense.
    `names` are the words nearly always written with a capital.
    """

    lemmas: dict[str, str]
    close: dict[str, str]
    loose: dict[str, str]
    antonyms: dict[str, str]
    names: dict[str, int]

    def lemma(self, word: str) -> str:
        return self.lemmas.get(word, word)

    def write(self, folder: Path) -> None:
        content = json.dumps(asdict(self), separators=(",", ":"), sort_keys=True)
        (folder / _FILE).write_bytes(gzip.compress(content.encode(), mtime=0))

    @classmethod
    def read(cls, folder: Path) -> "Relations":
        return cls(**json.loads(gzip.decompress((folder / _FILE).read_bytes())))


def build_relations(
    units: Iterable[str], wordnet: WordNet, entries: Iterable[tuple[str, str]], text: Iterable[str]
) -> Relations:
    """Relations among `units`, from WordNet, a dictionary's entries and the capitals of some text."""
    units = list(units)
    lemmas = {unit: _lemma(unit, wordnet) for unit in units if JOINER not in unit}

    def lemma(phrase: str) -> str:
        return JOINER.join(lemmas.get(word, word) for word in re.split("[_ -]", phrase.lower()))

    known = {lemma(unit) for unit in units}
    entries = list(entries)
    # The alignment looks up any two adjacent words, so a dictionary's phrase need not be a unit.
    phrases = {lemma(phrase) for entry in entries for phrase in entry if phrase.count(" ") == 1}
    known |= {phrase for phrase in phrases if known.issuperset(phrase.split(JOINER))}
    close, loose, antonyms = _wordnet_links(units, wordnet)
    opposed = _table([*antonyms, *OPPOSITES], lemma, known, {})
    close_table = _table([*close, *entries], lemma, known, opposed)
    barred = {key: f"{opposed.get(key, '')} {close_table.get(key, '')}" for key in known}
    return Relations(
        {word: base for word, base in lemmas.items() if base != word},
        close_table,
        _table(loose, lemma, known, barred),
        opposed,
        dict.fromkeys(_names(text, lemmas, wordnet), 1),
    )


def _lemma(word: str, wordnet: WordNet) -> str:
    """One lemma for all forms of a word: the base form in commonest use, followed to its own."""
    if word in AUXILIARY_LEMMAS or word in FUNCTION_WORDS or not word.isalpha():
        return AUXILIARY_LEMMAS.get(word, word)
    uses: Counter[str] = Counter()
    for pos in PARTS_OF_SPEECH:
        for base in wordnet.base_forms(word, pos):
            if base.isalpha() and base not in FUNCTION_WORDS:
                uses[base] += sum(sense.tagged for sense in wordnet.senses(base, pos))
    best = min(uses, key=lambda base: (-uses[base], len(base), base), default=word)
    return _lemma(best, wordnet) if len(best) < len(word) else best


Links = list[tuple[str, str]]


def _wordnet_links(units: list[str], wordnet: WordNet) -> tuple[Links, Links, Links]:
    common: dict[int, list[str]] = defaultdict(list)
    every: dict[int, list[str]] = defaultdict(list)
    for unit in (unit for unit in units if unit not in FUNCTION_WORDS):
        senses = [
            (rank, sense)
            for pos in PARTS_OF_SPEECH
            for rank, sense in enumerate(wordnet.senses(unit.replace(JOINER, " "), pos))
        ]
        uses = sum(sense.tagged for _, sense in senses)
        for rank, sense in senses:
            every[sense.synset].append(unit)
            if sense.tagged >= _COMMON_SHARE * uses and (uses or rank == 0):
                common[sense.synset].append(unit)
    antonyms = []
    for synset_id in every:
        synset = wordnet.synset(synset_id)
        for ours, other, theirs in synset.opposites:
            antonyms.append((synset.words[ours], wordnet.synset(other).words[theirs]))
            antonyms += [(a, b) for a in common.get(synset_id, ()) for b in common.get(other, ())]
    close, loose = ([(a, b) for group in by.values() for a in group for b in group] for by in (common, every))
    return close, loose, antonyms


def _table(
    links: Iterable[tuple[str, ...]], lemma: Callable[[str], str], known: set[str], barred: Mapping[str, str]
) -> dict[str, str]:
    related = defaultdict(set)
    for first, second in (map(lemma, link) for link in links):
        if first != second and {first, second} <= known and second not in barred.get(first, "").split():
            related[first].add(second)
            related[second].add(first)
    return {key: " ".join(sorted(others)) for key, others in related.items()}


def _names(text: Iterable[str], vocabulary: Iterable[str], wordnet: WordNet) -> list[str]:
    """Capitals inside a sentence decide; for a word that the text lacks, WordNet does."""
    spellings = Counter(word for sentence in text for word in inner_words(sentence))
    names = []
    for word in vocabulary:
        capitals, plain = spellings[word.capitalize()] + spellings[word.upper()], spellings[word]
        if capitals + plain:
            is_name = capitals >= _NAME_SHARE * (capitals + plain)
        else:
            bases = wordnet.base_forms(word)
            is_name = not any(bases.intersection(wordnet.synset(at).words) for at in wordnet.synset_ids(word))
        if is_name and word.isalpha() and word not in FUNCTION_WORDS:
            names.append(word)
    return names
