"""The `lobster` command."""
