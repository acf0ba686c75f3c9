"""From sentence pairs to arrays."""
