"""How much content a candidate drops or adds with no entry to vouch for it."""

from collections.abc import Iterable

from dge_jax.checks.fluency.model import Fluency
from dge_jax.data.examples import Words, find
from paracore.metrics.links import snowball_stem
from paracore.text.ordinary_words import FUNCTION_WORDS

# Words commoner than this, in nats, such as "way" and "make", come and go with the phrasing.
_PLAIN_RARITY = 7.5
_MOST_FOR_A_WORD = 3.0


def uncovered(old: Words, new: Words, entries: Iterable[tuple[Words, Words]], fluency: Fluency) -> float:
    """The rarity, in nats, of the words that only one side has in any form. `entries` are those of `old`."""
    shared = set(map(snowball_stem, old)) & set(map(snowball_stem, new))
    vouched = {
        word for phrase, other in entries if find(new, other) is not None for word in (*phrase, *other)
    }
    changed = [word for word in (*old, *new) if word[0].isalpha() and snowball_stem(word) not in shared]
    return sum(
        min(_MOST_FOR_A_WORD, max(0.0, fluency.rarity(word) - _PLAIN_RARITY))
        for word in sorted(set(changed) - vouched - FUNCTION_WORDS)
    )
