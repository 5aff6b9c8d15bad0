"""Runs: admitting them, driving them, stopping them and recovering them."""
