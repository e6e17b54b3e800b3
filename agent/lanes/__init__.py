"""Lanes: each checks a claim against one kind of evidence."""
