"""The user's data: import it, resolve names in it, derive answers from it."""

from secondsource.graphstore.brain.brain import Brain

__all__ = ["Brain"]
