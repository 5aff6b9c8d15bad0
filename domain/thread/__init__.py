"""The thread: commands `decide` which events happen, and `evolve` folds events into state."""
