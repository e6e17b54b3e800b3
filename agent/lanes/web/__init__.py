"""The web lane: public claims, checked against pages that are found or cited."""
