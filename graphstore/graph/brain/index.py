"""The records of a brain by number, and the numbers by term: a snapshot with the later edits laid over it."""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain

from secondsource.graphstore.graph.brain.parsing import Record
from secondsource.graphstore.graph.brain.snapshot import Snapshot, Tally


class Index:
    """An edited file gets a new number, and its old number is retired."""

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
