"""Replies that passed validation, kept on disk under the hash of all that decided them."""

import hashlib
import json
import logging
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from secondsource.tools.files import cache_folder, write_atomically

_VERSION = 1
_Reply = TypeVar("_Reply", bound=BaseModel)
_log = logging.getLogger(__name__)


def reply_path(*request: object) -> Path:
    digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    return cache_folder() / "replies" / f"{digest}.json"


def recall(path: Path, schema: type[_Reply]) -> _Reply | None:
    """None if the entry is missing, damaged, of another version, or no longer valid."""
    try:
        entry = json.loads(path.read_bytes())
        return schema.model_validate_json(entry["reply"]) if entry["version"] == _VERSION else None
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def remember(path: Path, reply: str) -> None:
    try:
        write_atomically(path, json.dumps({"version": _VERSION, "reply": reply}))
    except OSError as error:
        # The reply is paid for and sound; a full disk is no reason to lose it.
        _log.warning("Cannot keep Claude's reply in %s: %s.", path.parent, error.strerror)
