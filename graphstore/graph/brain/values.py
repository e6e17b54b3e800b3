"""What a page declares, before any name is looked up."""

import re
from typing import Literal, NamedTuple

from secondsource.graphstore.graph.brain.conventions import FORMAT, built_in_rule, snake_case
from secondsource.graphstore.graph.brain.frontmatter import Node
from secondsource.graphstore.graph.brain.markup import sole_link
from secondsource.tools.documents.markup import LINK

OBJECT_KEYS: dict[str, list[str]] = FORMAT["object_keys"]
_QUALIFIERS = frozenset(key for group in ("role", "since", "until", "date") for key in OBJECT_KEYS[group])
_LITERAL_KEYS = frozenset(FORMAT["label_keys"] + FORMAT["date_keys"])
# A daily note may be called 2025-04-02, but a date does not name it.
_LITERAL = re.compile(r"[-+$€£]?\d[\d.,:/ TZ+%-]*|(?i:true|false|yes|no|none|n/a|-)")
_LIST_ITEM = re.compile(rf"(?:{LINK.pattern}|\([^()]*\)|(?! and \[)[^,;])+")
_AND = re.compile(" (?:and|&) ")

Kind = Literal["name", "literal", "typed", "started", "ended"]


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
