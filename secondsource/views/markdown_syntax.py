"""Pieces of Markdown in which outside text stays text."""

import re

from secondsource.views.wording import one_line

_MARKUP = re.compile(
    r"""[\\`*\[\]<>&|~#$@]
    | (?<![^\W_])_ | _(?![^\W_])        # inside a word, an underscore is plain
    | [=%](?=[=%]) | (?<=[=%])[=%]      # Obsidian's highlights and comments
    | :(?=//) | (?<=www)\.              # bare addresses, which viewers turn into links
    | ^[-+]""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)])")


def escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def quoted(text: str) -> str:
    return f"“{escaped(text)}”"


def code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{fence}{space}{one_line(text)}{space}{fence}"


def bullets(items: list[str]) -> list[str]:
    """One block, or none."""
    return ["\n".join(f"- {item}" for item in items)] if items else []


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
