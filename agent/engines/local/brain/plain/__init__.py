"""Plain statements, read by a brain's own keys and values. A reading accounts for every word."""
