"""Finds the front matter that opens a Markdown text, and each of its fields as written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Fence = Literal["---", "+++"]
"""Of YAML, and of TOML."""

_FENCED = {
    fence: re.compile(rf"\s*?^{re.escape(fence)}[ \t]*\n((?:.*+\n)*?)(?:{closer})[ \t]*$", re.M)
    for fence, closer in (("---", r"---|\.\.\."), ("+++", r"\+\+\+"))
}
_UNCLOSED = re.compile(r"\s*---[ \t]*\n\s*[\w -]{1,60}:\s")
_KEY = r"(?P<key>[\w-]+(?:[ .:/][\w-]+){0,3})"
_YAML_OPENING = re.compile(
    rf"(?P<indent>\s*)(?P<dash>-(?: +|$))?(?:{_KEY} ?:(?:\s+|$))?(?P<folded>[|>][+-]?\s*$)?"
)
_TOML_OPENING = re.compile(rf"(?P<indent>\s*)(?:{_KEY} *= *)?")
_TOML_TABLE = re.compile(r"\[\[?([\w.-]+)\]\]?\s*")


class Piece(NamedTuple):
    """Some characters of one line. Lines count from 0."""

    line: int
    start: int
    end: int


@dataclass
class Field:
    """A key with its value, an entry of a list, or a comment."""

    keys: tuple[str, ...]
    """Those that it stands under, outermost first, and its own. A comment has none."""
    label: Piece | None = None
    """Its own key, with the sign after that."""
    value: list[Piece] = field(default_factory=list)


class FrontMatter(NamedTuple):
    lines: range
    """Those between its fences, from 0."""
    fields: list[Field]


def split(text: str, fence: Fence = "---") -> tuple[str, int, str]:
    """What stands between the fences, the number of its first line from 1, and the body.

    The body is padded so that its lines keep their numbers. Lines must end in LF.
    """
    found = _FENCED[fence].match(text)
    if found is None:
        return "", 0, text
    first = text.count("\n", 0, found.start(1)) + 1
    return found[1], first, "\n" * found[0].count("\n") + text[found.end() :]


def is_unclosed(text: str) -> bool:
    return bool(_UNCLOSED.match(text)) and not _FENCED["---"].match(text)


def read_front_matter(lines: Sequence[str]) -> FrontMatter | None:
    """None unless every line between the fences belongs to a field: a rule may open a report too.

    It goes by lines, since no YAML parser takes all that people write, such as `title: Q3: a review`.
    """
    fence: Fence = "+++" if next(filter(str.strip, lines), "").startswith("+") else "---"
    source, first, _ = split("\n".join(lines), fence)
    inside = range(first - 1, first - 1 + source.count("\n"))
    read = _toml_fields if fence == "+++" else _yaml_fields
    fields = list(read([(at, lines[at].rstrip()) for at in inside if lines[at].strip()]))
    if None in fields or not any(each and each.label for each in fields):
        return None
    found = list(filter(None, fields))
    # A template's key that was left blank says nothing.
    parents = {each.keys[:depth] for each in found if each.value for depth in range(len(each.keys) + 1)}
    said = [each for each in found if each.value or each.keys in parents or " " in "".join(each.keys)]
    return FrontMatter(inside, said)


def _yaml_fields(lines: Sequence[tuple[int, str]]) -> Iterator[Field | None]:
    """With None for a line that is no part of any."""
    keys: list[tuple[int, str]] = []
    latest, depth, is_folded = None, 0, False
    for at, line in lines:
        opening = _YAML_OPENING.match(line)
        assert opening, "The pattern may be empty, so it always matches."
        indent = opening.end("indent")
        is_plain = not (opening["key"] or opening["dash"] or line.startswith("#", indent))
        if latest and ((indent > depth and (is_folded or is_plain)) or line in ("]", "}")):
            latest.value.append(Piece(at, indent, len(line)))
        elif line.startswith("#", indent):
            yield Field((), value=[Piece(at, len(line) - len(line.lstrip("# \t")), len(line))])
        elif is_plain or not (keys or opening["key"]):
            yield None
        else:
            # The entries of a list may stand as far left as their key.
            depth = opening.start("key") if opening["key"] else indent
            keys = [each for each in keys if each[0] < depth + (not opening["key"])]
            keys += [(depth, opening["key"])] if opening["key"] else []
            latest, is_folded = _field([key for _, key in keys], at, opening), bool(opening["folded"])
            yield latest


def _toml_fields(lines: Sequence[tuple[int, str]]) -> Iterator[Field | None]:
    """With None for a line that is no part of any."""
    table: list[str] = []
    latest = None
    for at, line in lines:
        opening = _TOML_OPENING.match(line)
        assert opening, "The pattern may be empty, so it always matches."
        if found := _TOML_TABLE.fullmatch(line):
            table = found[1].split(".")
        elif line.startswith("#", opening.end("indent")):
            yield Field((), value=[Piece(at, len(line) - len(line.lstrip("# \t")), len(line))])
        elif opening["key"]:
            yield (latest := _field([*table, opening["key"]], at, opening))
        elif latest and (opening["indent"] or line == "]"):
            latest.value.append(Piece(at, opening.end(), len(line)))
        else:
            yield None


def _field(keys: Sequence[str], at: int, opening: re.Match[str]) -> Field:
    line = opening.string
    sign = len(opening[0].rstrip("|>+- \t"))
    label = Piece(at, opening.start("key"), sign) if opening["key"] else None
    value = [Piece(at, opening.end(), len(line))] if opening.end() < len(line) else []
    return Field(tuple(keys), label, value)
