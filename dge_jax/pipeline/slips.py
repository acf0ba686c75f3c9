"""Faults of a free rewrite that a rule finds and the entailment model does not."""

import re
from collections import Counter

from paracore.metrics.links import snowball_stem
from paracore.text.ordinary_words import FUNCTION_WORDS

_MAY_REPEAT = FUNCTION_WORDS - {"please"}
_STOPS = frozenset(".?!")
# A qualifier, then the other words that can stand for it. "How can I" and "can you" only frame a question.
_QUALIFIERS = [
    (re.compile(rf"(?<!\S)(?:{qualifier})(?!\S)"), re.compile(rf"(?<!\S)(?:{qualifier}|{others})(?!\S)"))
    for qualifier, others in {
        r"(?:can|ca|cannot|able|unable|lets? (?!us|'s)\S+)(?!.*\?)": r"could|may|possible|allow\w*|permit\w*",
        "must|ha(?:ve|s) to": r"need\w*|requir\w*|necessary|essential|mandatory",
        "(?<!how )should": "ought|supposed|expected|advis\\w*|recommend\\w*",
        "might|perhaps|maybe|possibly": "may|could|possible",
        "no longer|anymore": "any more|no more|any longer|stopped",
        "still": r"remain\w*|continu\w*|yet",
        "only": "just|merely|solely|alone|single|sole",
        "almost|nearly": "close to|practically",
        r"(?:about|around|roughly|approximately) \W? ?\d\S*": r"some \W? ?\d\S*",
        "wherever": "where|anywhere|everywhere",
    }.items()
]


def is_ragged(base: list[str], text: list[str]) -> bool:
    """Whether `text` breaks off, tacks on a question, or leaves a moved word in its old place too."""
    old, new = (
        Counter(snowball_stem(key) for key in keys if key[0].isalpha() and key not in _MAY_REPEAT)
        for keys in (base, text)
    )
    return (
        (_STOPS.isdisjoint(text[-1:]) and not _STOPS.isdisjoint(base[-1:]))
        or text.count("?") > max(1, base.count("?"))
        or any(count > max(1, old[stem]) for stem, count in new.items())
    )


def drops_a_qualifier(base: list[str], text: list[str]) -> bool:
    """Small entailment models overlook a lost "should", "still" or "about"."""
    old, new = " ".join(base), " ".join(text)
    return any(qualifier.search(old) and not kept.search(new) for qualifier, kept in _QUALIFIERS)
