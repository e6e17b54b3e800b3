"""A log of what a caller has tried, which only grows. Several processes may share it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from secondsource.schemas.errors import InputError
from secondsource.tools.files import PRIVATE, make_private_folder, open_log

_Entry = TypeVar("_Entry", bound=BaseModel)
_OPENING = b'{"version"'


def recorded(fresh: Sequence[_Entry], path: Path, shape: type[_Entry]) -> list[_Entry]:
    """Adds the entries that are new to the log, and returns what it held before."""
    if not fresh and not path.exists():
        return []
    try:
        make_private_folder(path.parent)
        with FileLock(f"{path}.lock", mode=PRIVATE), open_log(path) as file:
            file.seek(0)
            earlier = [
                each for number, line in enumerate(file, 1) if (each := _read(line, shape, path, number))
            ]
            for entry in (each for each in dict.fromkeys(fresh) if each not in earlier):
                # A line end comes first, so that a line torn by a crash spoils no other.
                file.write(b"\n" + entry.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Name a writable folder with --state."
        ) from error
    return earlier


def _read(line: bytes, shape: type[_Entry], path: Path, number: int) -> _Entry | None:
    """A torn line was never acted on. To pass over any other would give the caller a second try."""
    try:
        return shape.model_validate_json(line)
    except ValidationError as error:
        start = line.rstrip()[: len(_OPENING)]
        if error.errors()[0]["type"] == "json_invalid" and _OPENING.startswith(start):
            return None
        raise InputError(
            f"{path}, line {number} is damaged or from a later release. Restore it, or upgrade secondsource."
        ) from error
