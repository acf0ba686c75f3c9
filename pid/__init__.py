"""Paraphrase identification: whether two sentences mean the same."""

from pid.identifier import Identifier

__all__ = ["Identifier"]
