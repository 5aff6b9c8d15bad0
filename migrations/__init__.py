"""Numbered, forward-only SQL. `app.log.migrate` applies it."""
