"""Learning phrase pairs from sentence pairs that say the same thing."""

import difflib
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tqdm import tqdm

from dge_jax.dictionary.build.cleaning import fault
from dge_jax.dictionary.dictionary import key_of
from dge_jax.dictionary.scale import score_of
from paracore.readers import Entry
from paracore.text.wordlists import GRAMMATICAL_WORDS

MAX_PHRASE_WORDS = 4
# Aligning takes quadratic time, and long texts share too little order to show a swap.
MAX_SENTENCE_WORDS = 200
# In a looser pair, what lies between two shared words is seldom the same thing said otherwise.
_MIN_SHARED = 0.5
# The association of two phrases at which confidence is a half.
_EVEN_ASSOCIATION = 0.04


def mined_entries(pairs: Iterable[tuple[str, str]], min_clusters: int = 3) -> Iterator[Entry]:
    """The swaps, in both directions, seen in at least `min_clusters` clusters of linked sentences.

    Counting clusters keeps one much-asked question from passing for a fact of the language.
    """
    keyed = sorted({(key_of(a), key_of(b)) for a, b in pairs})
    clusters = clusters_of(keyed)
    seen_in: dict[tuple[str, str], set[str]] = defaultdict(set)
    for a, b in tqdm(keyed, "aligning", unit=" pairs", disable=None):
        for old, new in swaps(a.split(), b.split()):
            seen_in[min(old, new), max(old, new)].add(clusters[a])
    support = {pair: len(seen) for pair, seen in seen_in.items() if len(seen) >= min_clusters}
    support = {pair: count for pair, count in support.items() if not fault(*pair)}
    spread = clusters_holding({side for pair in support for side in pair}, clusters, MAX_PHRASE_WORDS)
    for (old, new), count in support.items():
        # One sighting may be chance, so it is not counted.
        association = max(count - 1, 0.5) / math.sqrt(len(spread[old]) * len(spread[new]))
        score = score_of(association / (association + _EVEN_ASSOCIATION) * count / (count + 1))
        yield from (Entry(old, new, score), Entry(new, old, score))


def swaps(a: Sequence[str], b: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The short phrases that stand in the same place in two similar sentences."""
    if max(len(a), len(b)) > MAX_SENTENCE_WORDS or len({*a} & {*b}) < _MIN_SHARED * min(len({*a}), len({*b})):
        return
    matcher = difflib.SequenceMatcher(None, a, b, autojunk=False)
    if matcher.ratio() < _MIN_SHARED:
        return
    for kind, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        if kind != "replace":
            continue
        old, new = a[a_start:a_end], b[b_start:b_end]
        if GRAMMATICAL_WORDS.issuperset(old) or GRAMMATICAL_WORDS.issuperset(new):
            # "can" -> "do" holds only in its setting: "how can i" -> "how do i".
            old, new = a[max(a_start - 1, 0) : a_end + 1], b[max(b_start - 1, 0) : b_end + 1]
        if max(len(old), len(new)) <= MAX_PHRASE_WORDS:
            yield " ".join(old), " ".join(new)


def clusters_of(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each sentence, one that stands for all those linked to it."""
    parents: dict[str, str] = {}

    def root(sentence: str) -> str:
        while parents.setdefault(sentence, sentence) != sentence:
            parents[sentence] = sentence = parents[parents[sentence]]
        return sentence

    for a, b in pairs:
        parents[root(a)] = root(b)
    return {sentence: root(sentence) for sentence in parents}


def clusters_holding(phrases: set[str], clusters: dict[str, str], most_words: int) -> dict[str, set[str]]:
    held: dict[str, set[str]] = defaultdict(set)
    for sentence, cluster in clusters.items():
        words = sentence.split()
        for size in range(1, most_words + 1):
            runs = (" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
            for phrase in phrases.intersection(runs):
                held[phrase].add(cluster)
    return held
