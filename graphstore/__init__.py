"""The user's data: import it, resolve names in it, derive answers from it."""
