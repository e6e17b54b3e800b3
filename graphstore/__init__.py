"""The user's data: import it, resolve names in it, derive answers from it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain

__all__ = ["Brain"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that a check against tables or sources does without it."""
    if name != "Brain":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from secondsource.graphstore.graph.brain.brain import Brain

    return Brain
