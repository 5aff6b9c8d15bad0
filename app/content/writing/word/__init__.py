"""Word documents: new ones from Markdown, and edits to existing ones."""
