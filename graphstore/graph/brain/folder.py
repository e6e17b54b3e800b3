"""Which files a brain has, which it lacks, and which may have changed since the last look."""

import os
import posixpath
import re
import stat
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from secondsource.graphstore.graph.brain.conventions import (
    FOLDER_DEPTH,
    FORMAT,
    PAGE,
    excess,
    one_line,
    type_of_folder,
)
from secondsource.graphstore.graph.brain.records import Problem
from secondsource.graphstore.graph.brain.watcher import Watcher
from secondsource.schemas.errors import InputError
from secondsource.tools.files import read_text
from secondsource.tools.limits import SETTINGS

UNSETTLED = 0
"""The stamp of a file that must be read again, since an edit might leave its times as they are."""

_PAGE_SUFFIXES = (".md", ".mdx")
_UNDECODED = re.compile("[\ud800-\udfff]")
_SECOND = 1_000_000_000
_LOOKS_A_SECOND = 100
_SETTINGS_FILE = "gbrain.yml"

# The second is the older name, which gbrain still reads.
_UNTRACKED_KEYS = ("db_only", "supabase_only")


class Changes(NamedTuple):
    stamps: dict[str, int | None]
    """The stamp of each file looked at; None if it is gone."""
    complete: bool
    """Whether every file that is not listed is gone."""

    def then(self, later: "Changes") -> "Changes":
        return later if later.complete else Changes(self.stamps | later.stamps, self.complete)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.problems: list[Problem] = []
        """What could not be listed or followed."""
        self._watcher: Watcher | None = None
        self._identity = (0, 0)
        # An edit through another hard link sends no event here.
        self._hard_linked: set[str] = set()
        self._untracked: tuple[str, ...] = ()
        self._stamped: dict[str, int | None] = {}
        self._unreported = Changes({}, complete=False)

    def changes(self) -> Changes:
        """What may have changed since the last call."""
        found, self._unreported = self._unreported.then(self._look()), Changes({}, complete=False)
        if found.complete:
            self._stamped.clear()
        self._stamped.update(found.stamps)
        return found

    def touched(self) -> list[str]:
        """The files written, added or removed since the last call of `changes`. The next still gets them."""
        stamps, complete = self._unreported = self._unreported.then(self._look())
        # A file that came and went in between counts too.
        touched = [path for path, stamp in stamps.items() if not stamp or stamp != self._stamped.get(path)]
        if complete:
            touched += (path for path, stamp in self._stamped.items() if stamp and path not in stamps)
        return sorted(touched)

    def read(self, path: str) -> tuple[bytes, int]:
        """A file's bytes, cut just past the size limit, and its stamp from before they were read."""
        with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 (pathlib is slow in bulk)
            status = os.fstat(file.fileno())
            tick = _SECOND // 20 if status.st_mtime_ns % _SECOND else 2 * _SECOND
            settled = time.time_ns() - status.st_ctime_ns > tick
            data = file.read(PAGE.most + 1) if status.st_size > PAGE.most else file.readall()
        return data, _stamp(status) if settled else UNSETTLED

    def read_once_saved(self, path: str) -> tuple[bytes, int]:
        """Many editors empty a file before they write it, so one that was just emptied gets a second."""
        for _ in range(_LOOKS_A_SECOND):
            data, stamp = self.read(path)
            if data or abs(time.time_ns() - (self.root / path).stat().st_ctime_ns) > _SECOND:
                break
            time.sleep(1 / _LOOKS_A_SECOND)
        return data, stamp

    def close(self) -> None:
        """Stop watching. The next look is a full scan."""
        if self._watcher:
            self._watcher.close()
        self._watcher = None

    def _look(self) -> Changes:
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
        stamps = dict(self._walk(self._watcher))
        self._report_untracked(stamps)
        return Changes(stamps, complete=True)

    def _report_untracked(self, pages: Collection[str]) -> None:
        """Reports each folder that gbrain keeps out of git, if this copy has none of its pages."""
        try:
            self._untracked = _untracked_folders(self.root)
        except InputError as error:
            self._untracked = ()
            self._report(_SETTINGS_FILE, f"may name folders that this copy lacks. {error}")
        for folder in self._untracked:
            if not any(path.startswith(folder) for path in pages):
                cure = "Run `gbrain export --restore-only`."
                self._report(folder, f"is db_only in {_SETTINGS_FILE}, and its pages are not here. {cure}")

    def _stamps(self, paths: set[str]) -> dict[str, int | None] | None:
        """None if only a full scan can tell what happened."""
        stamps: dict[str, int | None] = {}
        if any(problem.path in paths for problem in self.problems):
            return None
        for path in paths:
            name = path.rpartition("/")[2]
            if (
                name in (".git", _SETTINGS_FILE)
                or path.startswith(self._untracked)
                or _UNDECODED.search(name)
            ):
                return None
            try:
                status = (self.root / path).lstat()
            except FileNotFoundError:
                status = None
            except OSError:
                return None
            if status and not stat.S_ISREG(status.st_mode):
                return None
            if _is_page(name):
                stamps[path] = self._note(path, status) if status else None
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
            is_folder = _is_folder(entry)
            if not (_may_hold_pages(name) if is_folder else _is_page(name)):
                continue
            if not name.isascii() and _UNDECODED.search(name):
                self._report(_UNDECODED.sub("?", path), "has a name that is not UTF-8. Rename it.")
            elif entry.is_symlink():
                fault = "is a symbolic link, which is not followed. Remove it, or put a copy there."
                self._report(path, fault, loses_data=self._leads_to_unread(path))
            elif is_folder and path.count("/") >= FOLDER_DEPTH.most:
                self._report(path, excess(FOLDER_DEPTH))
            elif is_folder:
                folders.append(path + "/")
            elif not entry.is_file():
                self._report(path, "is not a regular file, so it is no page. Rename it.", loses_data=False)
            else:
                try:
                    status = entry.stat(follow_symlinks=False)
                    # On Windows a listing has no inodes, so its stamp would never equal that of a reading.
                    yield path, self._note(path, status if status.st_ino else os.lstat(entry.path))
                except FileNotFoundError:
                    continue

    def _leads_to_unread(self, link: str) -> bool:
        """False for a link that loops back, or whose target is read under its own name."""
        root, target = (Path(os.path.realpath(path)) for path in (self.root, self.root / link))
        if not target.is_relative_to(root):
            return not root.is_relative_to(target)
        is_read = all(map(_may_hold_pages, target.relative_to(root).parts))
        return not is_read or (link.lower().endswith(_PAGE_SUFFIXES) and not _is_page(target.name))

    def _report(self, path: str, fault: str, loses_data: bool = True) -> None:
        page_type = type_of_folder(path.rpartition("/")[0])
        self.problems.append(
            Problem(path, one_line(f"{path} {fault}"), type=page_type, loses_data=loses_data)
        )


def is_read_by_brain(name: str) -> bool:
    """Whether a file of this name, in a brain's folder, is part of the evidence."""
    return _is_page(name) or name == _SETTINGS_FILE


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """Or a link to one."""
    try:
        return entry.is_dir()
    except OSError:
        return False


def _is_page(name: str) -> bool:
    return name.lower().endswith(_PAGE_SUFFIXES) and name[0] != "."


def _may_hold_pages(name: str) -> bool:
    return not (name[0] == "." or name.endswith(".raw") or name in FORMAT["skipped_folders"])


def _stamp(status: os.stat_result) -> int:
    # The change time catches an edit that puts the modification time back.
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)) or 1


def _untracked_folders(root: Path) -> tuple[str, ...]:
    """The folders whose pages gbrain keeps in its database and out of git, so that a clone lacks them.

    Each is a relative path that ends in a slash.

    Raises:
        InputError: There is a gbrain.yml, and it cannot be read.
    """
    if not (root / _SETTINGS_FILE).is_file():
        return ()
    import yaml

    text = read_text(root / _SETTINGS_FILE, SETTINGS)
    try:
        storage = (yaml.safe_load(text) or {}).get("storage") or {}
        listed = [storage.get(key) or [] for key in _UNTRACKED_KEYS]
        names = [name for each in listed for name in ([each] if isinstance(each, str) else each)]
        return tuple(dict.fromkeys(f"{posixpath.normpath(name.strip('/'))}/" for name in names))
    except (yaml.YAMLError, ValueError, AttributeError, TypeError, RecursionError) as error:
        raise InputError("Make it valid YAML, with storage.db_only as a list of folders.") from error
