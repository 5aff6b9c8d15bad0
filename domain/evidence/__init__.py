"""What proves that the log is whole. See docs/formats.md."""
