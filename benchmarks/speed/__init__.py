"""Speed beside peers, and growth with the input."""
