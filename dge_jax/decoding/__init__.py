"""Beam search and its constraints."""
