"""Preparing and splitting public data sets."""
