"""The freshness gate: claims about the outside world expire, and are then looked up again."""
