"""Markdown, structured content and other formats, as words that map back to the file."""
