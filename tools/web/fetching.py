"""Fetches URLs that strangers chose: guarded at each redirect, paced by host, and cached."""

import base64
import threading
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from math import inf
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from pydantic import Base64Bytes

from secondsource.schemas.settings import WebSettings
from secondsource.tools.cache import DiskCache
from secondsource.tools.files import cache_folder
from secondsource.tools.web.errors import FetchError, Refused
from secondsource.tools.web.exchange import Answer, exchange
from secondsource.tools.web.guard import Resolver, Target, checked_addresses, system_resolver, target_of

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 8
# 529 is Anthropic's "overloaded".
_BUSY = (429, 503, 529)
_ATTEMPTS = 3
_USUAL_WAIT = 1.0
# A second over, since the host counts a request when it arrives.
_MINUTE = 61
# The fields of a `Response`, as the cache holds them.


@dataclass(frozen=True)
class Response:
    url: str
    """Where the redirects ended."""
    status: int
    content_type: str
    """As sent, with any charset."""
    body: bytes
    fetched: datetime
    """In UTC. A cached response keeps the time at which it was really fetched."""

    @property
    def ok(self) -> bool:
        return self.status == 200

    @property
    def is_gone(self) -> bool:
        return self.status in (404, 410)


class _CachedResponse(NamedTuple):
    url: str
    status: Literal[200, 404, 410]
    content_type: str
    body: Base64Bytes
    fetched: datetime


class Fetcher:
    """Threads may share one, and then share its pacing.

    Args:
        per_minute: The most requests that may start in any minute, to all hosts together.
    """

    def __init__(
        self,
        settings: WebSettings,
        use_cache: bool = True,
        resolve: Resolver | None = None,
        per_minute: int = 0,
    ) -> None:
        self.settings, self.use_cache = settings, use_cache
        max_age = settings.cache_hours * 3600
        self.cache = DiskCache(cache_folder() / "web", is_on=use_cache and max_age > 0, max_age=max_age)
        self.resolve = resolve or system_resolver
        self._lock = threading.Lock()
        self._next_start: dict[str, float] = {}
        self._closed_until: dict[str, float] = {}
        self._latest_starts = deque([-inf] * per_minute, per_minute)
        contact = settings.contact.encode("ascii", "ignore").decode()
        self._headers = {
            "User-Agent": f"secondsource/0.1 ({contact or 'fact checker'})",
            "Accept-Encoding": "gzip",
        }

    def get(self, url: str, headers: Mapping[str, str] | None = None, fresh: bool = False) -> Response:
        """The response, whatever its status: see `ok` and `is_gone`.

        Args:
            headers: For the URL's own origin only. A redirect elsewhere drops them.
            fresh: Neither read the cache nor write to it.

        Raises:
            FetchError: The guard refused, a limit was passed, or no answer came.
        """
        key = self._key(url, headers or {})
        if not fresh and (kept := self.cache.get(key, _CachedResponse)):
            return Response(*kept)
        response = self._follow(url, headers or {})
        if not fresh and (response.ok or response.is_gone):
            body, fetched = base64.b64encode(response.body).decode(), response.fetched.isoformat()
            self.cache.put(key, [response.url, response.status, response.content_type, body, fetched])
        return response

    def post(self, url: str, headers: Mapping[str, str], body: bytes) -> Response:
        """Never cached, and never redirected."""
        return _response(url, self._ask(target_of(url), headers, body))

    def forget(self, url: str) -> None:
        """For an answer that proves useless, such as an empty page, so that the next run asks again."""
        self.cache.delete(self._key(url, {}))

    def _key(self, url: str, headers: Mapping[str, str]) -> object:
        return ["page", url, sorted(headers.items()), self.settings.private_hosts]

    def _follow(self, url: str, headers: Mapping[str, str]) -> Response:
        first = target = target_of(url)
        for _ in range(_MOST_REDIRECTS + 1):
            answer = self._ask(target, headers if target.origin == first.origin else {})
            url = target.origin + target.path
            if answer.status not in _REDIRECTS or "location" not in answer.headers:
                return _response(url, answer)
            try:
                target = target_of(urljoin(url, answer.headers["location"]))
            except ValueError as error:
                raise Refused(f"{target.host} redirects to something that is not a URL.") from error
        raise FetchError(f"{first.host} redirects more than {_MOST_REDIRECTS} times.")

    def _ask(self, target: Target, headers: Mapping[str, str], body: bytes | None = None) -> Answer:
        addresses = checked_addresses(target, self.settings.private_hosts, self.resolve)
        for _ in range(_ATTEMPTS):
            self._await_turn(target.host)
            answer = exchange(target, addresses, {**self._headers, **headers}, self.settings, body)
            if answer.status not in _BUSY:
                break
            wait = _retry_after(answer.headers.get("retry-after", ""))
            with self._lock:
                until = max(self._closed_until.get(target.host, 0), time.monotonic() + wait)
                self._closed_until[target.host] = until
            if wait > self.settings.max_retry_after:
                break
        return answer

    def _await_turn(self, host: str) -> None:
        """Asked again after each sleep, since the host may have told another thread to wait."""
        while True:
            with self._lock:
                now = time.monotonic()
                closed_for = self._closed_until.get(host, 0) - now
                if closed_for > self.settings.max_retry_after:
                    raise FetchError(
                        f"{host} asks for a wait of {closed_for:.0f} seconds (over web.max_retry_after)."
                    )
                wait = max(closed_for, self._next_start.get(host, 0) - now)
                if self._latest_starts:
                    wait = max(wait, self._latest_starts[0] + _MINUTE - now)
                if wait <= 0:
                    self._latest_starts.append(now)
                    self._next_start[host] = now + self.settings.pace
                    return
            time.sleep(wait)


def _response(url: str, answer: Answer) -> Response:
    now = datetime.now(UTC).replace(microsecond=0)
    return Response(url, answer.status, answer.headers.get("content-type", ""), answer.body, now)


def _retry_after(header: str) -> float:
    try:
        if header.strip().isdecimal():
            return float(header)
        moment = parsedate_to_datetime(header)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return _USUAL_WAIT
