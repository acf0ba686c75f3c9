"""Lexical resources: WordNet and the memory-mapped phrase table."""
