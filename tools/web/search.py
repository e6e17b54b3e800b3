"""Searching and asking the archive: cached, and with every failure kept apart from finding nothing."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from pydantic import Field, TypeAdapter

from secondsource.tools.web.errors import FetchError, SearchError
from secondsource.tools.web.fetching import Fetcher
from secondsource.tools.web.providers import json_of, provider_for

# Brave allows 50 requests a second. Wikimedia allows 200 a minute, pages included, so it shares their pace.
_PACES = {"brave": 0.025}
# A model takes far longer than a page.
_TIMEOUTS = {"anthropic": 120}
_SNAPSHOT = re.compile(r"(/web/\d{14})/")
_URLS = TypeAdapter(list[Annotated[str, Field(min_length=1)]])


@dataclass(frozen=True)
class Results:
    provider: str
    query: str
    urls: tuple[str, ...] = ()
    relayed: tuple[str, ...] = ()
    """The queries that the provider sent on in other words."""
    cached: bool = False
    error: str = ""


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
        self._searching = fetcher if own == settings else Fetcher(own, resolve=fetcher.resolve)

    def search(self, query: str, lang: str) -> Results:
        most = self._fetcher.settings.results
        return self._results(
            self.name,
            query,
            [self._provider.url, lang, most],
            lambda relayed: self._provider.find(self._searching, query, lang, relayed.append)[:most],
        )

    def archived(self, url: str) -> Results:
        """The Wayback Machine's latest good copy, if it has one."""
        archive = self._fetcher.settings.wayback_url.rstrip("/")

        def find(_: list[str]) -> list[str]:
            asked = f"{archive}/wayback/available?{urlencode({'url': url})}"
            closest = json_of(self._fetcher.get(asked, fresh=True))["archived_snapshots"].get("closest")
            is_good = closest and closest["available"] and str(closest["status"]) == "200"
            # "id_" asks for the page as it was, without the archive's toolbar.
            return [_SNAPSHOT.sub(r"\1id_/", closest["url"], count=1)] if is_good else []

        return self._results("wayback", url, archive, find)

    def _results(
        self, name: str, query: str, scope: object, find: Callable[[list[str]], list[str]]
    ) -> Results:
        cache, key = self._fetcher.cache, ["search", name, scope, query]
        if (kept := cache.get(key, _URLS)) is not None:
            return Results(name, query, tuple(kept), cached=True)
        relayed: list[str] = []
        urls, why = [], ""
        try:
            urls = [url.strip() for url in _URLS.validate_python(find(relayed))]
            cache.put(key, urls)
        except (FetchError, SearchError) as error:
            why = str(error)
        except (ValueError, LookupError, TypeError, AttributeError):
            why = "Its answer is not in the documented format."
        others = tuple(str(each) for each in relayed if each != query)
        return Results(name, query, tuple(urls), others, error=why and f"Asking {name} failed. {why}")
