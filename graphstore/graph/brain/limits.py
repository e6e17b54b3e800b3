"""How large a page and its folder may be. What passes a limit is reported, and the rest is still read."""

from secondsource.tools.limits import Limit

PAGE = Limit(5_000_000, "bytes", "Split it into smaller pages.")
FRONTMATTER_DEPTH = Limit(20, "levels of nesting", "Flatten it.")
ALIASED_TEXT = Limit(200_000, "characters", "Write the values out.")
FOLDER_DEPTH = Limit(100, "levels of folders", "Move its pages higher up.")


def excess(limit: Limit, opening: str = "") -> str:
    """The words that follow a path in the report of a problem."""
    return str(limit.passed_by(opening)).lstrip()
