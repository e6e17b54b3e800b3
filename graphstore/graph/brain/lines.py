"""The lines of a page's body that declare a value: inline fields, attendees and typed relations."""

import re
from collections.abc import Iterator

from secondsource.graphstore.graph.brain.conventions import FORMAT, iso_date
from secondsource.graphstore.graph.brain.frontmatter import Node
from secondsource.graphstore.graph.brain.markup import CITATION, sole_link
from secondsource.graphstore.graph.brain.timeline import dated_entry
from secondsource.graphstore.graph.brain.values import Value, scalar_values

_BULLET = r"[ \t>]*+(?:[-*+] +)?"
_INLINE_FIELD = re.compile(rf"{_BULLET}[*_]*+(\w[\w /-]{{0,60}})[*_]*::(?!\w+(?:::|\())(.*)")
_ATTENDEES_LINE = re.compile(rf"{_BULLET}[*_]*+attendees[*_]*:[*_]*(.+)", re.IGNORECASE)
_ATTENDEES_HEADING = re.compile(r"#{2,6} +attendees:?\s*", re.IGNORECASE)
_TYPED_LINE = re.compile(r" *[-*+] +([a-z][a-z_]*) +(?:@effective[\[(]([\d -]*),([\d -]*)[\])] +)?(\[.*)")
_CHANGE = re.compile(r"(Started|Ended) +([a-z][a-z_]*) +(\[.*)")
_MAY_BE_TYPED = re.compile(r"[-*+] +[a-z_]+\s+[\[@]|Started|Ended")
_OPENS_BLOCK = re.compile(r"\s*+(?:$|[-*+] |[#|>]|\*\*\d|[*_]*+\w[\w /-]{0,60}[*_]*:)")
_NAMES_ONLY = re.compile(r"(?:[ ,;&.]|and\b|[^\W\d_a-z][\w'’-]*+)++")
_LOOK_BACK = 200


def inline_fields(body: str) -> Iterator[tuple[str, Node]]:
    """Dataview's `key:: value` lines."""
    for line, first, last in _unwrapped(body) if "::" in body else ():
        if found := _INLINE_FIELD.fullmatch(line):
            yield found[1], Node(found[2].strip(), first, last)


def structured_lines(body: str) -> Iterator[Value]:
    """Attendee lists, typed lines, and timeline entries that start or end a relation."""
    if not ("attendees" in body.lower() or _MAY_BE_TYPED.search(body)):
        return
    among_attendees = False
    for written, first, last in _unwrapped(body):
        line = CITATION.sub("", written).rstrip()
        if line.startswith("#") or dated_entry(line):
            among_attendees = bool(_ATTENDEES_HEADING.fullmatch(line))
        if among_attendees and line.startswith(("- ", "* ", "+ ")):
            yield from scalar_values("attendees", line[2:].strip(), first, last, listed=True)
        elif "::" not in line and (found := _ATTENDEES_LINE.fullmatch(line)):
            yield from scalar_values("attendees", found[1].strip(" ."), first, last, listed=False)
        else:
            among_attendees &= not line.endswith((":", ":**")) or line.startswith("#")
            if value := _typed_line(line, first, last):
                yield value


def _unwrapped(body: str) -> Iterator[tuple[str, int, int]]:
    """Each line with those that plainly carry it on, and the numbers of the first and the last."""
    lines = [line.rstrip() for line in body.split("\n")]
    start, above = 0, ""
    for end, line in enumerate(lines, 1):
        above = f"{above[-_LOOK_BACK:]} {line.lstrip()}" if above else line
        if end == len(lines) or not _carries_on(above, lines[end]):
            yield " ".join([lines[start], *map(str.lstrip, lines[start + 1 : end])]), start + 1, end
            start, above = end, ""


def _carries_on(above: str, line: str) -> bool:
    """Whether a line break is only a wrap. Lines of fields often follow each other, so it takes a sign."""
    if not above or above.startswith("#") or _OPENS_BLOCK.match(line):
        return False
    text = line.lstrip()
    in_a_link = above.rfind("[") > above.rfind("]") or above.rfind("](") > above.rfind(")")
    in_a_list = above.endswith((",", ";", " and", " &")) or text.partition(" ")[0] in ("and", "&")
    in_a_name = above[-1].isalpha() and "," in above and _NAMES_ONLY.fullmatch(text)
    before_a_link = text.startswith(("[", "@effective")) and (
        above.endswith((":", ":**")) or (text != line and above[-1].isalpha())
    )
    in_a_change = above.endswith(("Started", "Ended")) or (
        text.startswith(("Started", "Ended")) and above[-1] in "|—–-"
    )
    return bool(in_a_link or in_a_list or in_a_name or before_a_link or in_a_change)


def _typed_line(line: str, first: int, last: int) -> Value | None:
    line = line.rstrip(".")
    if (found := _TYPED_LINE.fullmatch(line)) and sole_link(found[4]):
        relation, since, until, link = found.groups()
        if since is not None or "_" in relation or relation in FORMAT["typed_line_words"]:
            period = {"since": iso_date(since or ""), "until": iso_date(until or "")}
            return Value(relation, link, first, last, "typed", period)
    entry = dated_entry(line)
    if entry and entry[0] and (found := _CHANGE.fullmatch(entry[1])) and sole_link(found[3]):
        change, relation, link = found.groups()
        # "Started using [[X]]" is prose.
        if "_" in relation or relation in FORMAT["typed_line_words"]:
            if change == "Started":
                return Value(relation, link, first, last, "started", {"since": entry[0]})
            return Value(relation, link, first, last, "ended", {"until": entry[0]})
    return None
