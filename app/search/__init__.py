"""Search in threads, through an index that is sealed."""
