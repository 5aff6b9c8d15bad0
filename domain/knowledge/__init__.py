"""Knowledge bases, their documents and the passages that agents cite."""
