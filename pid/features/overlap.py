"""How much two sentences share: exactly, and softly through word vectors."""

from collections.abc import Sequence

import numpy as np

from pid.features.alignment import Alignment
from pid.features.analysis import Analysis

_LONGEST_NGRAM = 4


def overlap_features(a: Analysis, b: Analysis) -> dict[str, float]:
    """`a` is the shorter sentence, here and in the other groups of features."""
    features = {
        "length_a": len(a.words),
        "length_b": len(b.words),
        "length_gap": len(b.words) - len(a.words),
        "length_ratio": len(a.words) / max(len(b.words), 1),
        "questions": a.question + b.question,
    }
    for n in range(1, _LONGEST_NGRAM + 1):
        features[f"{n}gram_a"], features[f"{n}gram_b"] = ngram_shares(a.lemmas, b.lemmas, n)
    surface_a, surface_b = ([word.text for word in side.words] for side in (a, b))
    features["surface_a"], features["surface_b"] = ngram_shares(surface_a, surface_b, 1)
    features["letters_a"], features["letters_b"] = ngram_shares(" ".join(surface_a), " ".join(surface_b), 3)
    content_a, content_b = ([word.lemma for word in side.words if word.content] for side in (a, b))
    features["content_a"], features["content_b"] = ngram_shares(content_a, content_b, 1)
    features["content_2gram"] = sum(ngram_shares(content_a, content_b, 2)) / 2
    features["same_start"] = (a.lemmas[:1] == b.lemmas[:1]) + (a.lemmas[:2] == b.lemmas[:2])
    features["same_end"] = (a.lemmas[-1:] == b.lemmas[-1:]) + (a.lemmas[-2:] == b.lemmas[-2:])
    return features


def soft_features(a: Analysis, b: Analysis, alignment: Alignment) -> dict[str, float]:
    """The words left unaligned: how many, how rare, and how near to some word of the other sentence."""
    cosines = a.vectors @ b.vectors.T
    features = {
        "close_synonyms": alignment.close,
        "loose_synonyms": alignment.loose,
        "respellings": alignment.derived,
        "cosine": cosine(a.rarities @ a.vectors, b.rarities @ b.vectors),
    }
    residues = []
    for side, sentence, left, axis in (("a", a, alignment.left_a, 1), ("b", b, alignment.left_b, 0)):
        nearest = cosines.max(axis=axis, initial=0).tolist()
        content = [at for at in left if sentence.words[at].content]
        rarities = [sentence.words[at].rarity for at in content]
        distances = [1 - nearest[at] for at in content]
        lost = sum([sentence.words[at].rarity * (1 - nearest[at]) for at in left])
        whole = max(float(sentence.rarities.sum()), 1e-6)
        features[f"left_function_{side}"] = len(left) - len(content)
        features[f"left_content_{side}"] = len(content)
        features[f"left_rarity_{side}"] = sum(rarities)
        features[f"left_rarest_{side}"] = max(rarities, default=0)
        features[f"left_share_{side}"] = sum(rarities) / whole
        features[f"left_farthest_{side}"] = max(distances, default=0)
        features[f"left_run_{side}"] = _longest_run(left)
        features[f"soft_loss_{side}"] = lost
        features[f"soft_loss_share_{side}"] = lost / whole
        residues.append(sentence.vectors[content].sum(axis=0))
    features["left_cosine"] = cosine(*residues)
    features["left_both"] = min(features["left_rarity_a"], features["left_rarity_b"])
    features["left_either"] = features["left_rarity_a"] + features["left_rarity_b"]
    features["aligned_rarity"] = float(a.rarities.sum()) - features["left_rarity_a"]
    return features


def cosine(first: np.ndarray, second: np.ndarray) -> float:
    return float(first @ second) / max((float(first @ first) * float(second @ second)) ** 0.5, 1e-12)


def ngram_shares(a: Sequence[str], b: Sequence[str], n: int) -> tuple[float, float]:
    """The share of each side's n-grams that the other holds."""
    first, second = _ngrams(a, n), _ngrams(b, n)
    shared = len(first & second)
    return shared / max(len(first), 1), shared / max(len(second), 1)


def _ngrams(units: Sequence[str], n: int) -> set[Sequence[str]]:
    return set(units) if n == 1 else set(zip(*[units[at:] for at in range(n)], strict=False))


def _longest_run(positions: list[int]) -> int:
    longest = run = 0
    for before, at in zip([-2, *positions], positions, strict=False):
        run = run + 1 if at == before + 1 else 1
        longest = max(longest, run)
    return longest
