"""Model folders in the cache: built once under a lock, moved into place whole, rebuilt if damaged."""

import hashlib
import json
import re
import shutil
import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from secondsource.schemas.errors import ModelUnavailable
from secondsource.tools.files import cache_folder, write_atomically

_MANIFEST = "manifest.json"
_VERSION = 1


def model_folder(name: str, recipe: str) -> Path:
    """Where a model is kept. `recipe` holds whatever else decides the folder's contents."""
    readable = re.sub(r"[^\w.-]+", "-", Path(name).name)[:60]
    digest = hashlib.sha256(f"{name}\n{recipe}".encode()).hexdigest()[:12]
    return cache_folder() / "models" / f"{readable}-{digest}"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(path: Path, sha256: str, origin: str) -> None:
    if (found := sha256_of(path)) != sha256:
        raise ModelUnavailable(
            f"{origin} has the checksum {found[:12]}, not the expected {sha256[:12]}, so it was discarded. "
            "Try again; if it persists, check your proxy or mirror, or name a local folder under [models]."
        )


def is_intact(folder: Path) -> bool:
    """Whether every file is as it was built. Only a file whose time stamp has moved is hashed again."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        return manifest["version"] == _VERSION and all(
            _is_unchanged(folder / name, **record) for name, record in manifest["files"].items()
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def ensure(folder: Path, build: Callable[[Path, Path], None]) -> Path:
    """The folder, intact. If need be, `build(draft, scratch)` fills a draft that then takes its place."""
    if is_intact(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not is_intact(folder):
                _rebuild(folder, build)
    except OSError as error:
        raise ModelUnavailable(
            f"Cannot store a model in {folder.parent}: {cause(error)}. "
            "Free some space, or set SECONDSOURCE_CACHE to a folder that you can write to."
        ) from error
    return folder


def cause(error: BaseException) -> str:
    """A library's error, cut to fit in a one-line message."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")


_Loaded = TypeVar("_Loaded")


def memoised(load: Callable[[str], _Loaded]) -> Callable[[str], _Loaded]:
    """Like `functools.cache`, but threads that ask at once share one load."""
    lock, remembered = threading.Lock(), cache(load)

    @wraps(load)
    def shared(name: str) -> _Loaded:
        with lock:
            return remembered(name)

    return shared


def _is_unchanged(path: Path, size: int, modified: int, sha256: str) -> bool:
    status = path.stat()
    return status.st_size == size and (status.st_mtime_ns == modified or sha256_of(path) == sha256)


def _rebuild(folder: Path, build: Callable[[Path, Path], None]) -> None:
    # One fixed name, guarded by the lock, so that the next run sweeps up what a killed one left.
    work = Path(f"{folder}.part")
    shutil.rmtree(work, ignore_errors=True)
    draft, scratch = work / "draft", work / "scratch"
    try:
        draft.mkdir(parents=True)
        scratch.mkdir()
        build(draft, scratch)
        files = {
            path.relative_to(draft).as_posix(): {
                "size": path.stat().st_size,
                "modified": path.stat().st_mtime_ns,
                "sha256": sha256_of(path),
            }
            for path in draft.rglob("*")
            if path.is_file()
        }
        write_atomically(draft / _MANIFEST, json.dumps({"version": _VERSION, "files": files}))
        shutil.rmtree(folder, ignore_errors=True)
        draft.replace(folder)
    finally:
        shutil.rmtree(work, ignore_errors=True)
