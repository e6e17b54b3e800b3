"""The probes that found a claim still true. They are kept in the cache, never in the user's data."""

import hashlib
import logging
from datetime import date
from pathlib import Path
from typing import Literal

from secondsource.schemas.base import Value
from secondsource.schemas.verdict import Receipt
from secondsource.tools.files import cache_folder, write_atomically

_log = logging.getLogger(__name__)


class Renewal(Value):
    version: Literal[1]
    day: date
    receipt: Receipt


def last_renewal(key: str) -> Renewal | None:
    """None if the entry is missing, damaged, or holds no receipt that bears the claim out."""
    try:
        renewal = Renewal.model_validate_json(_file(key).read_bytes())
    except (OSError, ValueError):
        return None
    return renewal if renewal.receipt.stance == "confirms" and renewal.receipt.url else None


def set_renewal(key: str, renewal: Renewal | None) -> None:
    try:
        if renewal:
            write_atomically(_file(key), renewal.model_dump_json())
        else:
            _file(key).unlink(missing_ok=True)
    except OSError as error:
        _log.warning("Could not keep a probe's result in %s: %s.", cache_folder(), error.strerror)


def _file(key: str) -> Path:
    """One for each claim, so that checks in parallel need no lock."""
    return cache_folder() / "freshness" / f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()}.json"
