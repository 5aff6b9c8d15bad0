"""Tools for working on Lobster. They are not shipped."""
