"""Reaching PostgreSQL, and making it ready."""
