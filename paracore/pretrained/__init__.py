"""Pretrained trunks: finding their files, and adapting their weights."""
