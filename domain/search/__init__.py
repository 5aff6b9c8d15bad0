"""Search terms, and the keyed hashes that stand for them."""
