"""Scores of generated text against references, and the tests that compare two systems."""
