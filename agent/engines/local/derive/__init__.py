"""Answers to assertions, derived from a brain."""
