"""Agents, and the words and skills that they are given."""
