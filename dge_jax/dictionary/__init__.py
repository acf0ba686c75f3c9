"""Paraphrase dictionaries: compiling, retrieval (equation 1), inflection and mining."""

from dge_jax.dictionary.dictionary import Dictionary, Match
from dge_jax.dictionary.inflection import inflected
from paracore.readers import Entry

__all__ = ["Dictionary", "Entry", "Match", "inflected"]
