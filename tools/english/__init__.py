"""English by spaCy's parser."""
