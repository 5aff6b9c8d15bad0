"""What an agent can do: the dispatcher, and one module for each family of tools."""
