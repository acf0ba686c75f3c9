"""What the training text shows of ordinary writing: how words are cased, and which sentence forms occur."""

import collections
import itertools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from paracore.markup import parse
from paracore.text.form import is_question
from paracore.text.tokens import tokenize, words

_FILE = "usage.json"
_MIN_COUNT = 2
_MIN_FORM_SHARE = 0.05
_OPENERS = frozenset('.?!:"(')


def form_of(text: str) -> str:
    return "question" if is_question(words(parse(text).masked())) else "statement"


@dataclass(frozen=True)
class Usage:
    """`cased` maps a key to its usual capitalised form; `common` words are usually in lower case.

    `forms` are the sentence forms that the training pairs teach a network to rewrite.
    """

    cased: Mapping[str, str]
    common: frozenset[str]
    forms: tuple[str, ...]

    @classmethod
    def fit(cls, paired: Iterable[str], running: Iterable[str] = ()) -> "Usage":
        paired = list(paired)
        spellings: collections.Counter[tuple[str, str]] = collections.Counter()
        for text in itertools.chain(paired, running):
            tokens = tokenize(text)
            # A sentence's first word is capitalised whatever it is.
            spellings.update(
                (token.key, text[token.start : token.end])
                for before, token in itertools.pairwise(tokens)
                if before.key not in _OPENERS and token.key[0].isalpha()
            )
        usual = {key: form for (key, form), count in reversed(spellings.most_common()) if count >= _MIN_COUNT}
        forms = collections.Counter(map(form_of, paired))
        return cls(
            {key: form for key, form in sorted(usual.items()) if not form.islower()},
            frozenset(key for key, form in usual.items() if form.islower()),
            tuple(sorted(form for form, count in forms.items() if count >= _MIN_FORM_SHARE * len(paired))),
        )

    def knows(self, key: str) -> bool:
        """Whether it is a word, or a compound of words."""
        return key in self.cased or key in self.common or self.common.issuperset(key.split("-"))

    def __or__(self, older: "Usage") -> "Usage":
        """What a fine-tuned model knows: the newer text decides where the two disagree."""
        cased = {key: form for key, form in older.cased.items() if key not in self.common} | dict(self.cased)
        common = self.common | older.common.difference(self.cased)
        return Usage(cased, common, tuple(sorted({*self.forms, *older.forms})))

    def save(self, folder: Path) -> None:
        content = {"cased": self.cased, "common": sorted(self.common), "forms": self.forms}
        (folder / _FILE).write_text(json.dumps(content, separators=(",", ":")), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Usage":
        content = json.loads((folder / _FILE).read_bytes())
        return cls(content["cased"], frozenset(content["common"]), tuple(content["forms"]))
