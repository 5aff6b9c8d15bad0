"""Translations between threads and the protocols that standard clients speak."""
