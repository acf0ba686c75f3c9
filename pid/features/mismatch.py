"""Small differences that change the meaning: numbers, names, negation, antonyms and the like."""

from collections.abc import Mapping

from paracore.text.wordlists import NEGATIONS, QUESTION_WORDS
from pid.features.alignment import Alignment
from pid.features.analysis import Analysis
from pid.features.relations import Relations
from pid.wordlists import IMPLIED_NEGATIONS, MODALS, PERSONS

_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")
_SHORTEST_NEGATED = 4


def mismatch_features(
    a: Analysis, b: Analysis, alignment: Alignment, relations: Relations
) -> dict[str, float]:
    left_a, left_b = [a.words[at] for at in alignment.left_a], [b.words[at] for at in alignment.left_b]
    only_a = {word.lemma for word in left_a}.difference(b.lemmas)
    only_b = {word.lemma for word in left_b}.difference(a.lemmas)
    # "one" is as often a pronoun, so it counts only against another number.
    numbers = [
        {word.lemma for word in left if word.number} & only
        for left, only in ((left_a, only_a), (left_b, only_b))
    ]
    names = len(only_a & a.names), len(only_b & b.names)
    antonyms = _antonyms(only_a, only_b, relations)
    negations = abs(_count(a, NEGATIONS) - _count(b, NEGATIONS))
    implied = abs(len(only_a & IMPLIED_NEGATIONS) - len(only_b & IMPLIED_NEGATIONS))
    return {
        "numbers_changed": min(map(len, numbers)),
        "numbers_unmatched": len((numbers[0] | numbers[1]) - {"1"}),
        "numbers_shared": sum([word.number for word in a.words]) - sum([word.number for word in left_a]),
        "names_changed": min(names),
        "names_unmatched": sum(names),
        "names_shared": len(a.names.intersection(b.lemmas)),
        "negation_changed": negations if not (antonyms or implied) else 0,
        "negation_reworded": min(negations, antonyms + implied),
        "antonyms": max(antonyms - negations, 0),
        "question_word_changed": min(len(only_a & QUESTION_WORDS), len(only_b & QUESTION_WORDS)),
        "question_word_unmatched": len((only_a | only_b) & QUESTION_WORDS),
        "why_unmatched": "why" in only_a or "why" in only_b,
        "person_changed": _changed(a, b, PERSONS),
        "gender_changed": _changed(a, b, _GENDERS),
        "modal_changed": _changed(a, b, MODALS),
    }


_GENDERS = {word: person for word, person in PERSONS.items() if person in ("he", "she")}


def _count(sentence: Analysis, wanted: frozenset[str]) -> int:
    return sum([lemma in wanted for lemma in sentence.lemmas])


def _antonyms(only_a: set[str], only_b: set[str], relations: Relations) -> int:
    negated_a, negated_b = _without_prefix(only_a), _without_prefix(only_b)
    listed = {lemma for lemma in only_a if not only_b.isdisjoint(relations.antonyms.get(lemma, "").split())}
    return max(len(listed), len(negated_a & only_b) + len(negated_b & only_a))


def _without_prefix(lemmas: set[str]) -> set[str]:
    return {
        lemma[len(prefix) :]
        for lemma in lemmas
        if lemma.startswith(_NEGATIVE_PREFIXES)
        for prefix in _NEGATIVE_PREFIXES
        if lemma.startswith(prefix) and len(lemma) >= len(prefix) + _SHORTEST_NEGATED
    }


def _changed(a: Analysis, b: Analysis, classes: Mapping[str, str]) -> bool:
    """Whether each sentence holds a class of these words that the other lacks."""
    first, second = ({classes[lemma] for lemma in side.lemmas if lemma in classes} for side in (a, b))
    return bool(first - second and second - first)
