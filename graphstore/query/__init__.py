"""Answers assertions about tables, twice over, and explains wrong figures."""
