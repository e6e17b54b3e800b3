"""Searching and asking the archive: cached, and with every failure kept apart from finding nothing."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Protocol
from urllib.parse import urlencode

from pydantic import Field, TypeAdapter

from secondsource.schemas.errors import BudgetSpent
from secondsource.schemas.report import Usage
from secondsource.tools.web.errors import FetchError, SearchError
from secondsource.tools.web.fetching import Fetcher
from secondsource.tools.web.providers import Record, json_of, provider_for

# Brave allows 50 requests a second. Wikimedia allows 200 a minute, which is the usual pace.
_PACES = {"brave": 0.025}
# To a client that gives no contact, it allows this many.
_ANONYMOUS_A_MINUTE = 10
# A model takes far longer than a page.
_TIMEOUTS = {"anthropic": 120}
# What a paid search counts as in a budget of tokens: about as many as its fee would buy.
_FEES = {"brave": 1500, "anthropic": 3000}
# A model reads the results too.
_MOST_TOKENS = {"anthropic": 50_000}
_SNAPSHOT = re.compile(r"(/web/\d{14})/")
_Urls = list[Annotated[str, Field(min_length=1)]]
_URLS = TypeAdapter(_Urls)
_TABLE = TypeAdapter(list[list[str]])
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Results:
    provider: str
    query: str
    urls: tuple[str, ...] = ()
    relayed: tuple[str, ...] = ()
    """The queries that the provider sent on in other words."""
    cached: bool = False
    error: str = ""
    usage: Usage = field(default_factory=Usage)
    is_sent: bool = True
    """Now, or by the earlier check whose answer this is."""


class Purse(Protocol):
    """A check's budget, in tokens."""

    def reserve(self, ceiling: int) -> None:
        """Raises BudgetSpent where nothing is left."""

    def charge(self, ceiling: int, tokens: int) -> None: ...


def archive_index(archive: str) -> str:
    """Where the archive at this address serves its index and its copies."""
    return "https://web.archive.org" if archive.rstrip("/") == "https://archive.org" else archive


class Searcher:
    """Threads may share one."""

    def __init__(self, fetcher: Fetcher) -> None:
        settings = fetcher.settings
        self.name = settings.provider
        self._provider = provider_for(settings)
        self._fetcher = fetcher
        pace = _PACES.get(self.name, settings.pace) if settings.search_pace is None else settings.search_pace
        timeout = max(settings.timeout, _TIMEOUTS.get(self.name, 0))
        own = settings.model_copy(update={"pace": pace, "timeout": timeout})
        per_minute = 0
        if self.name == "wikipedia" and settings.search_pace is None and not settings.contact.strip():
            per_minute = _ANONYMOUS_A_MINUTE
            _log.info("Wikipedia allows %d searches a minute, or 200 if you set web.contact.", per_minute)
        is_shared = own == settings and not per_minute
        self._searching = (
            fetcher if is_shared else Fetcher(own, resolve=fetcher.resolve, per_minute=per_minute)
        )

    def search(self, query: str, lang: str, budget: Purse | None = None) -> Results:
        """A search that costs money is paid from the budget, and is not sent once that is spent."""
        most, fee = self._fetcher.settings.results, _FEES.get(self.name, 0)
        ceiling, purse = fee + _MOST_TOKENS.get(self.name, 0), budget if fee else None

        def find(record: Record) -> list[str]:
            if purse:
                purse.reserve(ceiling)
            try:
                record.usage += Usage(searches=1)
                return self._provider.find(self._searching, query, lang, record)[:most]
            finally:
                if purse:
                    purse.charge(ceiling, fee + record.usage.input_tokens + record.usage.output_tokens)

        try:
            return self._results(self.name, query, [self._provider.url, lang, most], find)
        except BudgetSpent as error:
            return Results(self.name, query, error=f"It was not searched for. {error}", is_sent=False)

    def archived(self, url: str) -> Results:
        """The Wayback Machine's latest good copy, if it has one."""
        archive = self._fetcher.settings.wayback_url.rstrip("/")

        def find(_: Record) -> list[str]:
            asked = f"{archive}/wayback/available?{urlencode({'url': url})}"
            closest = json_of(self._fetcher.get(asked, fresh=True))["archived_snapshots"].get("closest")
            is_good = closest and closest["available"] and str(closest["status"]) == "200"
            # That service often answers with nothing for a page that the archive holds.
            copies = [closest["url"]] if is_good else self._indexed(url, archive_index(archive))
            # "id_" asks for the page as it was, without the archive's toolbar.
            return [_SNAPSHOT.sub(r"\1id_/", copy, count=1) for copy in copies]

        return self._results("wayback", url, [archive, archive_index(archive)], find)

    def _indexed(self, url: str, index: str) -> list[str]:
        """The latest good copy that the archive's own index, the CDX API, lists."""
        asked = {"url": url, "matchType": "exact", "filter": "statuscode:200", "limit": -1, "output": "json"}
        table = json_of(self._fetcher.get(f"{index}/cdx/search/cdx?{urlencode(asked)}", fresh=True))
        rows = _TABLE.validate_python(table)
        latest = [dict(zip(rows[0], row, strict=True)) for row in rows[1:][-1:]]
        return [f"{index}/web/{copy['timestamp']}/{copy['original']}" for copy in latest]

    def _results(self, name: str, query: str, scope: object, find: Callable[[Record], list[str]]) -> Results:
        cache, key = self._fetcher.cache, ["search", name, scope, query]
        if (kept := cache.get(key, _Urls)) is not None:
            return Results(name, query, tuple(kept), cached=True)
        record = Record()
        urls, why = [], ""
        try:
            urls = [url.strip() for url in _URLS.validate_python(find(record))]
            cache.put(key, urls)
        except (FetchError, SearchError) as error:
            why = str(error)
        except (ValueError, LookupError, TypeError, AttributeError):
            why = "Its answer is not in the documented format."
        others = tuple(str(each) for each in record.relayed if each != query)
        failure = why and f"Asking {name} failed. {why}"
        return Results(name, query, tuple(urls), others, error=failure, usage=record.usage)
