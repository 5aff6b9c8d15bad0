"""Knowledge bases: their documents, indexing in the background, search, and sync from a folder."""
