"""Whole-file work."""
