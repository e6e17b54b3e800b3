"""Finds where a document contradicts itself. It needs no evidence."""
