"""Skills in the Agent Skills format: importing, storing and finding them."""
