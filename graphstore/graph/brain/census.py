"""Counts over the whole brain, kept as a sum over pages so that an edit changes only its own share."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator

from secondsource.graphstore.graph.brain.conventions import built_in_rule
from secondsource.graphstore.graph.brain.edges import attribute_text, references, role_of, rule_for
from secondsource.graphstore.graph.brain.index import Index
from secondsource.graphstore.graph.brain.records import AttributeInfo, Signature, Vocabulary
from secondsource.graphstore.graph.brain.resolving import Resolver
from secondsource.graphstore.graph.brain.snapshot import Tally

MAX_VALUES = 200
MAX_EXAMPLES = 5

# These entries end in free text. A snapshot keeps the commonest, with room for some to be deleted.
_SAMPLED = {"title": 100, "value": 3 * MAX_VALUES, "role": 3 * MAX_VALUES}
_UNKNOWN, _AMBIGUOUS = "", "\n"
"""Stand-ins for the type of an end that is no one page."""


def share_of(number: int, index: Index, names: Resolver) -> list[tuple[str, ...]]:
    """The entries that one page adds to the tally."""
    record = index.record(number)
    if not record.title:
        return []
    page_type = record.type
    entries: list[tuple[str, ...]] = [("type", page_type), ("title", page_type, record.title)]
    keys = set()
    for value in record.values:
        if text := attribute_text(value):
            keys.add(("key", page_type, value.key, value.kind))
            entries.append(("value", page_type, value.key, value.kind, text))
    entries += keys
    for reference in references(record, number, names):
        value, pages = reference.value, reference.pages
        if reference.certain:
            other = index.record(pages[0]).type
        else:
            other = _AMBIGUOUS if pages and not reference.own_name else _UNKNOWN
        entries.append(("edge", page_type, value.key, value.kind, other))
        if value.fields and (role := role_of(reference)):
            entries.append(("role", page_type, value.key, value.kind, other, role))
    folder = record.path.rpartition("/")[0]
    entries += (("link", record.path, link) for link in record.links if len(names.by_link(link, folder)) > 1)
    if index.slug_counts[record.slug] > 1:
        entries.append(("collision", record.path))
    return entries


def trimmed(tally: Tally) -> Tally:
    """The tally without the long tails of free text."""
    kept: Tally = Counter({entry: n for entry, n in tally.items() if n > 0 and entry[0] not in _SAMPLED})
    for group, counts in _samples(tally).items():
        kept.update({(*group, text): counts[text] for text in _commonest(counts, _SAMPLED[group[0]])})
    return kept


def _samples(tally: Tally) -> defaultdict[tuple[str, ...], dict[str, int]]:
    samples: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for entry, count in tally.items():
        if count > 0 and entry[0] in _SAMPLED:
            samples[entry[:-1]][entry[-1]] = count
    return samples


def _commonest(counts: dict[str, int], limit: int) -> tuple[str, ...]:
    return tuple(heapq.nsmallest(limit, counts, key=lambda text: (-counts[text], text)))


class Census:
    """What a tally says."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._named: Counter[tuple[str, str]] = Counter()
        self._unnamed: Counter[tuple[str, str]] = Counter()
        for (page_type, key, kind, other), count in self.entries("edge"):
            if kind == "name":
                (self._unnamed if other == _UNKNOWN else self._named)[page_type, key] += count

    def entries(self, about: str) -> list[tuple[tuple[str, ...], int]]:
        return sorted(
            (entry[1:], count) for entry, count in self._tally.items() if entry[0] == about and count > 0
        )

    def makes_edges(self, page_type: str, key: str) -> bool:
        return self._named[page_type, key] > 0 or built_in_rule(page_type, key) is not None

    def is_attribute(self, page_type: str, key: str, kind: str) -> bool:
        """One town that happens to have a page does not stop `location` from being an attribute."""
        named, unnamed = self._named[page_type, key], self._unnamed[page_type, key]
        return kind == "literal" or not self.makes_edges(page_type, key) or unnamed > named

    def vocabulary(self) -> Vocabulary:
        samples = _samples(self._tally)
        types = {page_type: count for (page_type,), count in self.entries("type")}
        examples = {page_type: _commonest(samples["title", page_type], MAX_EXAMPLES) for page_type in types}
        return Vocabulary(
            types, tuple(self._relations(samples)), tuple(self._attributes(samples, types)), examples
        )

    def _relations(self, samples: dict[tuple[str, ...], dict[str, int]]) -> Iterator[Signature]:
        counts: Counter[tuple[str, str, str, str]] = Counter()
        roles: defaultdict[tuple[str, str, str, str], Counter[str]] = defaultdict(Counter)
        for (page_type, key, kind, other), count in self.entries("edge"):
            if kind != "name" or self.makes_edges(page_type, key):
                rule = rule_for(page_type, key, typed=kind != "name")
                other_type = _UNKNOWN if other == _AMBIGUOUS else other
                ends = (other_type, page_type) if rule.inward else (page_type, other_type)
                counts[rule.type, key, *ends] += count
                roles[rule.type, key, *ends].update(samples["role", page_type, key, kind, other])
        for signature, count in sorted(counts.items()):
            yield Signature(*signature, count, _commonest(roles[signature], MAX_VALUES))

    def _attributes(
        self, samples: dict[tuple[str, ...], dict[str, int]], types: dict[str, int]
    ) -> Iterator[AttributeInfo]:
        counts: Counter[tuple[str, str]] = Counter()
        values: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (page_type, key, kind), count in self.entries("key"):
            if self.is_attribute(page_type, key, kind):
                counts[page_type, key] += count
                values[page_type, key].update(samples["value", page_type, key, kind])
        for (page_type, key), count in counts.items():
            commonest = _commonest(values[page_type, key], MAX_VALUES)
            yield AttributeInfo(page_type, key, min(count, types[page_type]), commonest)
