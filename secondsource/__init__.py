"""A fact checker that an AI agent calls before it ships a report."""
