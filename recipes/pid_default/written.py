"""Pairs from model-written sentences, in which the share of common words says little about the label.

Each row of near_misses.tsv holds a paraphrase of a sentence, that sentence, and the sentence with one small
change of meaning. The rows are model-written and model-labelled.
"""

import difflib
import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from paracore.text.protected import protected_spans
from paracore.text.tokens import words
from pid.training.generated import Perturber
from recipes.files import RECIPES, read_rows

Example = tuple[str, str, bool]
Row = Sequence[str]

# A source that is nearer than this to another may well mean the same.
_LEAST_DISTANCE = 0.6
_NEIGHBOURS = 4


def near_miss_rows() -> list[list[str]]:
    return read_rows(RECIPES / "pid_default" / "near_misses.tsv")


def message_misses() -> dict[str, str]:
    """Texts of recipes/default/utterances, each with its near miss."""
    return dict(map(tuple, read_rows(RECIPES / "pid_default" / "message_misses.tsv")))


def near_misses(rows: Sequence[Row]) -> Iterator[Example]:
    for paraphrase, sentence, miss in rows:
        yield from ((paraphrase, sentence, True), (paraphrase, miss, False), (sentence, miss, False))


def paraphrases(rows: Sequence[Row]) -> Iterator[Example]:
    return ((source, text, True) for source, *rewrites in rows for text in rewrites)


def one_synonym(rows: Sequence[Row], draw: random.Random) -> Iterator[Example]:
    """A source with just one of its closest rewrite's changes, or any changed word would count as a miss."""
    for row in rows:
        source, rewrite = row[0].split(), row[-1].split()
        matcher = difflib.SequenceMatcher(None, source, rewrite)
        changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
        if changes and matcher.ratio() > 0.5 and all(kind == "replace" for kind, *_ in changes):
            _, start, end, first, last = draw.choice(changes)
            if max(end - start, last - first) <= 2:
                yield row[0], " ".join([*source[:start], *rewrite[first:last], *source[end:]]), True


def falsified(rows: Sequence[Row], editor: Perturber) -> Iterator[Example]:
    """One text of a row against another after a false edit. A word that the row uses is no false one."""
    for row in rows:
        kept, edited = editor.random.sample(row, 2)
        if wrong := editor.falsified(edited):
            added = set(words(wrong)) - set(words(edited))
            if added.isdisjoint(words(" ".join(row))):
                yield kept, wrong, False


def renamed(rows: Sequence[Row], draw: random.Random) -> Iterator[Example]:
    """A name, figure or identifier gives way to the next of its kind in the alphabet, which looks like it."""
    spans = [[(row[0][start:end], kind) for start, end, kind in protected_spans(row[0])] for row in rows]
    kinds = defaultdict(set)
    for text, kind in itertools.chain(*spans):
        kinds[kind].add(text)
    lookalikes = {
        text: other
        for kind in kinds.keys() - {"markup"}
        for text, other in itertools.pairwise(sorted(kinds[kind]))
        if not other.lower().startswith(text.lower())
    }
    for row, own in zip(rows, spans, strict=True):
        edited = draw.choice(row)
        usable = [text for text, _ in own if text in lookalikes and edited.find(text) > 0]
        for text in draw.sample(usable, min(2, len(usable))):
            yield row[0], edited.replace(text, lookalikes[text], 1), False


def same_topic(rows: Sequence[Row], draw: random.Random) -> Iterator[Example]:
    """A source against a rewrite of another that shares a rare word or two with it."""
    vectors = TfidfVectorizer().fit_transform(row[0] for row in rows)
    search = NearestNeighbors(n_neighbors=_NEIGHBOURS, metric="cosine").fit(vectors)
    for row, distances, others in zip(rows, *search.kneighbors(), strict=True):
        if len(far := others[distances > _LEAST_DISTANCE]):
            yield row[0], draw.choice(rows[far[0]]), False
