"""Training examples that teach a network to be steered: tags, marks, slots and substitutions."""

import difflib
import functools
import random
from collections.abc import Callable

from dge_jax.data.arrays import length_of
from dge_jax.data.examples import Example, PhrasePair, Tag, Words, cased_like, lower, placed
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.vocabulary import SLOTS
from paracore.metrics.ngrams import bleu
from paracore.text.protected import protected_spans
from paracore.text.tokens import Token

_CACHED_SENTENCES = 1 << 18
_MARKED_PAIR_SHARE = 0.35
# Swaps with arbitrary words teach that a mark is to be obeyed whatever the entry is.
_ARBITRARY_SWAP_SHARE = 0.4
_NAME_AS_SLOT_SHARE = 0.05
_LONGEST_MARK = 4
# The least overlap of a light and of a medium change, by each measure.
_LEAST_OVERLAP = {"words": (0.75, 0.5), "bleu": (0.45, 0.17)}

# (source, target or None for running text, most tokens, randomness, stored entries) -> example
Sampler = Callable[[str, str | None, int, random.Random, tuple[PhrasePair, ...] | None], Example]


def sampler_for(preprocessor: Preprocessor) -> Sampler:
    if preprocessor.config.steering:
        return SteeringSampler(preprocessor)
    # Retrieval depends on the sentence alone, so later epochs repeat none of it.
    read = functools.lru_cache(_CACHED_SENTENCES)(preprocessor.example)
    words = preprocessor.vocabulary.words
    return lambda source, target, *_: read(source)._replace(target=tuple(words(target or "")))


class SteeringSampler:
    def __init__(self, preprocessor: Preprocessor) -> None:
        self._preprocessor = preprocessor
        self._arbitrary_words = sorted(preprocessor.usage.common)
        self._retrieve = functools.lru_cache(_CACHED_SENTENCES)(preprocessor.retrieve)
        self._protected = functools.lru_cache(_CACHED_SENTENCES)(protected_spans)

    def __call__(
        self,
        source: str,
        target: str | None,
        room: int,
        rng: random.Random,
        stored: tuple[PhrasePair, ...] | None = None,
    ) -> Example:
        tokens, is_usual = self._slotted(source, rng)
        words = tuple(token.key for token in tokens)
        # Retrieval is cached, so it must not see this example's random slot numbers.
        readable = tuple(word for word in words if word not in SLOTS)
        phrase_pairs = stored if is_usual and stored is not None else self._retrieve(readable)
        config = self._preprocessor.config
        if target is None or rng.random() < config.substitutions:
            example = self._substitution(words, room, rng)
        else:
            rewrite = self._preprocessor.rewrite_words(target, source, tokens)
            example = Example(
                words, _marks(words, rewrite, rng), tag_of(words, rewrite, config.overlap), rewrite
            )
        return example._replace(
            phrase_pairs=(*example.phrase_pairs, *(placed(pair, example.source) for pair in phrase_pairs)),
            glosses=self._preprocessor.glosses(source, tokens),
        )

    def _slotted(self, text: str, rng: random.Random) -> tuple[list[Token], bool]:
        """The tokens, and whether slots hide the same words as outside training."""
        usual = list(self._protected(text))
        spans = [
            span._replace(kind="symbol") if rng.random() < _NAME_AS_SLOT_SHARE else span for span in usual
        ]
        # Few sentences need many slots, so any of them must take its turn as the first.
        first = rng.randrange(len(SLOTS)) if rng.random() < 0.5 else 0
        return self._preprocessor.slotted(text, spans, SLOTS[first:] + SLOTS[:first]), spans == usual

    def _substitution(self, real: Words, room: int, rng: random.Random) -> Example:
        """The real sentence is the target; the source has swaps in it, and the way back is marked."""
        assert self._preprocessor.dictionary is not None
        swaps = [
            (start, end, entry)
            for start, end, entries in self._preprocessor.dictionary.places(lower(real))
            for entry in entries
        ]
        chosen: list[tuple[int, int, Words]] = []
        for _ in range(rng.randint(1, 3)):
            if swaps and rng.random() >= _ARBITRARY_SWAP_SHARE:
                start, end, entry = rng.choice(swaps)
                new = tuple(entry.paraphrase.split())
            else:
                start = rng.randrange(len(real))
                end = min(len(real), start + rng.choice((1, 1, 1, 2, 2, 3)))
                new = tuple(rng.choices(self._arbitrary_words or real, k=rng.choice((1, 1, 2))))
            apart = all(end < other_start or other_end < start for other_start, other_end, _ in chosen)
            trial = sorted([*chosen, (start, end, cased_like(real[start:end], new))])
            if apart and not set(real[start:end]) & set(SLOTS):
                fits = length_of(_swapped(real, trial).source, self._preprocessor.vocabulary) <= room
                chosen = trial if fits else chosen
        return _swapped(real, chosen)


def _swapped(real: Words, swaps: list[tuple[int, int, Words]]) -> Example:
    source: list[str] = []
    phrase_pairs, done = [], 0
    for start, end, new in swaps:
        source += real[done:start]
        phrase_pairs.append(PhrasePair(new, real[start:end], len(source), marked=True))
        source += new
        done = end
    return Example((*source, *real[done:]), tuple(phrase_pairs), Tag.SUBSTITUTE, real)


def tag_of(source: Words, target: Words, measure: str) -> Tag:
    if measure == "words":
        overlap = difflib.SequenceMatcher(None, source, target, autojunk=False).ratio()
    else:
        overlap = bleu(lower(target), lower(source))
    light, medium = _LEAST_OVERLAP[measure]
    return Tag.LIGHT if overlap >= light else Tag.MEDIUM if overlap >= medium else Tag.HEAVY


def _marks(source: Words, target: Words, rng: random.Random) -> tuple[PhrasePair, ...]:
    """In some pairs, one or two of their own replacements."""
    marks = replacements(source, target) if rng.random() < _MARKED_PAIR_SHARE else []
    return tuple(rng.sample(marks, min(len(marks), rng.randint(1, 2))))


def replacements(source: Words, target: Words) -> list[PhrasePair]:
    """The short phrases that `target` has in place of the source's, as marked entries."""
    matcher = difflib.SequenceMatcher(None, source, target, autojunk=False)
    return [
        PhrasePair(source[start:end], target[first:last], start, marked=True)
        for kind, start, end, first, last in matcher.get_opcodes()
        if kind == "replace"
        and max(end - start, last - first) <= _LONGEST_MARK
        and not set(source[start:end] + target[first:last]) & set(SLOTS)
    ]
