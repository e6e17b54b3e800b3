"""A suite on disk, read a case at a time, whole or as a fixed sample."""

import hashlib
import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from secondsource.evals.suites.case import Case, parsed
from secondsource.evals.suites.lines import lines_of_file
from secondsource.evals.suites.marked import is_marked_up, versions
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.detection import LAID_OUT
from secondsource.tools.files import read_text

_CASES = "cases.jsonl"
BUNDLED = Path(__file__).parents[1] / "bundled" / _CASES
_DOCUMENT_SUFFIXES = (".md", ".markdown", ".txt", ".html", ".htm", *LAID_OUT)


@dataclass(frozen=True)
class Survey:
    size: int
    sha256: str
    """Of the cases that are taken, wherever the suite lies."""
    paths: frozenset[Path]
    """Their evidence on disk."""


class Suite:
    """Labelled cases. They are read again each time, and never held together.

    Args:
        path: Labelled JSON Lines, a folder that holds cases.jsonl, or marked-up reports: one or a folder.
        limit: About how many cases to take, or 0 for all. The sample depends on the cases' ids alone.
    """

    def __init__(self, path: Path, limit: int = 0, name: str = "") -> None:
        if not path.exists():
            raise InputError(f"There is no suite at {path}. Check the path, or make one with `eval seed`.")
        self._path = path / _CASES if (path / _CASES).is_file() else path
        self._limit = limit
        self.folder = (self._path if self._path.is_dir() else self._path.parent).absolute()
        is_unnamed = self._path.is_dir() or self._path.name == _CASES
        self.name = name or (self.folder.resolve().name if is_unnamed else self._path.stem)

    def __iter__(self) -> Iterator[Case]:
        """In the suite's own order."""
        if self._path.is_dir() or self._path.suffix.lower() == ".md":
            return self._from_reports()
        if not self._limit:
            return self._from_lines()
        return (case for number, case in enumerate(self._from_lines()) if number in self._sample)

    @cached_property
    def survey(self) -> Survey:
        """Reads every case, so that a bad one is found before any is checked."""
        size, digest, paths = 0, hashlib.sha256(), set[str]()
        for case in self:
            size += 1
            digest.update(case.identity().encode())
            paths.update(case.paths())
        if not size:
            cure = (
                "Raise --limit" if self._limit == 1 else "Give JSON Lines, or a folder of marked-up reports"
            )
            raise InputError(f"{self._path} yields no case. {cure}.")
        return Survey(size, digest.hexdigest(), frozenset(self.folder / path for path in paths))

    def _from_reports(self) -> Iterator[Case]:
        """Every report's clean version, and an equal share of the faults."""
        reports = sorted(self._path.glob("*.md")) if self._path.is_dir() else [self._path]
        for report in reports:
            clean, *faulty = (case.id for case in versions(report))
            share = max(self._limit // len(reports) - 1, 1) if self._limit else len(faulty)
            taken = {clean, *heapq.nsmallest(share, faulty, key=_lot)}
            yield from (case for case in versions(report) if case.id in taken)

    def _from_lines(self) -> Iterator[Case]:
        for line in lines_of_file(self._path):
            yield parsed(Case, line.text(), line.origin, "Correct it there.")

    @cached_property
    def _sample(self) -> set[int]:
        """The places of the cases that are taken."""

        def first(number: int, rank: Callable[[Case], Any], side: bool | None = None) -> set[int]:
            cases = enumerate(self._from_lines())
            ranked = ((rank(case), place) for place, case in cases if side in (None, case.is_good))
            return {place for _, place in heapq.nsmallest(number, ranked)}

        if any(case.variant for case in islice(self._from_lines(), 1)):
            # Whole groups, clean case first, so that no fault loses its twin.
            return first(self._limit, lambda case: (_lot(case.group), not case.is_clean, _lot(case.id)))
        good, bad = (first(self._limit // 2, lambda case: _lot(case.id), side) for side in (True, False))
        return good | bad


def plain_documents(path: Path) -> list[Path]:
    """The documents that a path names: itself, or those directly in it. There are none if it is a suite."""
    if (path / _CASES).is_file():
        return []
    files = sorted(path.glob("[!.~]*")) if path.is_dir() else [path]
    documents = [file for file in files if file.suffix.lower() in _DOCUMENT_SUFFIXES and file.is_file()]
    return [] if any(map(_holds_cases, documents)) else documents


def _holds_cases(file: Path) -> bool:
    if file.suffix.lower() == ".txt":
        return any(line.text().startswith("{") for line in islice(lines_of_file(file), 1))
    return file.suffix.lower() == ".md" and is_marked_up(read_text(file))


def _lot(name: str) -> bytes:
    """A place in a random order that is the same on every machine."""
    return hashlib.sha256(name.encode()).digest()
