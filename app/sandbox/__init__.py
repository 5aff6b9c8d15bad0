"""Runs a model's Python under bubblewrap, away from the network and from this machine's files."""
