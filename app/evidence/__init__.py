"""Signed checkpoints of the log, evidence bundles, and what follows a restore."""
