"""The engine that needs no model. All reading of English by rules that only it needs is here."""
