"""Vectors of words and phrases."""
