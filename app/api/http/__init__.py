"""What all routes share. Nothing here is a route."""
