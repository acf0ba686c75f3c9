"""Glossaries: matching, inflection and articles. Nothing here imports JAX."""
