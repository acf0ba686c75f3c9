"""Made-up training pairs: edits that keep a sentence's meaning, and small ones that change it."""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from paracore.text.form import is_question
from paracore.text.names import inner_capitals
from paracore.text.tokens import Token, tokenize
from paracore.text.wordlists import ARTICLES, FUNCTION_WORDS, NEGATIONS, NUMBER_WORDS, PREPOSITIONS
from pid.embeddings.neighbours import nearest
from pid.embeddings.phrases import JOINER
from pid.embeddings.vectors import Embeddings
from pid.features.relations import Relations
from pid.training import rewordings
from pid.wordlists import listed

Edit = Callable[[str, list[Token]], str | None]
_AUXILIARIES = frozenset(
    listed("""
    is are was were am will would can could should must has have had do does did
""")
)
_COMMON_WORDS = 8000
_LOOKALIKES = 12
_ENDINGS = ("ing", "ed", "est", "ly", "s", "")
_COUNTS = [word for word, value in NUMBER_WORDS.items() if value.isdigit() and word != "one"]
_PRONOUN_SWAPS = {
    "he": "she",
    "she": "he",
    "his": "her",
    "i": "you",
    "we": "they",
    "they": "we",
    "my": "your",
}
_LIST_JOINT = re.compile(r",|\b(?:and|or|vs|versus|with)\b|[&/]")


class Perturber:
    """`entries` are a dictionary's phrases and paraphrases."""

    def __init__(
        self, embeddings: Embeddings, relations: Relations, entries: Iterable[tuple[str, str]], seed: int
    ) -> None:
        self.random = random.Random(seed)
        self.relations = relations
        units = embeddings.names
        self._forms: dict[str, list[str]] = defaultdict(list)
        for unit in units:
            self._forms[relations.lemma(unit)].append(unit)
        self._entries: dict[str, list[str]] = defaultdict(list)
        for phrase, paraphrase in entries:
            if phrase not in FUNCTION_WORDS:  # Dictionaries are least reliable on these.
                self._entries[phrase].append(paraphrase)
        self._names = [unit.capitalize() for unit in units if unit in relations.names][:_COMMON_WORDS]
        self._common = [unit for unit in units if self._is_plain(unit)][:_COMMON_WORDS]
        self._lookalikes = self._find_lookalikes(embeddings)

    def reworded(self, text: str) -> str:
        """`text` after one to four edits that keep its meaning, as far as any applies."""
        edits: list[Edit] = [self._synonym, self._entry, self._entry, self._pattern, self._pattern]
        for _ in range(self.random.choice((1, 1, 2, 2, 3, 4))):
            text = self._first_that_applies(edits, text) or text
        return text

    def falsified(self, text: str) -> str | None:
        edits: list[Edit] = [
            self._number,
            self._number,
            self._name,
            self._negation,
            self._antonym,
            self._roles,
            self._roles,
        ]
        edits += [self._pronoun, self._other_word, self._lookalike, self._cut_short]
        return self._first_that_applies(edits, text)

    def clause_pair(self) -> tuple[str, str, bool]:
        """Short clauses in either voice, which real pairs seldom hold."""
        return rewordings.clause_pair(self.random, self._names or ["Kim", "Lee"])

    def _first_that_applies(self, edits: list[Edit], text: str) -> str | None:
        tokens = tokenize(text)
        edited = (edit(text, tokens) for edit in self.random.sample(edits, len(edits)))
        return next((new for new in edited if new and new.lower() != text.lower()), None)

    def _replace_one(self, text: str, choices: Sequence[tuple[Token, Sequence[str]]]) -> str | None:
        choices = [choice for choice in choices if choice[1]]
        if not choices:
            return None
        token, options = self.random.choice(choices)
        new = self.random.choice(options)
        if text[token.start].isupper():
            new = new[:1].upper() + new[1:]
        return text[: token.start] + new + text[token.end :]

    def _related_word(self, text: str, tokens: list[Token], table: dict[str, str]) -> str | None:
        choices = []
        for token in tokens:
            ending = next(ending for ending in _ENDINGS if token.key.endswith(ending))
            lemmas = table.get(self.relations.lemma(token.key), "").split()
            forms = [next((f for f in self._forms[lemma] if f.endswith(ending)), lemma) for lemma in lemmas]
            choices.append((token, [form.replace(JOINER, " ") for form in forms if form not in NUMBER_WORDS]))
        return self._replace_one(text, choices)

    def _synonym(self, text: str, tokens: list[Token]) -> str | None:
        plain = [token for token in tokens if self._is_plain(token.key) and not self._is_name(text, token)]
        return self._related_word(text, plain, self.relations.close)

    def _entry(self, text: str, tokens: list[Token]) -> str | None:
        choices = []
        for start, first in enumerate(tokens):
            for end, last in enumerate(tokens[start : start + 4], start + 1):
                if self._is_name(text, last) or last.key in NUMBER_WORDS:
                    break
                phrase = " ".join(token.key for token in tokens[start:end])
                choices.append((Token(phrase, first.start, last.end), self._entries.get(phrase, [])))
        return self._replace_one(text, choices)

    def _pattern(self, text: str, tokens: list[Token]) -> str | None:
        return rewordings.reword(self.random, text)

    def _number(self, text: str, tokens: list[Token]) -> str | None:
        choices: list[tuple[Token, Sequence[str]]] = [(t, _COUNTS) for t in tokens if t.key in _COUNTS]
        for digit in re.finditer(r"\d", text):
            choices.append((Token(digit[0], *digit.span()), "123456789".replace(digit[0], "")))
        return self._replace_one(text, choices)

    def _name(self, text: str, tokens: list[Token]) -> str | None:
        return self._replace_one(
            text, [(token, self._names) for token in tokens if self._is_name(text, token)]
        )

    def _negation(self, text: str, tokens: list[Token]) -> str | None:
        if any(token.key in NEGATIONS for token in tokens):
            return re.sub(r" not\b| never\b| ?n['’]t\b", "", text, count=1)
        choices = []
        for token in tokens:
            lemma = self.relations.lemma(token.key)
            if token.key in _AUXILIARIES:
                choices.append((token, [f"{token.key} not", f"{token.key} not", f"{token.key} never"]))
            elif lemma != token.key and token.key.endswith(("ed", "s")) and self._is_plain(token.key):
                choices.append((token, [f"{'does' if token.key[-1] == 's' else 'did'} not {lemma}"]))
            elif token.key in ("a", "with"):
                choices.append((token, ["no" if token.key == "a" else "without"]))
        return self._replace_one(text, choices)

    def _antonym(self, text: str, tokens: list[Token]) -> str | None:
        eligible = [t for t in tokens if self._is_plain(t.key) or t.key in rewordings.POLAR_FUNCTION_WORDS]
        return self._related_word(text, eligible, self.relations.antonyms)

    def _roles(self, text: str, tokens: list[Token]) -> str | None:
        """Exchanges two names, or two nouns after articles, that are not members of one list."""
        names = [token for token in tokens if self._is_name(text, token)]
        nouns = [t for before, t in itertools.pairwise(tokens) if before.key in ARTICLES]
        numbers = [token for token in tokens if token.key[0].isdigit()]
        couples = [
            (first, second)
            for group in (names, nouns, numbers)
            for first, second in itertools.pairwise(group)
            if first.key != second.key
            and len(between := text[first.end : second.start]) > 2
            and not _LIST_JOINT.search(between)
        ]
        if not couples:
            return None
        (_, a, b), (_, c, d) = self.random.choice(couples)
        return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]

    def _pronoun(self, text: str, tokens: list[Token]) -> str | None:
        if is_question([token.key for token in tokens]):  # "How do I" and "how do you" ask the same.
            return None
        return self._replace_one(
            text, [(t, [_PRONOUN_SWAPS[t.key]]) for t in tokens if t.key in _PRONOUN_SWAPS]
        )

    def _other_word(self, text: str, tokens: list[Token]) -> str | None:
        return self._replace_one(
            text, [(token, self._common) for token in tokens if self._is_plain(token.key)]
        )

    def _lookalike(self, text: str, tokens: list[Token]) -> str | None:
        return self._replace_one(text, [(token, self._lookalikes.get(token.key, [])) for token in tokens])

    def _cut_short(self, text: str, tokens: list[Token]) -> str | None:
        """Ends the sentence before a phrase that holds at least half of its content."""
        content = [
            at for at, token in enumerate(tokens) if token.key.isalnum() and token.key not in FUNCTION_WORDS
        ]
        if len(content) < 4:
            return None
        cuts = [t for t in tokens[content[1] + 1 : content[len(content) // 2]] if t.key in PREPOSITIONS]
        if not cuts:
            return None
        return text[: self.random.choice(cuts).start].rstrip(" ,") + ("?" if "?" in text else ".")

    def _find_lookalikes(self, embeddings: Embeddings) -> dict[str, list[str]]:
        """Words near by vector that are no known synonyms: "piano" and "guitar"."""
        vectors = embeddings.directions([embeddings.rows[word] for word in self._common])
        lookalikes = {}
        for word, found in zip(self._common, nearest(vectors, vectors, _LOOKALIKES).tolist(), strict=True):
            lemma = self.relations.lemma(word)
            akin = f"{lemma} {self.relations.close.get(lemma, '')} {self.relations.loose.get(lemma, '')}"
            stems = {other[:4] for other in akin.split()}
            near = (self._common[at] for at in found)
            lookalikes[word] = [other for other in near if self.relations.lemma(other)[:4] not in stems]
        return lookalikes

    def _is_plain(self, key: str) -> bool:
        closed = key in FUNCTION_WORDS or key in NUMBER_WORDS or key in NEGATIONS
        return key.isalpha() and len(key) > 2 and not closed and key not in self.relations.names

    def _is_name(self, text: str, token: Token) -> bool:
        capital = text[token.start].isupper() and token.key not in FUNCTION_WORDS
        return capital and (token.key in self.relations.names or token.key in inner_capitals(text))


def generate(
    editor: Perturber, paraphrases: Sequence[tuple[str, str]], sentences: Sequence[str], count: int
) -> Iterator[tuple[str, str, bool, int | None]]:
    """About `count` labelled pairs, each with the index of the real paraphrase it came from, if any."""
    draw = editor.random
    for _ in range(count // 2):
        kind, parent = draw.random(), None
        if kind < 0.06:
            yield from ((*editor.clause_pair(), None) for _ in range(2))
            continue
        if kind < 0.25:
            parent = draw.randrange(len(paraphrases))
            source, same = draw.sample(paraphrases[parent], 2)
        else:
            source = draw.choice(sentences)
            same = editor.reworded(source)
        if same != source:
            yield source, same, True, parent
        if kind > 0.95:
            different = draw.choice(sentences)
        else:
            different = editor.falsified(draw.choice((source, same, same))) or source
        if different != source:
            yield source, different, False, parent
