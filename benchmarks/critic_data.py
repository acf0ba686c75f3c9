"""Writes the critic's pairs: the model-written paraphrases, and the same with one slip, labelled by rule.

python -m benchmarks.critic_data mixed
"""

import argparse
import json
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.generation_data import TextPair
from dge_jax.dictionary.build.inflection import forms, lemmas
from paracore.lexicon.wordnet import WordNet
from paracore.readers import read_pairs
from paracore.text.wordlists import STOP_WORDS
from recipes.files import write_lines

Words = list[str]
_PREPOSITIONS = "about along at by for from in into of on over to with"
_STRAYS = "a be is are was me it that the to of has an"
# A word of a group is mistaken for another of it.
_CONFUSED = (
    *("is are was be", "were was are be", "has have had", "do does did is", "did does was", "was did"),
    *("will would", "can must will", "should can", "must may", "it they them", "my your their its", "I you"),
    *("what that which where", "how what why", "when where because", "because so although", "so because"),
    *("this these", "a an", "all every", "before after", "whenever wherever", "but so", "if because"),
)
_OPTIONAL = frozenset(["the", "that", "please", "also", "just", "so", "and", "then", "now", "currently"])


class Slips:
    """Each kind takes words and the place of a plain one, and gives the words as changed, or None."""

    def __init__(self, draw: random.Random) -> None:
        self._draw, self._wordnet = draw, WordNet.load()
        self._kinds: list[Callable[[Words, int], Words | None]] = [
            *(self._preposition, self._confusion, self._form, self._sense),
            *(self._stray, self._gap, self._misplacement, self._misplacement, self._exchange),
        ]

    def __call__(self, text: str) -> str:
        body, stop = (text[:-1], text[-1]) if text[-1] in ".?!" else (text, "")
        words = body.replace(", ", " , ").split()
        if words[0].lower() in STOP_WORDS or lemmas(words[0].lower()):
            words[0] = words[0] if words[0] == "I" else words[0].lower()
        while True:
            kind = self._draw.choice(self._kinds)
            for place in self._draw.sample(range(len(words)), len(words)):
                changed = kind(words, place) if words[place].isalpha() else None
                if changed and changed != words:
                    joined = re.sub("( ,)+", ",", " ".join(changed)).strip(", ")
                    return joined[0].upper() + joined[1:] + stop

    def _replaced(self, words: Words, place: int, choices: Words) -> Words | None:
        others = sorted(set(choices) - {words[place]})
        return [*words[:place], self._draw.choice(others), *words[place + 1 :]] if others else None

    def _preposition(self, words: Words, place: int) -> Words | None:
        group = _PREPOSITIONS.split()
        return self._replaced(words, place, group if words[place] in group else [])

    def _confusion(self, words: Words, place: int) -> Words | None:
        groups = [group for group in map(str.split, _CONFUSED) if words[place] in group]
        return self._replaced(words, place, [word for group in groups for word in group])

    def _form(self, words: Words, place: int) -> Words | None:
        bases = () if words[place] in STOP_WORDS else lemmas(words[place])
        found = [form for base in bases for group in forms(base, "verb").values() for form in group]
        return self._replaced(words, place, found)

    def _sense(self, words: Words, place: int) -> Words | None:
        """A synonym in a rarer sense."""
        if words[place] in STOP_WORDS:
            return None
        found = []
        for pos in ("noun", "verb", "adj"):
            for base in sorted(self._wordnet.base_forms(words[place], pos)):
                tags = [tag for tag, group in forms(base, pos).items() if words[place] in group]
                first, *rarer = [
                    self._wordnet.synset(sense.synset).words for sense in self._wordnet.senses(base, pos)
                ] or [()]
                others = {word for group in rarer for word in group if word.isalpha() and word.islower()}
                found += [
                    form for word in others - set(first) for form in forms(word, pos).get((*tags, "")[0], ())
                ]
        return self._replaced(words, place, found)

    def _stray(self, words: Words, place: int) -> Words | None:
        place += self._draw.randint(0, 1)
        return [*words[:place], self._draw.choice(_STRAYS.split()), *words[place:]]

    def _gap(self, words: Words, place: int) -> Words | None:
        return None if words[place] in _OPTIONAL else words[:place] + words[place + 1 :]

    def _misplacement(self, words: Words, place: int) -> Words | None:
        """A phrase that is cut short, or cut from its head, goes to the front or further on."""
        if words[place] not in STOP_WORDS or not 1 < place < len(words) - 3:
            return None
        end = self._draw.randint(place + 2, len(words) - 1)
        if words[end] in STOP_WORDS or words[end] == "," or "," in words[place:end]:
            return None
        return self._draw.choice(
            [
                [*words[place:end], ",", *words[:place], *words[end:]],
                words[:place] + words[end:] + words[place:end],
            ]
        )

    def _exchange(self, words: Words, place: int) -> Words | None:
        """Two clauses trade places around their conjunction, or two nouns do."""
        for joint in (["because"], [",", "so"], ["if"], ["before"], ["after"], ["until"]):
            for start in range(2, len(words) - 3):
                if words[start : start + len(joint)] == joint:
                    return words[start + len(joint) :] + joint + words[:start]
        nouns = [n for n in range(1, len(words)) if words[n - 1] in ("the", "a", "my", "your")]
        if place not in nouns or len(nouns) < 2:
            return None
        other, changed = self._draw.choice([n for n in nouns if n != place]), list(words)
        changed[place], changed[other] = words[other], words[place]
        return changed


def labelled(pairs: list[TextPair], slip: Slips) -> Iterator[str]:
    for a, b in (way for pair in pairs for way in (pair, pair[::-1])):
        yield json.dumps({"a": a, "b": b, "label": True})
        yield json.dumps({"a": a, "b": slip(b), "label": False})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the output of generation_data.py")
    folder, slip = parser.parse_args().folder, Slips(random.Random(0))
    for split in ("train", "dev"):
        pairs = [(pair.a, pair.b) for pair in read_pairs(folder / f"written-{split}.jsonl")]
        write_lines(folder / f"critic-{split}.jsonl", labelled(pairs, slip))


if __name__ == "__main__":
    main()
