"""Promises inside the search: phrases that must and must not appear, no loop, and no copy."""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from dge_jax.data.examples import Words
from dge_jax.data.vocabulary import BOS, EOS, PAD, SLOTS, UNK, Vocabulary
from dge_jax.decoding.beam import IMPOSSIBLE
from paracore.training.schedule import bucket

# What completing a required phrase is worth when beams are chosen: enough to keep a hypothesis
# that writes it in its place, too little to make every beam write it first.
_REWARD = 2.5
_SIZES = tuple(8 * 4**power for power in range(10))


class Rules(NamedTuple):
    """A phrase listed twice in `required` must appear twice.

    Each word that ends a trigram of the source counts `copy_cost` against a beam or a sample, and the first
    token of each word in `worn` counts `word_cost`.
    """

    required: tuple[Words, ...] = ()
    avoided: tuple[Words, ...] = ()
    copy_cost: float = 0.0
    worn: Words = ()
    word_cost: float = 0.0


class Spelled(NamedTuple):
    """One sentence's rules as token ids."""

    source: tuple[int, ...]
    required: collections.Counter[tuple[int, ...]]
    avoided: list[tuple[int, ...]]
    copy_cost: float
    word_costs: dict[int, float]

    @staticmethod
    def of(source: Words, rules: Rules, vocabulary: Vocabulary) -> "Spelled":
        required = collections.Counter(
            tuple(vocabulary.encode(phrase)) for phrase in rules.required if phrase
        )
        tokens = tuple(vocabulary.encode(source))
        required.update(
            (token,) for token in tokens if vocabulary.pieces[token] in SLOTS and (token,) not in required
        )
        avoided = [tuple(vocabulary.encode(phrase)) for phrase in rules.avoided if phrase]
        # Banning the pieces of "ok" must not ban a required "okta"; the final check still holds the promise.
        avoided = [phrase for phrase in avoided if not any(_within(phrase, r) for r in required)]
        costs = {token: rules.word_cost for word in rules.worn for token in vocabulary.encode([word])[:1]}
        return Spelled(tokens, required, avoided, rules.copy_cost, costs)

    @property
    def room(self) -> tuple[int, int, int]:
        """Padded sizes that depend on this sentence alone: required phrases, avoided ones, their length."""
        longest = max(map(len, [*self.required, *self.avoided]), default=1)
        return bucket(len(self.required), _SIZES), bucket(len(self.avoided), _SIZES), bucket(longest, _SIZES)


def _within(part: tuple[int, ...], whole: tuple[int, ...]) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole)))


class RuleArrays(NamedTuple):
    required: Int[np.ndarray, "batch phrases length"]
    needed: Int[np.ndarray, "batch phrases"]
    avoided: Int[np.ndarray, "batch phrases length"]  # Aligned to the right.
    allowed: Bool[np.ndarray, "batch vocab"]
    repeats: Bool[np.ndarray, " batch"]
    copy_cost: Float[np.ndarray, " batch"]
    word_costs: Float[np.ndarray, "batch vocab"]


def rule_arrays(rules: Sequence[Spelled], vocabulary: Vocabulary, rows: int) -> RuleArrays:
    phrases, bans, length = rules[0].room
    arrays = RuleArrays(
        np.zeros((rows, phrases, length), np.int32),
        np.zeros((rows, phrases), np.int32),
        np.zeros((rows, bans, length), np.int32),
        np.tile(~vocabulary.is_figure, (rows, 1)),
        np.zeros(rows, bool),
        np.zeros(rows, np.float32),
        np.zeros((rows, len(vocabulary)), np.float32),
    )
    for row, (source, required, avoided, copy_cost, word_costs) in enumerate(rules):
        arrays.copy_cost[row] = copy_cost
        arrays.word_costs[row, list(word_costs)] = list(word_costs.values())
        for number, (phrase, count) in enumerate(required.items()):
            arrays.required[row, number, : len(phrase)], arrays.needed[row, number] = phrase, count
        for number, phrase in enumerate(avoided):
            arrays.avoided[row, number, -len(phrase) :] = phrase
        arrays.allowed[row, list(source)] = True
        trigrams = list(zip(source, source[1:], source[2:], strict=False))
        arrays.repeats[row] = len(set(trigrams)) < len(trigrams)
    arrays.allowed[:, [PAD, UNK, BOS]] = False
    return arrays


class _GuideState(NamedTuple):
    matched: Int[Array, "batch beam phrases"]
    missing: Int[Array, "batch beam phrases"]
    at_word_end: Bool[Array, "batch beam"]
    recent: Int[Array, "batch beam length"]
    spent: Float[Array, "batch beam"]


class ConstraintGuide:
    """A `Guide` for the beam search."""

    def __init__(self, rules: RuleArrays, source: Int[Array, "batch source"], vocabulary: Vocabulary) -> None:
        self._rules, self._source, self._starts_word = rules, source, vocabulary.starts_word
        self._required = jnp.asarray(rules.required)[:, None]
        self._lengths = jnp.maximum((self._required != PAD).sum(axis=-1), 1)
        self._is_slot = jnp.isin(self._required[..., 0], jnp.array(vocabulary.encode(SLOTS)))

    def first_state(self, beam: int) -> _GuideState:
        rows, _, length = self._rules.avoided.shape
        missing = jnp.repeat(self._rules.needed[:, None], beam, axis=1)
        recent = jnp.full((rows, beam, length - 1), BOS)
        none = jnp.zeros((rows, beam))
        return _GuideState(jnp.zeros_like(missing), missing, none > 0, recent, none)

    def preference(
        self, state: _GuideState, written: Int[Array, "batch beam target"], position: Array
    ) -> Array:
        wanted, next_tokens = state.missing > 0, self._next_tokens(state)
        done = (self._rules.needed[:, None] - state.missing).sum(axis=-1, keepdims=True)
        allowed = self._rules.allowed[:, None] & (self._starts_word | ~state.at_word_end[..., None])
        width = self._source.shape[1]
        is_copy = jnp.all(
            written[..., :width] == jnp.where(self._source == EOS, PAD, self._source)[:, None], axis=-1
        )
        banned = [
            jnp.where(wanted.any(axis=-1) | is_copy | (position == 0), EOS, PAD)[..., None],
            jnp.where(self._is_slot & ~wanted, next_tokens, PAD),
            self._completing_avoided(state),
            jnp.where(self._rules.repeats[:, None, None], PAD, _completing_trigram(state, written)),
        ]
        rows, beams = jnp.arange(len(written))[:, None, None], jnp.arange(written.shape[1])[:, None]
        gain = jnp.where(wanted, _REWARD * (state.matched + 1) / self._lengths, 0)
        standing, costs = _REWARD * done - state.spent[..., None], jnp.asarray(self._rules.word_costs)
        copying = self._copying(state)
        preference = (
            jnp.where(allowed, standing - costs[:, None], IMPOSSIBLE)
            .at[rows, beams, copying]
            .min(standing - costs[rows, copying] - self._rules.copy_cost[:, None, None])
        )
        preference = preference.at[rows, beams, next_tokens].add(gain)
        return preference.at[rows, beams, jnp.concatenate(banned, axis=-1)].set(IMPOSSIBLE)

    def advance(self, state: _GuideState, tokens: Int[Array, "batch beam"]) -> _GuideState:
        token = tokens[..., None]
        matched = jnp.where(
            token == self._next_tokens(state), state.matched + 1, token == self._required[..., 0]
        )
        complete = matched == self._lengths
        counted = complete & (state.missing > 0)
        recent = jnp.concatenate([state.recent[..., 1:], token], axis=-1)
        copied = (token == self._copying(state)).any(axis=-1)
        costs = jnp.take_along_axis(jnp.asarray(self._rules.word_costs), tokens, axis=1)
        spent = state.spent + costs + self._rules.copy_cost[:, None] * copied
        return _GuideState(
            jnp.where(complete, 0, matched), state.missing - counted, counted.any(axis=-1), recent, spent
        )

    def _copying(self, state: _GuideState) -> Int[Array, "batch beam n"]:
        tokens = _completing_trigram(state, self._source[:, None])
        return jnp.where(jnp.asarray(self._starts_word)[tokens] & (tokens != EOS), tokens, PAD)

    def _next_tokens(self, state: _GuideState) -> Int[Array, "batch beam phrases"]:
        return jnp.take_along_axis(self._required, state.matched[..., None], axis=-1)[..., 0]

    def _completing_avoided(self, state: _GuideState) -> Int[Array, "batch beam phrases"]:
        opening, last = self._rules.avoided[:, None, :, :-1], self._rules.avoided[:, None, :, -1]
        return jnp.where(
            jnp.all((opening == PAD) | (opening == state.recent[:, :, None]), axis=-1), last, PAD
        )


def _completing_trigram(state: _GuideState, written: Array) -> Int[Array, "batch beam n"]:
    """The tokens that would end one of the trigrams of `written`."""
    again = (written[..., :-2] == state.recent[..., -2, None]) & (
        written[..., 1:-1] == state.recent[..., -1, None]
    )
    return jnp.where(again, written[..., 2:], PAD)
