"""What proves that the log is whole. See docs/evidence.md."""
