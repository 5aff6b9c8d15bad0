"""Erasure by destroying keys: orders, legal holds, the retention schedule, and the sweep that finishes them."""
