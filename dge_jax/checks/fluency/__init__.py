"""A trigram model of words and word clusters."""
