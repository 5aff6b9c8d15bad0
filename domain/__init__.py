"""Lobster's rules. Nothing here does I/O: time and ids arrive as arguments."""
