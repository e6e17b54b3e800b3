"""From a document to numbered claims, by code."""
