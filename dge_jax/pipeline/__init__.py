"""One sentence's way: mask, retrieve, propose, check, rank, restore."""
