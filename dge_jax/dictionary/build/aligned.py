"""A dictionary of what paraphrases really exchange, scored by how often each phrase is rewritten so."""

import difflib
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tqdm import tqdm

from dge_jax.dictionary.build.mining import (
    MAX_PHRASE_WORDS,
    MAX_SENTENCE_WORDS,
    clusters_holding,
    clusters_of,
)
from dge_jax.dictionary.dictionary import Dictionary, key_of
from dge_jax.dictionary.scale import score_of
from paracore.errors import UserError
from paracore.readers import Entry

MIN_CLUSTERS = 2
# Added to a phrase's count, so that two sightings out of two are no certainty.
_UNSEEN = 5
# A rarer rewriting of a common phrase would only take the place of a better entry.
_LEAST_SHARE = 0.02


def differing_spans(a: Sequence[str], b: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each short stretch where two sentences differ: bare, and with a word of context on either side."""
    if max(len(a), len(b)) > MAX_SENTENCE_WORDS:
        return
    for kind, start, end, first, last in difflib.SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        if kind == "equal" or max(end - start, last - first) > MAX_PHRASE_WORDS:
            continue
        for left in range(1 + (start > 0)):
            for right in range(1 + (end < len(a))):
                old, new = a[start - left : end + right], b[first - left : last + right]
                if old and new:
                    yield " ".join(old), " ".join(new)


def _fold(cluster: str, folds: int) -> int:
    return zlib.crc32(cluster.encode(errors="replace")) % folds


class Alignments:
    """Counts are of clusters of linked sentences, so that one much-asked question proves nothing."""

    def __init__(self, pairs: Iterable[tuple[str, str]], min_clusters: int = MIN_CLUSTERS) -> None:
        keyed = sorted({(key_of(a), key_of(b)) for a, b in pairs})
        self._clusters, self._least = clusters_of(keyed), min_clusters
        seen_in: dict[tuple[str, str], set[str]] = defaultdict(set)
        for a, b in tqdm(keyed, "aligning", unit=" pairs", disable=None):
            for old, new in differing_spans(a.split(), b.split()):
                seen_in[min(old, new), max(old, new)].add(self._clusters[a])
        self._seen_in = {pair: seen for pair, seen in sorted(seen_in.items()) if len(seen) >= min_clusters}
        phrases = {side for pair in self._seen_in for side in pair}
        self._holding = clusters_holding(phrases, self._clusters, MAX_PHRASE_WORDS + 2)

    def fold_of(self, sentence: str, folds: int) -> int:
        """The same for a whole cluster. A sentence of no pair is a cluster of its own."""
        key = key_of(sentence)
        return _fold(self._clusters.get(key, key), folds)

    def dictionary(self, folds: int = 1, without: int | None = None) -> Dictionary:
        if not len(dictionary := Dictionary.from_entries(self.entries(folds, without))):
            raise UserError("the pairs are too few to mine a dictionary from; give --dictionary instead")
        return dictionary

    def entries(self, folds: int = 1, without: int | None = None) -> Iterator[Entry]:
        """What the pairs give, or would give `without` those of one fold."""
        hidden = {cluster for cluster in self._clusters.values() if _fold(cluster, folds) == without}
        holding = {phrase: len(held - hidden) for phrase, held in self._holding.items()}
        for pair, seen in self._seen_in.items():
            if (count := len(seen - hidden)) >= self._least:
                for old, new in (pair, pair[::-1]):
                    if (share := count / (holding[old] + _UNSEEN)) >= _LEAST_SHARE:
                        yield Entry(old, new, score_of(share))
