"""Sources, records, pages and edges as one kind of thing: a text in numbered lines that can be cited."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal

from secondsource.graphstore.graph.brain.markup import normalised, without_comments
from secondsource.schemas.edge import Edge
from secondsource.schemas.verdict import Receipt
from secondsource.tools.documents.sources.records import Source, Unit
from secondsource.tools.files import read_text

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain
    from secondsource.graphstore.graph.brain.records import Entity

_SEVERAL_WORDS = re.compile(r"\S +\S")
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    receipt: Receipt
    heading: str = ""
    label: str = ""
    """By which a citation marker would name it."""
    tag: str = ""
    """A research brief's."""
    is_data: bool = False
    """A field or an edge, as against prose."""

    @property
    def shown(self) -> str:
        marker = f"marker {self.label}" if self.label else ""
        setting = ", ".join(filter(None, (self.receipt.speaker, self.receipt.date, marker)))
        return f"{f'[{self.tag}] ' * bool(self.tag)}{f'({setting}) ' * bool(setting)}{self.text}"


@dataclass(frozen=True, eq=False)
class Text:
    id: str
    kind: Literal["source", "record", "page", "edges"]
    names: tuple[str, ...]
    """Its title first."""
    lines: Mapping[int, Line] = field(repr=False)
    date: str = ""
    url: str = ""
    lang: str = ""
    """Empty if it is not known."""

    @cached_property
    def whole(self) -> str:
        return "\n".join(line.shown for line in self.lines.values())

    def shown(self, numbers: Sequence[int]) -> str:
        rows, heading = [], ""
        for number in numbers:
            line = self.lines[number]
            opens = line.heading != heading and line.heading
            rows += [f"# {line.heading}"] if opens and line.heading != line.text else []
            rows.append(f"{number} {'# ' * bool(opens and line.heading == line.text)}{line.shown}")
            heading = line.heading
        return "\n".join(rows)


def text_of_source(id: str, source: Source) -> Text:
    lines = {number: _line(unit, source) for number, unit in enumerate(source.units, 1)}
    kind: Literal["source", "record"] = "record" if source.kind == "record" else "source"
    # A folder's path says nothing of the facts, and much about the machine.
    name = source.name if source.url == source.name else PurePath(source.name).name
    return Text(id, kind, (name,), lines, source.date, source.url, source.lang)


def _line(unit: Unit, source: Source) -> Line:
    receipt = Receipt(
        path="source",
        stance="context",
        source=source.name,
        line=unit.line,
        place=unit.place,
        speaker=unit.speaker,
        date=unit.date,
        quote=unit.quote,
    )
    is_prose = isinstance(unit.value, str) and _SEVERAL_WORDS.search(unit.value)
    tag = "" if unit.standing == "plain" else unit.standing.upper()
    if unit.key:
        return Line(
            f"{unit.place}: {unit.quote}", receipt, "", "", tag, source.kind == "record" and not is_prose
        )
    return Line(unit.text, receipt, unit.heading, unit.label, tag)


def text_of_page(id: str, brain: "Brain", page: "Entity") -> Text:
    """The file as it is now, with its frontmatter."""
    written = read_text(brain.folder / page.path)
    lines, heading = {}, ""
    shown = without_comments(normalised(written)).split("\n")
    for number, (text, quote) in enumerate(zip(shown, _LINE_END.split(written), strict=False), 1):
        if re.search(r"\w", text):
            heading = text.strip("# ") if text.startswith("#") else heading
            receipt = Receipt(path="pages", stance="context", source=page.path, line=number, quote=quote)
            lines[number] = Line(heading if text.startswith("#") else text.rstrip(), receipt, heading)
    names = (page.title, *page.aliases, PurePath(page.path).stem)
    return Text(id, "page", names, lines, page.date)


def text_of_edges(edges: Sequence[Edge]) -> Text:
    lines = {
        number: Line(str(edge), _edge_receipt(edge), is_data=True)
        for number, edge in enumerate(dict.fromkeys(edges), 1)
    }
    return Text("edges", "edges", ("source —type→ target",), lines)


def _edge_receipt(edge: Edge) -> Receipt:
    return Receipt(path="edges", stance="context", query=f"{edge.source} —{edge.type}→ ?", result=str(edge))
