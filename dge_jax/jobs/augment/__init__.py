"""Adding paraphrases to a file of training examples, in that file's own format."""
