"""Talking to models: one adapter for each protocol, on one shared stream reader."""
