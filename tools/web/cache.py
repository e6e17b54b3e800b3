"""What the web answered, kept on disk for a while."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from secondsource.tools.files import cache_folder, write_atomically

_VERSION = 1
_Kept = TypeVar("_Kept")


class WebCache:
    """A damaged or unwritable cache only costs time. With `hours` at 0, nothing is read or written."""

    def __init__(self, hours: float) -> None:
        self._seconds = hours * 3600
        self._folder = cache_folder() / "web"

    def get(self, key: object, shape: TypeAdapter[_Kept]) -> _Kept | None:
        """None if the entry is missing, old, damaged or of another shape."""
        with suppress(OSError, ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
            entry = json.loads(self._file(key).read_bytes())
            if entry["version"] == _VERSION and 0 <= time.time() - entry["stored"] < self._seconds:
                return shape.validate_python(entry["value"])
        return None

    def put(self, key: object, value: object) -> None:
        if self._seconds:
            with suppress(OSError):
                entry = {"version": _VERSION, "stored": time.time(), "value": value}
                write_atomically(self._file(key), json.dumps(entry))

    def forget(self, key: object) -> None:
        with suppress(OSError):
            self._file(key).unlink()

    def _file(self, key: object) -> Path:
        return self._folder / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.json"
