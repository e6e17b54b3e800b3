"""Reads claims about tables, and plans them with no language model."""
