"""Numbers and dates in text."""
