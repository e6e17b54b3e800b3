"""Lets one thread call off the work of another, which stops at the next point that asks."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_request: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)
_SECONDS_BETWEEN_LOOKS = 0.05


class Cancelled(BaseException):
    """No `Exception`, so that no lane turns it into an unchecked claim and carries on."""


@contextmanager
def cancelled_by(request: threading.Event) -> Iterator[None]:
    """Once `request` is set, this block ends quietly at the next `stop_if_cancelled`."""
    token = _request.set(request)
    try:
        with suppress(Cancelled):
            yield
    finally:
        _request.reset(token)


def stop_if_cancelled() -> None:
    """Call it only where nothing that outlives the check is half made."""
    request = _request.get()
    if request and request.is_set():
        raise Cancelled


@contextmanager
def holding(lock: threading.Lock) -> Iterator[None]:
    """`with lock`, but the wait for it can be cancelled."""
    while not lock.acquire(timeout=_SECONDS_BETWEEN_LOOKS):
        stop_if_cancelled()
    try:
        yield
    finally:
        lock.release()
