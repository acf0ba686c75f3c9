"""Word order: what moved, and whether the move changes who does what."""

import bisect
import itertools

from paracore.text.wordlists import ARTICLES, CONJUNCTIONS, FUNCTION_WORDS, PREPOSITIONS
from pid.features.alignment import Alignment
from pid.features.analysis import Analysis
from pid.wordlists import PERSONS

Link = tuple[int, int]
# Exchanges are sought among words this many aligned content words apart, which keeps long texts cheap.
_REACH = 24
_SKIPPED_BEFORE = ARTICLES | {"be", "have"}


def order_features(a: Analysis, b: Analysis, alignment: Alignment) -> dict[str, float]:
    tiles = alignment.tiles
    links = [(tile.a + step, tile.b + step) for tile in tiles for step in range(tile.length)]
    content = [link for link in links if a.words[link[0]].content]
    targets = [j for _, j in content]
    crossings = _inversions(targets)
    moved = len(targets) - _longest_rise(targets)
    features = {
        "tiles": len(tiles),
        "longest_tile": max([tile.length for tile in tiles], default=0) / max(len(a.words), 1),
        "mean_tile": len(links) / max(len(tiles), 1),
        "in_order": _longest_rise([j for _, j in links]) / max(len(b.words), 1),
        "moved": moved,
        "moved_share": moved / max(len(targets), 1),
        "crossings": crossings / max(len(targets) * (len(targets) - 1) / 2, 1),
        "jumps_back": sum([later < earlier for earlier, later in itertools.pairwise(targets)]),
        "voice_change": abs(_agents(a) - _agents(b)),
        "reversed_roles": _reversed_roles(a, b, content),
        "pause_gap": abs(len(a.pauses) - len(b.pauses)),
    }
    return features | _context_features(a, b, content) | _exchange_features(a, b, content, crossings > 0)


def _context_features(a: Analysis, b: Analysis, content: list[Link]) -> dict[str, float]:
    """Aligned words that changed neighbours, and above all those that took another aligned word's."""
    before_a, before_b = [_before(a, i) for i, _ in content], [_before(b, j) for _, j in content]
    changed = [(old, new) for old, new in zip(before_a, before_b, strict=True) if old != new]
    traded = [(old, new) for old, new in changed if (new, old) in changed]
    ranks = {j: rank for rank, j in enumerate(sorted([j for _, j in content]))}
    split_names = sum(
        [
            i + 1 == next_i and j + 1 != next_j and a.lemmas[i] in a.names and a.lemmas[next_i] in a.names
            for (i, j), (next_i, next_j) in itertools.pairwise(content)
            if next_i not in a.pauses
        ]
    )
    return {
        "new_neighbours": len(changed),
        "traded_neighbours": len(traded),
        "new_prepositions": sum([old in PREPOSITIONS and new in PREPOSITIONS for old, new in changed]),
        "traded_prepositions": sum([old in PREPOSITIONS and new not in CONJUNCTIONS for old, new in traded]),
        "split_names": split_names,
        "farthest_move": max([abs(ranks[j] - rank) for rank, (_, j) in enumerate(content)], default=0),
    }


def _exchange_features(a: Analysis, b: Analysis, content: list[Link], crossed: bool) -> dict[str, float]:
    """Two words that took each other's place, by what stands between them."""
    features = dict.fromkeys(
        ["listed", "adjacent", "short", "long", "names", "numbers", "likeness", "gap"], 0.0
    )
    slots = {j: _slot(b, j) for _, j in content} if crossed else {}
    for rank, (i, j) in enumerate(content if crossed else ()):
        ours = _slot(a, i)
        for other_i, other_j in content[rank + 1 : rank + _REACH]:
            if other_j > j or not (_fits(ours, slots[other_j]) and _fits(_slot(a, other_i), slots[j])):
                continue
            kind = _separation(a, i, other_i)
            features[kind] += 1
            if kind != "listed":
                features["names"] += a.lemmas[i] in a.names and a.lemmas[other_i] in a.names
                features["numbers"] += a.words[i].number and a.words[other_i].number
                features["likeness"] = max(features["likeness"], float(a.vectors[i] @ a.vectors[other_i]))
                features["gap"] = max(features["gap"], other_i - i)
    return {f"exchange_{name}": value for name, value in features.items()}


def _reversed_roles(a: Analysis, b: Analysis, content: list[Link]) -> float:
    """Words whose participants changed sides but not voice, or voice but not sides."""
    links = sorted(content + _pronoun_links(a, b))
    if _agents(a) == _agents(b) and all(one[1] < other[1] for one, other in itertools.pairwise(links)):
        return 0
    count = 0
    for (_, left), (i, j), (_, right) in zip(links, links[1:], links[2:], strict=False):
        if _is_passive(a, i) != _is_passive(b, j):
            count += left < j < right
    for rank, (i, j) in enumerate(links):
        if _is_passive(a, i) == _is_passive(b, j) and a.lemmas[i] not in a.names:
            went_right = [at for at, to in links[max(rank - 3, 0) : rank] if to > j]
            went_left = [at for at, to in links[rank + 1 : rank + 4] if to < j]
            if went_right and went_left:
                count += _separation(a, went_right[-1], went_left[0]) != "listed"
    return count


def _pronoun_links(a: Analysis, b: Analysis) -> list[Link]:
    first, second = (
        {PERSONS[lemma]: at for at, lemma in enumerate(side.lemmas) if lemma in PERSONS} for side in (a, b)
    )
    return [(at, second[person]) for person, at in first.items() if person in second]


def _is_passive(sentence: Analysis, at: int) -> bool:
    return sentence.lemmas[at + 1 : at + 2] == ("by",)


def _agents(sentence: Analysis) -> int:
    return sentence.lemmas.count("by")


def _before(sentence: Analysis, at: int) -> str:
    at -= 1
    while at >= 0 and sentence.lemmas[at] in _SKIPPED_BEFORE:
        at -= 1
    return sentence.lemmas[at] if at >= 0 else ""


def _slot(sentence: Analysis, at: int) -> tuple[str, str]:
    before = sentence.lemmas[at - 1] if at else ""
    return before, sentence.lemmas[at + 1] if at + 1 < len(sentence.lemmas) else ""


def _fits(ours: tuple[str, str], theirs: tuple[str, str]) -> bool:
    return ours[0] == theirs[0] or ours[1] == theirs[1]


def _separation(sentence: Analysis, first: int, second: int) -> str:
    """ "listed" for members of one list, whose order is free."""
    between = sentence.lemmas[first + 1 : second]
    paused = sum([at in sentence.pauses for at in range(first + 1, second + 1)])
    joints = paused + sum([lemma in CONJUNCTIONS for lemma in between])
    plain = all(
        lemma in CONJUNCTIONS or lemma in ARTICLES or lemma not in FUNCTION_WORDS for lemma in between
    )
    if joints and plain and len(between) <= 3 * joints:
        return "listed"
    return "adjacent" if not between else "short" if len(between) <= 3 else "long"


def _inversions(values: list[int]) -> int:
    seen: list[int] = []
    count = 0
    for value in values:
        at = bisect.bisect(seen, value)
        count += len(seen) - at
        seen.insert(at, value)
    return count


def _longest_rise(values: list[int]) -> int:
    ends: list[int] = []
    for value in values:
        at = bisect.bisect(ends, value)
        ends[at : at + 1] = [value]
    return len(ends)
