"""The search providers. Each turns a query into URLs; snippets are never used."""

import json
import os
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import quote, urlencode

from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import WebSettings
from secondsource.tools.web.errors import SearchError
from secondsource.tools.web.fetching import Fetcher, Response

_ANTHROPIC_VERSION = "2026-10-21"
_ANTHROPIC_TOOL = {
    "type": "web_search_20260318",
    "name": "web_search",
    "max_uses": 1,
    "allowed_callers": ["direct"],
}
_ANTHROPIC_TASK = "Run one web search for the user's message, word for word. Then reply only: done."
_ANTHROPIC_TURNS = 3
_ANTHROPIC_TOKENS = 4000
_LANGUAGES = {"en": "English", "es": "Spanish"}
_LONGEST_REASON = 300
_SEARXNG_CURES = {
    403: "Add json to search.formats in its settings.",
    429: "Its limiter allows only a few JSON searches an hour. Use an instance of your own, with "
    "server.limiter off or your address in pass_ip.",
}


@dataclass
class Record:
    """What a provider did for one search, noted as it goes, so that a search that fails has one too."""

    relayed: list[str] = field(default_factory=list)
    """The queries that it sent on, perhaps in words of its own."""
    usage: Usage = field(default_factory=Usage)
    """Of the model that searched."""


class Provider(Protocol):
    @property
    def url(self) -> str: ...

    def find(self, fetcher: Fetcher, query: str, lang: str, record: Record) -> list[str]:
        """Best first. An error that came with status 200 is a `SearchError` too."""


def provider_for(settings: WebSettings) -> Provider:
    match settings.provider:
        case "wikipedia":
            return Wikipedia(settings.wikipedia_url.rstrip("/"))
        case "brave":
            return Brave(settings.brave_url.rstrip("/"), _key("BRAVE_API_KEY"))
        case "anthropic":
            key = _key("ANTHROPIC_API_KEY")
            return Anthropic(settings.anthropic_url.rstrip("/"), key, settings.anthropic_model)
        case "searxng":
            if not settings.searxng_url:
                raise InputError("SearXNG needs an address. Set web.searxng_url in secondsource.toml.")
            return Searxng(settings.searxng_url.rstrip("/"))


@dataclass(frozen=True)
class Wikipedia:
    url: str

    def find(self, fetcher: Fetcher, query: str, lang: str, record: Record) -> list[str]:
        site = self.url.replace("{lang}", "es" if lang == "es" else "en")
        asked = {"action": "query", "list": "search", "srsearch": query, "srlimit": fetcher.settings.results}
        reply = json_of(fetcher.get(f"{site}/w/api.php?{urlencode(asked)}&format=json", fresh=True))
        if "error" in reply:
            raise SearchError(f"It reported the error {reply['error']['code']}.")
        return [
            f"{site}/wiki/{quote(hit['title'].replace(' ', '_'))}"
            for hit in _listed(reply["query"]["search"])
        ]


@dataclass(frozen=True, repr=False)
class Brave:
    url: str
    key: str

    def find(self, fetcher: Fetcher, query: str, lang: str, record: Record) -> list[str]:
        language = {"search_lang": lang} if lang in _LANGUAGES else {}
        asked = urlencode({"q": query, "count": fetcher.settings.results, **language})
        headers = {"Accept": "application/json", "X-Subscription-Token": self.key}
        reply = json_of(fetcher.get(f"{self.url}/res/v1/web/search?{asked}", headers, fresh=True), self.key)
        if reply["type"] != "search":
            raise SearchError(f"It reported the error {reply['error']['code']}.")
        # With no results, the section is left out.
        return [hit["url"] for hit in _listed(reply["web"]["results"])] if reply.get("web") else []


@dataclass(frozen=True)
class Searxng:
    url: str

    def find(self, fetcher: Fetcher, query: str, lang: str, record: Record) -> list[str]:
        asked = urlencode({"q": query, "format": "json", "language": lang if lang in _LANGUAGES else "all"})
        # Its limiter refuses a request that accepts no HTML, or no language.
        accepted = {
            "Accept": "application/json, text/html",
            "Accept-Language": lang if lang in _LANGUAGES else "*",
        }
        response = fetcher.get(f"{self.url}/search?{asked}", accepted, fresh=True)
        if cure := _SEARXNG_CURES.get(response.status):
            raise SearchError(f"It answered with status {response.status}. {cure}")
        reply = json_of(response)
        if not reply["results"] and (silent := reply.get("unresponsive_engines")):
            raise SearchError(f"Its engines did not answer: {', '.join(name for name, *_ in silent)}.")
        return [hit["url"] for hit in _listed(reply["results"])]


@dataclass(frozen=True, repr=False)
class Anthropic:
    """Without the SDK, which would take proxies and headers from the environment and bypass the guard."""

    url: str
    key: str
    model: str

    def find(self, fetcher: Fetcher, query: str, lang: str, record: Record) -> list[str]:
        messages: list[dict[str, Any]] = [{"role": "user", "content": query}]
        for _ in range(_ANTHROPIC_TURNS):
            record.usage += Usage(requests=1)
            reply = self._ask(fetcher, messages, lang)
            record.usage += _tokens_of(reply.get("usage") or {})
            blocks = reply["content"]
            for block in blocks:
                if block["type"] == "server_tool_use":
                    record.relayed.append(block["input"]["query"])
            results = [block["content"] for block in blocks if block["type"] == "web_search_tool_result"]
            if results and isinstance(results[0], dict):
                raise SearchError(f"It reported the error {results[0]['error_code']}.")
            if results:
                return [hit["url"] for hit in _listed(results[0])]
            if reply["stop_reason"] != "pause_turn":
                break
            messages.append({"role": "assistant", "content": blocks})
        raise SearchError("The model ran no search.")

    def _ask(self, fetcher: Fetcher, messages: list[dict[str, Any]], lang: str) -> Any:
        # The tool has no setting for the language.
        language = (
            f" The message is in {_LANGUAGES[lang]}: do not translate it." if lang in _LANGUAGES else ""
        )
        headers = {
            "Content-Type": "application/json",
            "anthropic-version": _ANTHROPIC_VERSION,
            "x-api-key": self.key,
        }
        body = {
            "model": self.model,
            "max_tokens": _ANTHROPIC_TOKENS,
            "system": _ANTHROPIC_TASK + language,
            "tools": [_ANTHROPIC_TOOL],
            "messages": messages,
        }
        return json_of(fetcher.post(f"{self.url}/v1/messages", headers, json.dumps(body).encode()), self.key)


def json_of(response: Response, key: str = "") -> Any:
    """The reply, or a SearchError with the service's own reason, less any key that it repeats."""
    if not response.ok:
        reason = _reason(response).replace(key, "***") if key else _reason(response)
        raise SearchError(f"It answered with status {response.status}. {reason[:_LONGEST_REASON]}".strip())
    try:
        return json.loads(response.body)
    except RecursionError as error:
        raise SearchError("Its answer is nested too deeply.") from error


def _tokens_of(counts: dict[str, int | None]) -> Usage:
    kinds = ("input", "cache_creation_input", "cache_read_input", "output")
    fresh, written, cached, output = (counts.get(f"{kind}_tokens") or 0 for kind in kinds)
    return Usage(input_tokens=fresh + written + cached, cached_input_tokens=cached, output_tokens=output)


def _reason(response: Response) -> str:
    try:
        error = json.loads(response.body)["error"]
        return " ".join((error.get("message") or error["detail"]).encode(errors="replace").decode().split())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ""


def _listed(hits: object) -> list[Any]:
    """An empty string or object would otherwise pass for finding nothing."""
    if not isinstance(hits, list):
        raise TypeError(hits)
    return hits


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise InputError(f"This search provider needs a key. Set {variable}, or change web.provider.")
    return key
