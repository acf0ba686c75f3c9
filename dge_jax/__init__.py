"""Paraphrasing that a dictionary steers."""
