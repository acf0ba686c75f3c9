"""Traits of a sentence that a paraphrase must share: question or statement, negation, no loops."""

import re
from collections import Counter

from paracore.text.wordlists import NEGATIONS

_AUXILIARY = "(?:is|are|was|were|am|do|does|did|can|ca|could|should|would|will|wo|shall|has|have|'s)"
_SUBJECT = "(?:i|you|he|she|it|we|they|there|this|that|these|those|the|my|your|our|anyone|someone)"
_ASKS = re.compile(
    rf"(?:(?:what|why|how|where|when|who|which) {_AUXILIARY}|how (?:many|much|long|often)"
    rf"|(?!do th|have th){_AUXILIARY}(?: n't)? {_SUBJECT})(?!\S)"
)
_NEGATIVES = "|".join(sorted(NEGATIONS - {"not", "no"}))
_NEGATION = re.compile(
    rf"(?<!\S)(?:(?<!\bor )not(?! only\b)|no(?! \. \d)|{_NEGATIVES}|no-one|unable|unless"
    r"|(?:do|does|did|is|are|was|were|ca|wo|has|have|could|should|would)nt)(?!\S)"
)
# "How can I" and "what is the way to" ask for one thing.
_SOUGHT = {"how": "what", "which": "what", "whom": "who"} | {
    word: word for word in ("what", "why", "where", "when", "who")
}
_MAY_DOUBLE = frozenset(["more", "less", "again", "over", "on", "better"])
_LONGEST_LOOP = 8


def is_question(keys: list[str]) -> bool:
    """It has the mark, or else a question's word order and no stop, unlike "Should it fail, call us."."""
    return "?" in keys or bool(_ASKS.match(" ".join(keys)) and {".", "!"}.isdisjoint(keys))


def same_mood(base: list[str], text: list[str]) -> bool:
    """A question, marked or not, stays one; a statement gains neither the mark nor the word order of one."""
    base_asks, text_asks = (bool(_ASKS.match(" ".join(keys))) for keys in (base, text))
    if "?" in base:
        return "?" in text
    return base_asks == (text_asks or "?" in text)


def asks_the_same(base: list[str], text: list[str]) -> bool:
    """A question of yes or no stays one, and so does one of why, where, when or who."""
    if not is_question(base):
        return True
    one, other = ({_SOUGHT[key] for key in keys if key in _SOUGHT} for keys in (base, text))
    return bool(one) == bool(other) and one - {"what"} == other - {"what"}


def count_negations(keys: list[str]) -> int:
    return len(_NEGATION.findall(" ".join(keys)))


def _stutters(keys: list[str]) -> int:
    """Phrases said twice running, as in "to go to go", "cheap and cheap" or ", ,"."""
    count = sum(
        keys[i : i + length] == keys[i + length : i + 2 * length]
        for length in range(1, _LONGEST_LOOP + 1)
        for i in range(len(keys) - 2 * length + 1)
    )
    triples = zip(keys, keys[1:], keys[2:], strict=False)
    return count + sum(a == c and b in ("and", "or") and a not in _MAY_DOUBLE for a, b, c in triples)


def _echoes(keys: list[str]) -> int:
    runs = Counter(tuple(keys[i : i + 4]) for i in range(len(keys) - 3))
    return runs.total() - len(runs)


def has_loop(base: list[str], text: list[str]) -> bool:
    """Whether `text` repeats itself more than `base` does. Rewording a real repetition may lengthen it."""
    return _stutters(text) > _stutters(base) or _echoes(text) > 2 * _echoes(base)
