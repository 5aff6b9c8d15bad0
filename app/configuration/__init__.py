"""Reading and saving configuration of every kind."""
