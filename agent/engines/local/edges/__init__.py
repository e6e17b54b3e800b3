"""Claims against a list of edges, whatever their types are called."""
