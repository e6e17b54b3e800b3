"""Edits for findings, and the loop that mends a text until it ships."""
