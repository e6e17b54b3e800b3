"""The probes that found a claim still true. They are kept in the cache, never in the user's data."""

from datetime import date
from typing import Literal

from secondsource.schemas.base import Value
from secondsource.schemas.verdict import Receipt
from secondsource.tools.cache import DiskCache
from secondsource.tools.files import cache_folder


class Renewal(Value):
    version: Literal[1]
    day: date
    receipt: Receipt


def last_renewal(key: str) -> Renewal | None:
    """None if the entry is missing, damaged, or holds no receipt that bears the claim out."""
    renewal = _cache().get(key, Renewal)
    return renewal if renewal and renewal.receipt.stance == "confirms" and renewal.receipt.url else None


def set_renewal(key: str, renewal: Renewal | None) -> None:
    if renewal:
        _cache().put(key, renewal)
    else:
        _cache().delete(key)


def _cache() -> DiskCache:
    return DiskCache(cache_folder() / "freshness")
