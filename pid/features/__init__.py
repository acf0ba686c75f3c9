"""The features that describe a pair of sentences."""
