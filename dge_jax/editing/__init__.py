"""From a network's candidates to checked, ranked paraphrases."""
