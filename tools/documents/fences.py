"""Code fences that would hide prose: one around a whole document, and one that is never closed."""

import re
from collections.abc import Iterable, Sequence

from markdown_it.token import Token

_PROSE_FENCE = re.compile(r"(`{3,}|~{3,}) ?(?:markdown|md|text|txt)", re.I)
_FENCE = re.compile(r"^(?P<lead>[\s>*+\d.)-]*+)(?:`{3,}+(?!.*`)|~{3,}+)(?: ?[\w+#-]+\s*$)?")


def without_outer_fence(lines: list[str]) -> list[str]:
    """A model often hands over its whole answer inside a fence. That does not make it code."""
    written = [at for at, line in enumerate(lines) if line.strip()]
    fence = _PROSE_FENCE.fullmatch(lines[written[0]].strip()) if written else None
    if fence is None or lines[written[-1]].strip() != fence[1]:
        return lines
    return ["" if at in (written[0], written[-1]) else line for at, line in enumerate(lines)]


def first_unpaired_line(tokens: Iterable[Token]) -> int | None:
    """The line from which fences cannot be trusted to pair up, if one is left open."""
    for token in tokens:
        if token.type == "fence" and token.map:
            first, end = token.map
            has_closer = end - first > 1 + len(token.content.splitlines())
            meets_an_opener = re.search(rf"^{token.markup} ?\w+ *$", token.content, re.M)
            if meets_an_opener or not has_closer:
                # A fence that names no language may be a closer, so that any earlier one is the stray.
                return first if token.info.strip() else 0
    return None


def without_fences(lines: Sequence[str]) -> list[str]:
    """With spaces in their place, so that every other character stays where it is."""
    return [_FENCE.sub(lambda fence: fence["lead"].ljust(len(fence[0])), line) for line in lines]
