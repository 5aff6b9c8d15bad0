"""What is erased, when, and what prevents it."""
