"""A temporary folder that a later run removes if its own process is killed."""

import secrets
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "secondsource-tables-"


class Scratch:
    """A temporary folder. It is locked before it is made, so one whose lock is free has no owner."""

    def __init__(self) -> None:
        """Raises OSError if there is nowhere to write."""
        parent = Path(tempfile.gettempdir())
        for folder in parent.glob(f"{_PREFIX}*/"):
            with suppress(OSError):  # It is in use, or it is another user's.
                _remove(folder, _locked(folder))
        self.folder = parent / f"{_PREFIX}{secrets.token_hex(8)}"
        self.close = weakref.finalize(self, _remove, self.folder, _locked(self.folder))
        self.folder.mkdir(0o700)


def _locked(folder: Path) -> FileLock:
    lock = FileLock(f"{folder}.lock", thread_local=False)
    lock.acquire(blocking=False)
    return lock


def _remove(folder: Path, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
