"""Keeps the index and the tally in step with the folder, and the cache in step with them."""

import gc
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from secondsource.graphstore.graph.brain import snapshot
from secondsource.graphstore.graph.brain.census import share_of, trimmed
from secondsource.graphstore.graph.brain.folder import UNSETTLED, Folder
from secondsource.graphstore.graph.brain.index import LINK, SLUG, Index, names_of, terms_of, value_term
from secondsource.graphstore.graph.brain.parsing import Parsed, Record, parse, refused
from secondsource.graphstore.graph.brain.resolving import Resolver

# A new snapshot is written once more than this share of the files differ from the stored one.
_STALE_SHARE = 0.01
# Below both of these, parsing every file takes less time than starting DuckDB.
_FEWEST_FILES_STORED = 200
_FEWEST_BYTES_STORED = 1_000_000
_MANY_OBJECTS = 10_000


class _Edit(NamedTuple):
    record: Record
    terms: str
    """Joined by NUL, which takes a tenth of the memory of a set."""
    stamp: int
    digest: int


class Importer:
    """Parses the files that have changed, and keeps the result."""

    def __init__(self, root: Path) -> None:
        self.folder = Folder(root)
        self._file = snapshot.location(root)
        with _collector_paused():
            self._adopt(snapshot.load(self._file))
        self._interrupted = False
        self._bytes_parsed = 0

    def refresh(self) -> None:
        with _collector_paused():
            if self._interrupted:
                self.folder.close()
                self._adopt(snapshot.load(self._file))
            self._interrupted = True
            stamps, complete = self.folder.changes()
            numbers = self.index.numbers
            if complete:
                gone = [number for path, number in numbers.items() if stamps.get(path) is None]
            else:
                gone = [numbers[path] for path, stamp in stamps.items() if stamp is None and path in numbers]
            suspects = [
                path
                for path, stamp in stamps.items()
                if stamp is not None and (path not in numbers or self.index.stamps[numbers[path]] != stamp)
            ]
            self._apply(list(filter(None, map(self._edit, sorted(suspects)))), gone)
            if self._stale > _STALE_SHARE * len(numbers):
                self._adopt(merged := self.index.merged(trimmed(self.tally)))
                if len(numbers) >= _FEWEST_FILES_STORED or self._bytes_parsed >= _FEWEST_BYTES_STORED:
                    snapshot.save(self._file, merged)
            self._interrupted = False

    def read(self, path: str) -> tuple[bytes, int]:
        """A file's bytes and stamp. One that had text and now has none may be in the middle of a save."""
        data, stamp = self.folder.read(path)
        if not data and path in self.index.numbers and not self.is_indexed(path, data):
            return self.folder.read_once_saved(path)
        return data, stamp

    def is_indexed(self, path: str, data: bytes) -> bool:
        """Whether these are the bytes that the index was made from."""
        known = self.index.numbers.get(path)
        return known is not None and self.index.digests[known] == _digest(path, data)

    def _adopt(self, stored: snapshot.Snapshot) -> None:
        self.index, self.tally, self._stale = Index(stored), stored.tally, 0

    def _edit(self, path: str) -> _Edit | None:
        """None if the file holds what it held before."""
        parsed: Parsed | None = None
        try:
            data, stamp = self.read(path)
        except OSError as error:
            parsed = refused(path, f"cannot be read: {error.strerror}. Check its permissions.")
            data, stamp = b"\0unreadable", UNSETTLED
        if self.is_indexed(path, data):
            known = self.index.numbers[path]
            self._stale += self.index.stamps[known] != stamp
            self.index.stamps[known] = stamp
            return None
        parsed = parsed or parse(path, data)
        self._bytes_parsed += len(data)
        return _Edit(parsed.record, "\0".join(terms_of(parsed)), stamp, _digest(path, data))

    def _apply(self, edits: list[_Edit], gone: list[int]) -> None:
        index = self.index
        replaced = [index.numbers[edit.record.path] for edit in edits if edit.record.path in index.numbers]
        retired = {*gone, *replaced}
        bystanders: set[int] = set()
        if len(retired) < len(index.numbers):
            bystanders = (
                self._pointing_at(map(index.record, retired), (edit.record for edit in edits)) - retired
            )
        self.tally.subtract(self._shares(retired | bystanders))
        for number in retired:
            index.retire(number)
        added = [
            index.add(record, terms.split("\0"), stamp, digest) for record, terms, stamp, digest in edits
        ]
        self.tally.update(self._shares([*added, *bystanders]))
        self._stale += len(edits) + len(gone)

    def _pointing_at(self, before: Iterable[Record], after: Iterable[Record]) -> set[int]:
        """The pages whose names and links may mean something else once these records are replaced."""
        old, new = (
            {(r.path, r.slug, r.type, *sorted(names_of(r))) for r in side} for side in (before, after)
        )
        terms: set[str] = set()
        for _, slug, _, *names in old ^ new:
            terms.update([SLUG + slug], map(value_term, names), (LINK + name for name in names))
        return {number for term in terms for number in self.index.having(term)}

    def _shares(self, numbers: Iterable[int]) -> Iterator[tuple[str, ...]]:
        names = Resolver(self.index)
        for number in numbers:
            yield from share_of(number, self.index, names)


def _digest(path: str, data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(path.encode() + b"\0" + data, digest_size=8).digest(), signed=True)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """An import makes millions of objects and no cycles, so looking for cycles only slows it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # Freezing and thawing makes the new objects old, or they would all be searched at once.
        # What the host program has frozen must stay so.
        if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
