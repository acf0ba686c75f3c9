"""Paraphrase dictionaries: compiling, retrieval (equation 1), inflection and mining."""

from dge_jax.dictionary.build.inflection import inflected
from dge_jax.dictionary.dictionary import Dictionary, Match
from paracore.readers import Entry

__all__ = ["Dictionary", "Entry", "Match", "inflected"]
