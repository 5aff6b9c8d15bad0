"""Faults in how Lobster is set up."""


class SetupError(Exception):
    """Stops a command. The message tells the operator what is wrong and what to do."""
