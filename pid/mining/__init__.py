"""Finding the paraphrases among many sentences."""
