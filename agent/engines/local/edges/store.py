"""The edges, indexed by their ends and by the words of their names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache

from secondsource.agent.engines.local.edges.relations import Relation, read_type
from secondsource.agent.engines.local.edges.tokens import keys, spaced
from secondsource.schemas.edge import Edge
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.known_names import name_lists, name_words
from secondsource.tools.values.comparing import EDGE, compare
from secondsource.tools.values.dates import Period, parse_date
from secondsource.tools.values.quantities import Quantity, parse_quantity

Figure = Quantity | Period
Key = tuple[str, ...]

_QUALIFIER = re.compile(r"\s*\(([^()]*)\)")
_NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?(?:[eE][-+]?\d+)?")


class Store:
    """A node is a name without underscores. Each literal is parsed when it is first compared."""

    def __init__(self, edges: Sequence[Edge], english: English, today: date) -> None:
        self.english, self.today = english, today
        self.outgoing: dict[str, list[Edge]] = defaultdict(list)
        self.incoming: dict[str, list[Edge]] = defaultdict(list)
        self.of_type: dict[str, list[Edge]] = defaultdict(list)
        self.between: dict[tuple[str, str], list[Edge]] = defaultdict(list)
        for edge in dict.fromkeys(edges):
            source, target = node(edge.source), node(edge.target)
            self.outgoing[source].append(edge)
            self.incoming[target].append(edge)
            self.of_type[edge.type].append(edge)
            self.between[source, target].append(edge)
        self.named: dict[Key, list[str]] = defaultdict(list)
        """The nodes that go by a name."""
        self.implied: dict[Key, list[str]] = defaultdict(list)
        """The nodes that a name stands for more loosely: a country by its people, a town by its region."""
        self.holders: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys([*self.outgoing, *self.incoming]):
            if name in self.outgoing or not _NUMBER.fullmatch(bare(name)):
                self._index(name)
        self.relation = cache(self._relation)
        self.figure = cache(self._figure)

    def conflicts(self, edge: Edge) -> list[Edge]:
        """Other figures for the same thing, where the store as a rule holds just one."""
        ours = self.figure(edge)
        siblings = (
            [each for each in self.outgoing[node(edge.source)] if each.type == edge.type] if ours else []
        )
        others = [each for each in siblings if self.figure(each) and agrees(self.figure(each), ours) is False]
        if not others:
            return []
        held = Counter(node(each.source) for each in self.of_type[edge.type] if each.source != edge.source)
        return others if len(held) > 1 and max(held.values()) == 1 else []

    def _index(self, name: str) -> None:
        first, *regions = bare(name).split(", ")
        for key in dict.fromkeys(filter(None, _spellings(name, first))):
            self.named[key].append(name)
        for key in dict.fromkeys([*map(keys, regions), *_same_place().get(keys(bare(name)), ())]):
            self.implied[key].append(name)
        for word in set(keys(bare(name))):
            self.holders[word].append(name)

    def _relation(self, name: str) -> Relation:
        return read_type(name, self.figure(self.of_type[name][0]) is not None, self.english)

    def _figure(self, edge: Edge) -> Figure | None:
        """A unit may follow the number, stand in brackets after it, or end the type's name."""
        value = bare(node(edge.target))
        if not any(map(str.isdigit, value)):
            return None
        if not _NUMBER.fullmatch(value):
            return parse_date(value, self.today) or parse_quantity(value)
        suffix = spaced(edge.type).rpartition(" ")[2]
        number = parse_quantity(value)
        for unit in (spaced(qualifier(edge.target)).lower(), suffix.lower(), suffix.upper()):
            measured = parse_quantity(f"{value} {unit}") if number else None
            if measured and measured.unit and not (measured.unit == "year" and re.fullmatch(r"\d{4}", value)):
                return replace(measured, start=0, end=0)
        return number


def node(name: str) -> str:
    return name.replace("_", " ").strip(' "')


def bare(name: str) -> str:
    return _QUALIFIER.sub("", name).strip() or name


def qualifier(name: str) -> str:
    return " ".join(_QUALIFIER.findall(name))


def _spellings(name: str, first: str) -> Iterator[Key]:
    yield keys(name)
    if first != name:
        yield keys(bare(name))
    short = keys(first)
    yield short
    if short and short[-1] in name_words("legal_forms"):
        yield short[:-1]


@cache
def _same_place() -> dict[Key, list[Key]]:
    groups = name_lists("places")
    spelled = [[keys(name) for name in re.split("[,|]", group) if name.strip()] for group in groups]
    return {key: group for group in spelled for key in group}


def agrees(held: Figure | None, claimed: Figure | None) -> bool | None:
    """None where either is no figure, or the two cannot be compared."""
    return compare(held, claimed, EDGE) if held and claimed else None
