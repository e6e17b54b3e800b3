"""The values that a page declares in its frontmatter and on lines of its body, before names are looked up."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from secondsource.graphstore.graph.brain.conventions import FORMAT, built_in_rule, snake_case
from secondsource.graphstore.graph.brain.frontmatter import Node
from secondsource.graphstore.graph.brain.markup import CITATION, sole_link
from secondsource.graphstore.graph.brain.timeline import dated_entry
from secondsource.tools.documents.markup import LINK
from secondsource.tools.values.cell_dates import iso_date

OBJECT_KEYS: dict[str, list[str]] = FORMAT["object_keys"]
_QUALIFIERS = frozenset(key for group in ("role", "since", "until", "date") for key in OBJECT_KEYS[group])
_LITERAL_KEYS = frozenset(FORMAT["label_keys"] + FORMAT["date_keys"])
# A daily note may be called 2025-04-02, but a date does not name it.
_LITERAL = re.compile(r"[-+$€£]?\d[\d.,:/ TZ+%-]*|(?i:true|false|yes|no|none|n/a|-)")
_LIST_ITEM = re.compile(rf"(?:{LINK.pattern}|\([^()]*\)|(?! and \[)[^,;])+")
_AND = re.compile(" (?:and|&) ")

Kind = Literal["name", "literal", "typed", "started", "ended"]
_BULLET = r"[ \t>]*+(?:[-*+] +)?"
_INLINE_FIELD = re.compile(rf"{_BULLET}[*_]*+(\w[\w /-]{{0,60}})[*_]*::(?!\w+(?:::|\())(.*)")
_ATTENDEES_LINE = re.compile(rf"{_BULLET}[*_]*+attendees[*_]*:[*_]*(.+)", re.IGNORECASE)
_ATTENDEES_HEADING = re.compile(r"#{2,6} +attendees:?\s*", re.IGNORECASE)
_TYPED_LINE = re.compile(r" *[-*+] +([a-z][a-z_]*) +(?:@effective[\[(]([\d -]*),([\d -]*)[\])] +)?(\[.*)")
_CHANGE = re.compile(r"(Started|Ended) +([a-z][a-z_]*) +(\[.*)")
_MAY_BE_TYPED = re.compile(r"[-*+] +[a-z_]+\s+[\[@]")
_OPENS_BLOCK = re.compile(r"\s*+(?:$|[-*+] |[#|>]|\*\*\d|[*_]*+\w[\w /-]{0,60}[*_]*:)")
_NAMES_ONLY = re.compile(r"(?:[ ,;&.]|and\b|[^\W\d_a-z][\w'’-]*+)++")
_LOOK_BACK = 200


class Value(NamedTuple):
    """One value of one key."""

    key: str
    text: str
    """As written. Empty for an object that does not say which of its fields is the name."""
    first: int
    last: int
    kind: Kind = "name"
    """A name may point at a page and a literal never does. The rest are lines whose key is an edge type."""
    fields: dict[str, str] | None = None

    def names(self) -> list[str]:
        """The texts that may name the other end, likeliest first."""
        if self.text or not self.fields:
            return [self.text]
        texts = [
            (key != "title", not sole_link(text), text)
            for key, text in self.fields.items()
            if sole_link(text) or not (key in _QUALIFIERS or _LITERAL.fullmatch(text))
        ]
        return [entry[2] for entry in sorted(texts, key=lambda entry: entry[:2])]


def may_be_a_list(text: str) -> bool:
    return "," in text or " and " in text or " & " in text


def list_items(text: str) -> list[str]:
    """The items of a list written on one line."""
    items = (item[0].strip().removeprefix("and ").strip() for item in _LIST_ITEM.finditer(text))
    return [item for item in items if item]


def joined_names(item: str) -> list[str]:
    """The two names of "Una and Emil", which may also be one name."""
    return _AND.split(item)


def strings(node: Node) -> list[str]:
    """Every string under a node."""
    content = node.content
    if isinstance(content, str):
        return [content] if content else []
    children = content if isinstance(content, list) else content.values()
    return [text for child in children for text in strings(child)]


def values_of(key: str, node: Node, page_type: str, listed: bool = False) -> list[Value]:
    content = node.content
    if isinstance(content, str):
        return scalar_values(key, content, node.first, node.last, listed)
    if isinstance(content, list):
        return [value for item in content for value in values_of(key, item, page_type, listed=True)]
    children = {snake_case(name): child for name, child in content.items()}
    fields = {name: text for name, child in children.items() if (text := ", ".join(strings(child)))}
    name = next((fields.pop(name) for name in OBJECT_KEYS["name"] if name in fields), "")
    whole = Value(key, name, node.first, node.last, "name", fields)
    built_in = built_in_rule(page_type, key) is not None
    if name and (listed or built_in):
        return [whole]
    parts = [
        value
        for field, child in children.items()
        if field in fields
        for value in values_of(f"{key}_{field}", child, page_type)
    ]
    links = sum(len(LINK.findall(text)) for text in fields.values())
    is_object = name or listed or built_in or links == 1 or fields.keys() & (_QUALIFIERS | {"title"})
    if not (is_object and whole.names()):
        return parts
    return [whole] if built_in else [whole, *(part._replace(kind="literal") for part in parts)]


def scalar_values(key: str, text: str, first: int, last: int, listed: bool) -> list[Value]:
    if not text:
        return []
    if key in _LITERAL_KEYS:
        items = list_items(text) if key in FORMAT["label_keys"] and not listed else [text]
        return [Value(key, item, first, last, "literal") for item in items]
    if "[" in text and any(map(sole_link, items := list_items(text))):
        return [Value(key, item, first, last) for item in items]
    return [Value(key, text, first, last, "literal" if _LITERAL.fullmatch(text) else "name")]


def inline_fields(body: str) -> Iterator[tuple[str, Node]]:
    """Dataview's `key:: value` lines."""
    for line, first, last in _unwrapped(body) if "::" in body else ():
        if found := _INLINE_FIELD.fullmatch(line):
            yield found[1], Node(found[2].strip(), first, last)


def structured_lines(body: str) -> Iterator[Value]:
    """Attendee lists, typed lines, and timeline entries that start or end a relation."""
    if not (
        "attendees" in body.lower() or "Started" in body or "Ended" in body or _MAY_BE_TYPED.search(body)
    ):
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
