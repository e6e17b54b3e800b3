"""The index of a brain: its records by number, and the numbers by the terms under which each is filed."""

import re
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain

from secondsource.graphstore.graph.brain.conventions import slugify
from secondsource.graphstore.graph.brain.markup import prose_and_targets, with_labels
from secondsource.graphstore.graph.brain.parsing import Parsed, Record
from secondsource.graphstore.graph.brain.snapshot import Snapshot, Tally
from secondsource.graphstore.graph.brain.values import joined_names, list_items, may_be_a_list
from secondsource.tools.text.names import name_key, search_words

# A term's first two characters say what it is about.
SLUG = "s:"
TYPE = "t:"
NAME = "n:"
TITLE_END = "e:"
"""The first or last word of a longer title."""
VALUE = "v:"
LINK = "l:"
WORD = "w:"
FAULTY = "f:"

_LONGEST_VALUE = 120
_PLAIN_NAME = re.compile(r"[\w '-]+")


class Index:
    """A snapshot with the later edits laid over it. An edited file gets a new number."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._base = snapshot
        self.paths, self.slugs = snapshot.paths, snapshot.slugs
        """By number. The slug is the one that the path gives, and empty if the file is no page."""
        self.stamps, self.digests = snapshot.stamps, snapshot.digests
        self.numbers = {path: number for number, path in enumerate(self.paths)}
        self.slug_counts = Counter(self.slugs)
        self.fingerprint = sum(self.digests)
        self._records: dict[int, Record] = {}
        self._added: defaultdict[str, list[int]] = defaultdict(list)
        self._retired: set[int] = set()

    def record(self, number: int) -> Record:
        if number not in self._records:
            self._records[number] = Record.from_json(self._base.records[number])
        return self._records[number]

    def add(self, record: Record, terms: Iterable[str], stamp: int, digest: int) -> int:
        number = self.numbers[record.path] = len(self.paths)
        slug = record.slug if record.title else ""
        self.paths.append(record.path)
        self.slugs.append(slug)
        self.stamps.append(stamp)
        self.digests.append(digest)
        self.slug_counts[slug] += 1
        self.fingerprint += digest
        self._records[number] = record
        added = self._added
        for term in terms:
            added[term].append(number)
        return number

    def retire(self, number: int) -> None:
        if self.numbers[self.paths[number]] == number:
            del self.numbers[self.paths[number]]
        self.slug_counts[self.slugs[number]] -= 1
        self.fingerprint -= self.digests[number]
        self._retired.add(number)
        self._records.pop(number, None)

    def having(self, term: str) -> list[int]:
        """The files that have a term."""
        return [number for number in chain(*self._postings(term)) if number not in self._retired]

    def having_all(self, terms: Iterable[str]) -> Iterator[int]:
        """The files that have every term, at a cost that follows the rarest."""
        for layer in zip(*map(self._postings, set(terms)), strict=True):
            rarest, *others = sorted(layer, key=len)
            for number in rarest:
                if all(_holds(other, number) for other in others) and number not in self._retired:
                    yield number

    def terms_around(self, term: str, prefix: str, reach: int) -> list[str]:
        """The terms with this prefix that sort nearest to a term, and those added since the snapshot."""
        terms = self._base.terms
        low, high = bisect_left(terms, prefix), bisect_left(terms, prefix + "\U0010ffff")
        middle = bisect_left(terms, term)
        nearest = terms[max(low, middle - reach) : min(high, middle + reach)]
        return [*nearest, *(added for added in self._added if added.startswith(prefix))]

    def merged(self, tally: Tally) -> Snapshot:
        """Everything as one snapshot, with the live files numbered afresh."""
        live = sorted(self.numbers.values())
        renumbered = {number: place for place, number in enumerate(live)}
        stored = self._base.records
        having: Mapping[str, list[int]] = self._added
        if self._retired or stored:
            terms = {*self._base.terms, *self._added}
            having = {term: [renumbered[n] for n in found] for term in terms if (found := self.having(term))}
        ordered = tuple(sorted(having))
        lists = list(map(having.__getitem__, ordered))
        return Snapshot(
            [self.paths[number] for number in live],
            [self.slugs[number] for number in live],
            [self.stamps[number] for number in live],
            [self.digests[number] for number in live],
            [stored[number] if number < len(stored) else self._records[number].to_json() for number in live],
            ordered,
            array("q", accumulate(map(len, lists), initial=0)),
            array("i", list(chain.from_iterable(lists))),
            tally,
        )

    def _postings(self, term: str) -> tuple[Sequence[int], Sequence[int]]:
        base = self._base
        place = bisect_left(base.terms, term)
        found = place < len(base.terms) and base.terms[place] == term
        stored = base.postings[base.ends[place] : base.ends[place + 1]] if found else ()
        return stored, self._added.get(term, ())


def _holds(ordered: Sequence[int], number: int) -> bool:
    place = bisect_left(ordered, number)
    return place < len(ordered) and ordered[place] == number


def names_of(record: Record) -> set[str]:
    """The keys of everything that a page may be called."""
    if not record.title:
        return set()
    file_name = record.path.rpartition("/")[2].rpartition(".")[0]
    names = (record.title, file_name, record.slug.rpartition("/")[2], *record.aliases)
    return set(map(name_key, names)) - {""}


def value_term(key: str) -> str:
    return VALUE + key[:_LONGEST_VALUE]


def target_keys(target: str) -> tuple[str, ...]:
    """One of these is among the names of any page that a name or a path can mean."""
    if "/" not in target and not target.endswith(".md"):
        return (name_key(target),)
    path = target.removesuffix(".md")
    return name_key(target), name_key(path), name_key(slugify(path.rpartition("/")[2]))


def narrowed(record: Record, keys: set[str]) -> Record:
    """The record without the values that are plainly some other name than these."""
    values = [
        value
        for value in record.values
        if not _PLAIN_NAME.fullmatch(value.text) or name_key(value.text) in keys or may_be_a_list(value.text)
    ]
    return record._replace(values=values)


def searchable_text(parsed: Parsed) -> list[str]:
    """The parts of a page in which a phrase is looked for."""
    record = parsed.record
    parts = [parsed.prose, record.title, *record.aliases]
    for value in record.values:
        parts.append(with_labels(value.text))
        if value.fields:
            parts += map(with_labels, value.fields.values())
    return parts


def terms_of(parsed: Parsed) -> set[str]:
    record = parsed.record
    terms = {FAULTY} if record.faults else set()
    if not record.title:
        return terms
    terms.update(_word_terms(" ".join([parsed.prose, record.title, *record.aliases])))
    terms.update([SLUG + record.slug, TYPE + record.type], [NAME + name for name in names_of(record)])
    if len(title := name_key(record.title).split()) > 1:
        terms.update([TITLE_END + title[0], TITLE_END + title[-1]])
    terms.update([LINK + key for target in record.links for key in target_keys(target)])
    for value in record.values:
        terms.update(_value_terms(value.text))
        if value.fields:
            terms.update(*map(_value_terms, value.fields.values()))
    return terms


def _word_terms(text: str) -> list[str]:
    return [WORD + word for word in search_words(text)]


@lru_cache(maxsize=250_000)
def _value_terms(text: str) -> tuple[str, ...]:
    targets = [with_labels(text)]
    terms = _word_terms(targets[0])
    if "[" in text:
        targets += prose_and_targets(text)[1]
    elif may_be_a_list(text):
        targets += (name for item in list_items(text) for name in (item, *joined_names(item)))
    for target in targets:
        terms += map(value_term, target_keys(target))
    return tuple(terms)
