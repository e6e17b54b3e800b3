"""Which files a brain has, and which may have changed since the last look."""

import os
import re
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from secondsource.graphstore.brain.conventions import FORMAT, type_of_folder
from secondsource.graphstore.brain.parsing import MAX_BYTES
from secondsource.graphstore.brain.records import Problem
from secondsource.graphstore.brain.watcher import Watcher
from secondsource.schemas.errors import InputError

UNSETTLED = 0
"""The stamp of a file that must be read again, since an edit might leave its times as they are."""

_PAGE_SUFFIXES = (".md", ".mdx")
_UNDECODED = re.compile("[\ud800-\udfff]")
_SECOND = 1_000_000_000


class Changes(NamedTuple):
    stamps: dict[str, int | None]
    """The stamp of each file looked at; None if it is gone."""
    complete: bool
    """Whether every file that is not listed is gone."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.problems: list[Problem] = []
        """What could not be listed or followed."""
        self._watcher: Watcher | None = None
        self._identity = (0, 0)
        # An edit through another hard link sends no event here.
        self._hard_linked: set[str] = set()

    def changes(self) -> Changes:
        try:
            status = self.root.stat()
        except OSError as error:
            raise InputError(
                f"Cannot open the brain {self.root}: {error.strerror}. Check the path."
            ) from error
        if not stat.S_ISDIR(status.st_mode):
            raise InputError(f"The brain {self.root} is not a folder. Name the folder that holds its pages.")
        identity = (status.st_dev, status.st_ino)
        touched = self._watcher.drain() if self._watcher and identity == self._identity else None
        if touched is not None and (stamps := self._stamps(touched | self._hard_linked)) is not None:
            return Changes(stamps, complete=False)
        self.close()
        self.problems, self._hard_linked, self._identity = [], set(), identity
        self._watcher = Watcher()
        return Changes(dict(self._walk(self._watcher)), complete=True)

    def read(self, path: str) -> tuple[bytes, int]:
        """A file's bytes, cut just past the size limit, and its stamp from before they were read."""
        with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 (pathlib is slow in bulk)
            status = os.fstat(file.fileno())
            tick = _SECOND // 20 if status.st_mtime_ns % _SECOND else 2 * _SECOND
            settled = time.time_ns() - status.st_ctime_ns > tick
            data = file.read(MAX_BYTES + 1) if status.st_size > MAX_BYTES else file.readall()
        return data, _stamp(status) if settled else UNSETTLED

    def close(self) -> None:
        """Stop watching. The next look is a full scan."""
        if self._watcher:
            self._watcher.close()
        self._watcher = None

    def _stamps(self, paths: set[str]) -> dict[str, int | None] | None:
        """None if only a full scan can tell what happened."""
        stamps: dict[str, int | None] = {}
        if any(problem.path in paths for problem in self.problems):
            return None
        for path in paths:
            name = path.rpartition("/")[2]
            if name == ".git" or _UNDECODED.search(name):
                return None
            if _is_page(name):
                try:
                    status = (self.root / path).lstat()
                except OSError:
                    stamps[path] = None
                    continue
                if not stat.S_ISREG(status.st_mode):
                    return None
                stamps[path] = self._note(path, status)
        return stamps

    def _note(self, path: str, status: os.stat_result) -> int:
        if status.st_nlink > 1:
            self._hard_linked.add(path)
        return _stamp(status)

    def _walk(self, watcher: Watcher) -> Iterator[tuple[str, int | None]]:
        pending = [""]
        while pending:
            prefix = pending.pop()
            # Watching before listing leaves no moment in which an edit could go unseen.
            watcher.add(self.root / prefix, prefix)
            try:
                with os.scandir(self.root / prefix) as listing:
                    entries = list(listing)
                if not (prefix and any(entry.name == ".git" and entry.is_file() for entry in entries)):
                    yield from self._files(prefix, entries, pending)
            except OSError as error:
                self._report(prefix or ".", f"cannot be listed: {error.strerror}. Check its permissions.")

    def _files(
        self, prefix: str, entries: list[os.DirEntry[str]], folders: list[str]
    ) -> Iterator[tuple[str, int | None]]:
        for entry in entries:
            name, path = entry.name, prefix + entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (_may_hold_pages(name) if is_folder else _is_page(name)):
                continue
            if not name.isascii() and _UNDECODED.search(name):
                self._report(_UNDECODED.sub("?", path), "has a name that is not UTF-8. Rename it.")
            elif is_folder:
                folders.append(path + "/")
            elif not entry.is_file(follow_symlinks=False):
                self._report(path, "is a link or a special file, so it is no page. Put a copy there.", False)
            else:
                try:
                    yield path, self._note(path, entry.stat(follow_symlinks=False))
                except FileNotFoundError:
                    continue

    def _report(self, path: str, fault: str, loses_data: bool = True) -> None:
        page_type = type_of_folder(path.rpartition("/")[0])
        self.problems.append(Problem(path, f"{path} {fault}", type=page_type, loses_data=loses_data))


def _is_page(name: str) -> bool:
    return name.lower().endswith(_PAGE_SUFFIXES) and name[0] != "."


def _may_hold_pages(name: str) -> bool:
    return not (name[0] == "." or name.endswith(".raw") or name in FORMAT["skipped_folders"])


def _stamp(status: os.stat_result) -> int:
    # The change time catches an edit that puts the modification time back.
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)) or 1
