"""What the web answered, kept on disk for a while."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from secondsource.tools.files import cache_folder, write_atomically

_VERSION = 1


class WebCache:
    """A damaged or unwritable cache only costs time. With `hours` at 0, nothing is read or written."""

    def __init__(self, hours: float) -> None:
        self._seconds = hours * 3600
        self._folder = cache_folder() / "web"

    def get(self, key: object) -> Any:
        with suppress(OSError, ValueError, LookupError, TypeError):
            entry = json.loads(self._file(key).read_bytes())
            if entry["version"] == _VERSION and 0 <= time.time() - entry["stored"] < self._seconds:
                return entry["value"]
        return None

    def put(self, key: object, value: object) -> None:
        if self._seconds:
            with suppress(OSError):
                entry = {"version": _VERSION, "stored": time.time(), "value": value}
                write_atomically(self._file(key), json.dumps(entry))

    def _file(self, key: object) -> Path:
        return self._folder / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.json"
