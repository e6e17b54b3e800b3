"""What operators teach later checks: the question for a claim, and the definition of a term."""
