"""What agents remember about people."""
