"""The operator's side: open claims as questions, the page that shows them, and what may be decided."""
