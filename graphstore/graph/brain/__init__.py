"""A folder of Markdown pages as a graph."""
