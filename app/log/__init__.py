"""The append-only log in PostgreSQL: sealing, appending, reading and following."""
