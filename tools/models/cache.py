"""Model folders in the cache: built once under a lock, moved into place whole, rebuilt if damaged."""

import hashlib
import json
import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from secondsource.schemas.errors import ModelUnavailable
from secondsource.tools.cancelling import holding
from secondsource.tools.files import cache_folder, write_atomically

_MANIFEST = "manifest.json"
_VERSION = 1
# In seconds.
_SLOW_FAILURE, _FAILURE_KEPT = 15, 60
_Loaded = TypeVar("_Loaded")

Build = Callable[[Path, Path], None]
"""Fills its first folder. The second is scratch space on the same disk, removed afterwards."""


class CachedModel:
    """One model's folder. A new `recipe` (release, checksums, graph version) replaces what it holds."""

    def __init__(self, name: str, recipe: str) -> None:
        readable = re.sub(r"[^\w.-]+", "-", Path(name).name)[:60]
        digest = hashlib.sha256(os.fsencode(name)).hexdigest()[:12]
        self.folder = cache_folder() / "models" / f"{readable}-{digest}"
        self._last_checked = Path(f"{self.folder}.checked")
        self._identity = {"version": _VERSION, "recipe": recipe}

    def find(self) -> Path | None:
        """The folder, if every file is as it was built."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            manifest = json.loads((self.folder / _MANIFEST).read_bytes())
            checksums = {name: file["sha256"] for name, file in manifest.pop("files").items()}
            if manifest == self._identity and checksums and self._is_intact(checksums):
                return self.folder
        return None

    def _is_intact(self, checksums: dict[str, str]) -> bool:
        """Hashing takes as long as loading, so it is done only after a file has been written to."""
        stamp = self._stamp(checksums)
        with suppress(OSError):
            if self._last_checked.read_bytes() == stamp.encode():
                return True
        if any(_sha256(self.folder / name) != sha256 for name, sha256 in checksums.items()):
            return False
        self._remember(stamp)
        return True

    def _stamp(self, names: Iterable[str]) -> str:
        """A program can set a file's date back, but not the time at which its status changed."""
        statuses = ((self.folder / name).stat() for name in names)
        return json.dumps([(each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in statuses])

    def _remember(self, stamp: str) -> None:
        # A cache that cannot be written is hashed at each start.
        with suppress(OSError):
            write_atomically(self._last_checked, stamp)

    def ensure(self, build: Build) -> Path:
        """The folder, built first if it is missing or damaged."""
        if self.find():
            return self.folder
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.folder}.lock"):
                if not self.find():
                    self._rebuild(build)
        except OSError as error:
            raise ModelUnavailable(
                f"Cannot store a model in {self.folder.parent}: {cause(error)}. "
                "Free some space, or set SECONDSOURCE_CACHE to a folder that you can write to."
            ) from error
        return self.folder

    def _rebuild(self, build: Build) -> None:
        # One fixed name, guarded by the lock, so that the next run sweeps up what a killed one left.
        work = Path(f"{self.folder}.part")
        shutil.rmtree(work, ignore_errors=True)
        draft, scratch = work / "draft", work / "scratch"
        try:
            draft.mkdir(parents=True)
            scratch.mkdir()
            build(draft, scratch)
            files = {
                path.relative_to(draft).as_posix(): _seal(path) for path in draft.rglob("*") if path.is_file()
            }
            write_atomically(draft / _MANIFEST, json.dumps({**self._identity, "files": files}))
            # The draft is private to its writer, but a cache may be built by one user and read by another.
            (draft / _MANIFEST).chmod(0o644)
            shutil.rmtree(self.folder, ignore_errors=True)
            draft.replace(self.folder)
            self._remember(self._stamp(files))
        finally:
            shutil.rmtree(work, ignore_errors=True)


def verify(path: Path, sha256: str, origin: str) -> None:
    if (found := _sha256(path)) != sha256:
        raise ModelUnavailable(
            f"{origin} has the checksum {found[:12]}, not the expected {sha256[:12]}, so it was discarded. "
            "Try again; if it persists, check your proxy or mirror, or name a local folder under [models]."
        )


def cause(error: BaseException) -> str:
    """A library's error, cut to fit in a one-line message."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")


def memoised(load: Callable[[str], _Loaded]) -> Callable[[str], _Loaded]:
    """Like `functools.cache`, but threads that ask at once share one load.

    With no network, a download takes half a minute to give up. Such a failure is remembered for a while,
    or each claim would wait for it again.
    """
    lock, remembered = threading.Lock(), cache(load)
    failures: dict[str, tuple[float, str]] = {}

    @wraps(load)
    def shared(name: str) -> _Loaded:
        with holding(lock):
            started = time.monotonic()
            if name in failures and started < failures[name][0]:
                raise ModelUnavailable(failures[name][1])
            try:
                return remembered(name)
            except ModelUnavailable as error:
                if time.monotonic() - started > _SLOW_FAILURE:
                    failures[name] = time.monotonic() + _FAILURE_KEPT, str(error)
                raise

    return shared


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _seal(path: Path) -> dict[str, str]:
    # After a power cut, a file that never reached the disk can have the right size and date, and hold zeros.
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    return {"sha256": _sha256(path)}
