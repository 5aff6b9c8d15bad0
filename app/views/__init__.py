"""Keeps the tables of `projections` up with the log."""
