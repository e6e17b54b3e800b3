"""The calling agent as the model engine's reader, with the proofs that a text's own producer needs."""
