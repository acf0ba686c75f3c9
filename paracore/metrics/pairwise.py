"""The eight machine-translation metrics for one sentence against one other.

Each takes `(hypothesis, reference)` as lists of lower-case tokens and gives a float. `ter` and `terp` are
distances; the others rise with similarity. `meteor`, `terp` and `maxsim` take an optional `wordnet`, and
the first two a paraphrase `table`. Those that stem take `stem`, a function from a word to its stem.
`ter`, `terp`, `meteor` and `maxsim` refuse a text of more than `MAX_WORDS` tokens.
"""

from paracore.metrics.links import MAX_WORDS
from paracore.metrics.meteor import meteor
from paracore.metrics.ngrams import bleu, nist
from paracore.metrics.similarity import badger, maxsim, sepia
from paracore.metrics.ter import ter
from paracore.metrics.terp import terp

__all__ = ["MAX_WORDS", "badger", "bleu", "maxsim", "meteor", "nist", "sepia", "ter", "terp"]
