"""The web as an instrument: guarded fetching, pages and search."""
