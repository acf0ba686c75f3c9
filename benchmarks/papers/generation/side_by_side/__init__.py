"""Short runs that share one GPU: the mined dictionary against none, the paper's size, and a T5 editor."""
