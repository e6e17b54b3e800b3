"""A model's answers, kept on disk under the hash of all that decided them."""

import hashlib
import json
import logging
from contextlib import suppress
from pathlib import Path

from secondsource.agent.protocols import Reply
from secondsource.tools.files import cache_folder, write_atomically

_VERSION = 2
_log = logging.getLogger(__name__)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Memory:
    """`identity` is the model's, so that a stand-in's answers never pass for the real one's."""

    def __init__(self, identity: str, is_on: bool = True, folder: Path | None = None) -> None:
        """The folder is by default in the cache."""
        self._identity, self._is_on, self._folder = identity, is_on, folder

    def recall(self, key: object, schema: type[Reply]) -> Reply | None:
        """None if the entry is missing, damaged or no longer valid."""
        try:
            return schema.model_validate_json(self._path(key).read_bytes()) if self._is_on else None
        except (OSError, ValueError):
            return None

    def remember(self, key: object, answer: Reply) -> None:
        if not self._is_on:
            return
        path = self._path(key)
        try:
            write_atomically(path, answer.model_dump_json())
        except OSError as error:
            # The answer is paid for and sound; a full disk is no reason to lose it.
            _log.warning("Cannot keep the model's reply in %s: %s.", path.parent, error.strerror)

    def forget(self, key: object) -> None:
        if self._is_on:
            with suppress(OSError):
                self._path(key).unlink()

    def _path(self, key: object) -> Path:
        return (self._folder or cache_folder() / "replies") / f"{digest(_VERSION, self._identity, key)}.json"
