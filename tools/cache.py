"""A cache of JSON values on disk."""

import hashlib
import json
import logging
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from secondsource.tools.files import write_atomically

_Value = TypeVar("_Value")
_DAMAGED = (OSError, ValueError, LookupError, TypeError, ArithmeticError, RecursionError)
_log = logging.getLogger(__name__)


def digest(*parts: object) -> str:
    """The SHA-256 of the parts as JSON."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class DiskCache:
    """Keeps each value in a file of its own, so that processes need no lock.

    A damaged entry counts as missing, and a folder that cannot be written costs one warning.

    Args:
        scope: What every key depends on, such as the version of the values' format.
        is_on: If false, nothing is read or written.
        max_age: Seconds for which an entry holds. By default it holds for ever.
    """

    def __init__(
        self, folder: Path, scope: tuple[object, ...] = (), is_on: bool = True, max_age: float | None = None
    ) -> None:
        self._folder, self._scope, self._is_on, self._max_age = folder, scope, is_on, max_age
        self._has_warned = False

    def get(self, key: object, shape: type[_Value]) -> _Value | None:
        """The value, or None if it is missing, old, damaged or of another shape."""
        if not self._is_on:
            return None
        try:
            entry = json.loads(self._file(key).read_bytes())
            if self._max_age is None:
                return TypeAdapter(shape).validate_python(entry)
            is_current = 0 <= time.time() - entry["stored"] < self._max_age
            return TypeAdapter(shape).validate_python(entry["value"]) if is_current else None
        except _DAMAGED:
            return None

    def put(self, key: object, value: object) -> None:
        """Keeps anything that Pydantic can write as JSON."""
        if not self._is_on:
            return
        # The time is in the entry, since copying a folder gives its files new times.
        entry = value if self._max_age is None else {"stored": time.time(), "value": value}
        text = json.dumps(entry, separators=(",", ":"), default=to_jsonable_python)
        try:
            write_atomically(self._file(key), text)
        except OSError as error:
            self._warn(error)

    def delete(self, key: object) -> None:
        if not self._is_on:
            return
        try:
            with suppress(FileNotFoundError, NotADirectoryError):
                self._file(key).unlink()
        except OSError as error:
            self._warn(error)

    def _file(self, key: object) -> Path:
        return self._folder / f"{digest(*self._scope, key)}.json"

    def _warn(self, error: OSError) -> None:
        if not self._has_warned:
            self._has_warned = True
            _log.warning("Cannot write to the cache in %s: %s.", self._folder, error.strerror)
