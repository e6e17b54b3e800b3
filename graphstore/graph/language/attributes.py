"""A brain's attributes, and which of them some words can mean."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from secondsource.graphstore.graph.brain.records import AttributeInfo, Vocabulary
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.words import fold
from secondsource.tools.values.dates import parse_date
from secondsource.tools.values.quantities import parse_quantity

ValueKind = Literal["number", "date", "text"]

_SAMPLED_VALUES = 20


@dataclass(frozen=True)
class Attribute:
    page_type: str
    key: str
    kind: ValueKind
    own: frozenset[str]
    """The roots of the key's words."""
    groups: frozenset[str]
    synonyms: frozenset[str]
    values: frozenset[str]
    """Folded, and only the first few hundred."""


class Attributes:
    def __init__(self, vocabulary: Vocabulary, english: English) -> None:
        self._english = english
        self._groups = {
            name: (frozenset(map(english.root, group["keys"])), frozenset(map(english.root, group["words"])))
            for name, group in nouns("attributes").items()
        }
        self.all = [self._describe(info) for info in vocabulary.attributes]

    def of(self, types: Collection[str], kind: ValueKind | None = None) -> list[Attribute]:
        return [item for item in self.all if item.page_type in types and kind in (None, item.kind)]

    def named(self, types: Collection[str], kind: ValueKind | None, cues: Collection[str]) -> list[Attribute]:
        """The attributes that account for all the cues (word roots) most directly."""
        fitting = [item for item in self.of(types, kind) if cues and set(cues) <= item.own | item.synonyms]
        return _best(fitting, cues)

    def is_only_akin(self, item: Attribute, cues: Collection[str]) -> bool:
        """Whether the cues name a like thing that may yet be another, as a launch is to a founding."""
        rivals = {root for name in item.groups - {"place", "headcount"} for root in self._groups[name][0]}
        return item.own.isdisjoint(cues) and not rivals.isdisjoint(cues)

    def in_group(self, types: Collection[str], groups: Iterable[str]) -> list[Attribute]:
        """The plainest attributes of the first group that these types have."""
        for group in groups:
            kind: ValueKind = "date" if group in ("birth", "start", "end", "date") else "number"
            found = [
                item for item in self.of(types, "text" if group == "place" else kind) if group in item.groups
            ]
            if found:
                return _best(found, ())
        return []

    def holding(self, types: Collection[str], value: str) -> list[Attribute]:
        return [item for item in self.of(types, "text") if fold(value) in item.values]

    def _describe(self, info: AttributeInfo) -> Attribute:
        own = self._english.content(info.key) or frozenset(self._english.roots(info.key))
        # "est" and "runtime_min" are cut short; "approved" is a date, whatever else it is.
        groups = {
            name
            for name, (keys, _) in self._groups.items()
            if own & keys or any(len(root) > 2 and key.startswith(root) for root in own for key in keys)
            if own & keys or not any(map(self._english.lemma, own, ["verb"] * len(own)))
        }
        kind = _kind_of(info.values[:_SAMPLED_VALUES], counts=bool(groups & {"headcount", "amount"}))
        if kind == "number":
            groups -= {"place"}
        if kind == "date":
            # `updated` and `deadline` are dates, but not the date of the thing.
            is_plain = own <= self._groups["date"][0] | self._groups["date"][1] | {
                self._english.root(info.page_type)
            }
            groups = (groups & {"start", "end", "birth"}) or ({"date"} if is_plain else set())
        synonyms = frozenset(root for name in groups for roots in self._groups[name] for root in roots)
        synonyms |= {"date", "year"} if kind == "date" else set()
        values = frozenset(
            part.strip() for value in info.values for part in [fold(value), *fold(value).split(",")]
        )
        return Attribute(info.page_type, info.key, kind, own, frozenset(groups), synonyms, values)


def _best(attributes: list[Attribute], cues: Collection[str]) -> list[Attribute]:
    def closeness(item: Attribute) -> tuple[int, int]:
        return len(item.own & set(cues)), -len(item.own - set(cues))

    best = max(map(closeness, attributes), default=None)
    return [item for item in attributes if closeness(item) == best]


def _kind_of(values: Collection[str], counts: bool) -> ValueKind:
    dates = sum(value[:1].isdigit() and parse_date(value, date.max) is not None for value in values)
    if not counts and values and dates == len(values):
        return "date"
    numbers = sum(parse_quantity(value) is not None for value in values)
    return "number" if numbers * 2 > len(values) else "date" if dates * 2 > len(values) else "text"
