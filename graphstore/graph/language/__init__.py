"""English in a brain's terms: which page a name means, and which relation or attribute a word does."""
