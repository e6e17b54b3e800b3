"""YAML frontmatter as a tree of strings, as written, that remember their lines."""

import json
import re
from dataclasses import dataclass
from typing import Any

import yaml
from yaml import AliasEvent, MappingStartEvent, ScalarEvent, SequenceStartEvent

from secondsource.graphstore.graph.brain.conventions import ALIASED_TEXT, FRONTMATTER_DEPTH, excess

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_WIKILINK = re.compile(r"\[\[[^\[\]]+\]\]")
# YAML counts these as line ends, which would put its line numbers out of step with the file's.
_ODD_BREAKS = re.compile("[\x85\u2028\u2029]")
# A whole value between typographic quotes, on a line that has no straight ones.
_CURLY_QUOTED = re.compile(r"(?:(?<=[:,-] )|(?<=[\[{,]))(?:“[^“”]*”|‘[^‘]*’)(?= *(?:[,\]}]|$))")
# What people write and YAML refuses: an unquoted ": " or "@", and links with more text after them.
_NEEDS_QUOTES = re.compile(
    r"^(\w[^:\n]*: +| *- +(?=[\[@]))"
    r"([^\s\"'\[{|>&*!#][^\n]*:(?: [^\n]*)?|@[^\n]*|(?:\[\[[^\[\]\n]+\]\]|\[[^\[\]\n]+\]\([^\n]*?\))[^\n]*)$",
    re.MULTILINE,
)


class BrokenFrontmatter(Exception):
    """The message is the cause and the cure."""


@dataclass(slots=True)
class Node:
    content: "str | list[Node] | dict[str, Node]"
    first: int
    last: int
    """Its first and last line in the file, from 1."""


def load(source: str, first_line: int) -> dict[str, Node]:
    if not source.isascii():
        source = "\n".join(map(_with_straight_quotes, _ODD_BREAKS.sub(" ", source).split("\n")))
    try:
        return _Reader(source, first_line).mapping()
    except yaml.YAMLError:
        source = _NEEDS_QUOTES.sub(lambda line: line[1] + json.dumps(line[2], ensure_ascii=False), source)
    try:
        return _Reader(source, first_line).mapping()
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        where = f" near line {mark.line + first_line}" if mark else ""
        cause = getattr(error, "problem", None) or "a character that YAML does not allow"
        raise BrokenFrontmatter(f"has broken YAML{where} ({cause}). Mend its frontmatter.") from error


def _with_straight_quotes(line: str) -> str:
    if '"' in line:
        return line
    return _CURLY_QUOTED.sub(lambda found: json.dumps(found[0][1:-1], ensure_ascii=False), line)


class _Reader:
    """Builds the tree from parser events: libyaml's own builder crashes the process on deep nesting."""

    def __init__(self, source: str, first_line: int) -> None:
        self._next: Any = _LOADER(source).get_event
        self._lines = source.split("\n")
        self._offset = first_line
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    def mapping(self) -> dict[str, Node]:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return {}
        root = self._node(self._next(), 0)
        self._next()
        if root and isinstance(root.content, dict) and isinstance(self._next(), yaml.StreamEndEvent):
            return root.content
        raise BrokenFrontmatter("has frontmatter that is not a set of keys. Write it as `key: value` lines.")

    def _node(self, event: Any, depth: int) -> Node | None:
        """The node that starts with this event, or None where a collection ends."""
        kind = type(event)
        first = event.start_mark.line + self._offset
        if kind is ScalarEvent:
            text = "" if not event.style and event.value in _NULLS else event.value.strip()
            end = event.end_mark
            node = Node(text, first, end.line + self._offset - (not end.column))
        elif depth > FRONTMATTER_DEPTH.most:
            raise BrokenFrontmatter(excess(FRONTMATTER_DEPTH, "has frontmatter that"))
        elif kind is SequenceStartEvent:
            node = self._sequence(event, first, depth + 1)
        elif kind is MappingStartEvent:
            node = self._mapping(first, depth + 1)
        elif kind is AliasEvent:
            if event.anchor not in self._anchors:
                raise BrokenFrontmatter(f"has an unknown YAML alias on line {first}. Quote the value.")
            return self._copy(self._anchors[event.anchor], first, depth)
        else:
            return None
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _sequence(self, start: Any, first: int, depth: int) -> Node:
        items = []
        while item := self._node(event := self._next(), depth):
            items.append(item)
        if len(items) == 1 and start.flow_style and event.end_mark.line == start.start_mark.line:
            written = self._lines[event.end_mark.line][start.start_mark.column : event.end_mark.column]
            if _WIKILINK.fullmatch(written):
                return Node(written, first, first)
        return Node(items, first, items[-1].last if items else first)

    def _mapping(self, first: int, depth: int) -> Node:
        fields: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        last = first
        while (key := self._node(self._next(), depth)) and (value := self._node(self._next(), depth)):
            name, last = key.content, max(key.last, value.last)
            if name == "<<":
                for base in value.content if isinstance(value.content, list) else [value]:
                    for field, node in base.content.items() if isinstance(base.content, dict) else ():
                        inherited.setdefault(field, node)
            elif isinstance(name, str):
                value.first = key.first
                fields[name] = _joined(fields[name], value) if name in fields else value
        return Node(inherited | fields if inherited else fields, first, last)

    def _copy(self, node: Node, line: int, depth: int) -> Node:
        content = node.content
        self._aliased += 10 + len(content)
        if self._aliased > ALIASED_TEXT.most:
            raise BrokenFrontmatter(excess(ALIASED_TEXT, "has YAML aliases whose text"))
        if depth > FRONTMATTER_DEPTH.most:
            raise BrokenFrontmatter(excess(FRONTMATTER_DEPTH, "has frontmatter that"))
        if isinstance(content, list):
            content = [self._copy(item, line, depth + 1) for item in content]
        elif isinstance(content, dict):
            content = {key: self._copy(item, line, depth + 1) for key, item in content.items()}
        return Node(content, line, line)


def _joined(earlier: Node, later: Node) -> Node:
    """YAML keeps only the last of a repeated key; a count needs them all."""
    items = earlier.content if isinstance(earlier.content, list) else [earlier]
    items.append(later)
    return Node(items, earlier.first, later.last)
