"""Cleaning, mining and inflecting entries."""
