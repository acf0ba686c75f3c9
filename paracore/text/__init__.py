"""Tokens with offsets, sentences and protected spans."""
