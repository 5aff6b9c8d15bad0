"""The server: everything that does I/O."""
