"""Looks a value up again. Only a URL or the name of a repository or package is sent, never the claim."""

import hashlib
import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from urllib.parse import quote

from secondsource.agent.checks.freshness.targets import Listing, ProbeTargets, services
from secondsource.agent.checks.freshness.volatile import Volatile, content_words, find_volatile, versions_in
from secondsource.agent.claims.directives import find_directives
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import EngineError, ModelUnavailable
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.verdict import Level, Receipt, Verdict
from secondsource.tools.documents.sources.records import Source, Unit
from secondsource.tools.text.vocabulary import detect_language
from secondsource.tools.text.words import fold, words
from secondsource.tools.web.errors import FetchError
from secondsource.tools.web.fetching import Fetcher, Response
from secondsource.tools.web.pages import Page, read_page

_PAGES_TRIED = 3
_LONGEST_VALUE = 200


class ProbeFailed(Exception):
    """Nothing was learnt. The message says why, as a sentence."""


@dataclass(frozen=True)
class ProbeResult:
    holds: bool
    current: str
    """The value now, in words."""
    receipt: Receipt


class Prober:
    """Fetches today's values for one check, in which each URL is fetched once."""

    def __init__(
        self,
        fetcher: Fetcher,
        settings: FreshnessSettings,
        today: date,
        judge: Callable[[Claim, Source], Verdict] | None,
    ) -> None:
        self._fetcher, self._today, self._judge = fetcher, today, judge
        self._endpoints: dict[str, str] = services()["endpoints"] | settings.endpoints
        self._answers: dict[str, Response | FetchError] = {}

    def fetch_ahead(self, wanted: Iterable[tuple[Volatile, ProbeTargets]]) -> None:
        """The first URL of each probe, all at once, so that slow hosts do not add up."""
        urls: set[str] = set()
        for volatile, targets in wanted:
            with suppress(ProbeFailed):
                urls.update(
                    [self._asked(targets.listing, volatile)[0]] if targets.listing else targets.pages[:1]
                )
        with ThreadPoolExecutor(self._fetcher.settings.concurrency) as pool:
            list(pool.map(self._fetch, urls))

    def probe(self, claim: Claim, volatile: Volatile, targets: ProbeTargets, window: int) -> ProbeResult:
        """Asks the service, or else reads the cited pages. A page that quotes a service may lag behind it."""
        if targets.listing:
            return self._ask(targets.listing, volatile)
        failures = []
        for url in targets.pages[:_PAGES_TRIED]:
            try:
                return self._read(url, claim, volatile, window)
            except ProbeFailed as failure:
                failures.append(str(failure))
        raise ProbeFailed(" ".join(failures) or "The evidence names no page, repository or package for it.")

    def _fetch(self, url: str) -> Response | FetchError:
        if url not in self._answers:
            try:
                self._answers[url] = self._fetcher.get(url, fresh=True)
            except FetchError as error:
                self._answers[url] = error
        return self._answers[url]

    def _get(self, url: str) -> Response:
        answer = self._fetch(url)
        if isinstance(answer, FetchError):
            raise ProbeFailed(str(answer))
        if not answer.ok:
            raise ProbeFailed(f"{url} answered with status {answer.status}.")
        return answer

    def _asked(self, listing: Listing, volatile: Volatile) -> tuple[str, str]:
        """The URL, and the field of its reply."""
        endpoint, path, field = services()["services"][listing.service]["asks"][volatile.metric]
        if endpoint not in self._endpoints:
            raise ProbeFailed(f"No address is set for {endpoint}. Give it under [freshness.endpoints].")
        return self._endpoints[endpoint].rstrip("/") + path.format(name=quote(listing.name, safe="/@")), field

    def _ask(self, listing: Listing, volatile: Volatile) -> ProbeResult:
        url, field = self._asked(listing, volatile)
        response = self._get(url)
        try:
            found = json.loads(response.body)
            for key in field.split("."):
                found = found[key]
        except (ValueError, LookupError, TypeError, RecursionError):
            found = None
        value: Decimal | str
        if volatile.count and type(found) is int and found >= 0:
            value = Decimal(found)
        elif volatile.version and isinstance(found, str) and len(numbers := versions_in(found)) == 1:
            value = numbers[0]
        else:
            raise ProbeFailed(f"{url} gave no usable {field}.")
        return self._compared(volatile, value, response, place=field, quote=str(value))

    def _read(self, url: str, claim: Claim, volatile: Volatile, window: int) -> ProbeResult:
        try:
            page = read_page(self._get(url))
        except FetchError as error:
            raise ProbeFailed(str(error)) from error
        if find_directives(page.text) or find_directives(page.markup_text):
            raise ProbeFailed(f"{url} holds text that addresses the checker, so it has no vote.")
        if not volatile.has_value:
            return self._judged(page, claim)
        if page.date and (self._today - page.date).days > max(window, 1):
            raise ProbeFailed(f"{url} is dated {page.date}, so it does not give today's value.")
        return self._value_on(page, claim, volatile)

    def _value_on(self, page: Page, claim: Claim, volatile: Volatile) -> ProbeResult:
        lang = "es" if detect_language(page.text) == "es" else "en"
        subject = set(map(fold, content_words(volatile.subject_in(claim.text))))
        stated = {
            other.count.value if other.count else other.version: (other, unit.quote)
            for unit in page.units
            for other in find_volatile(unit.text, self._today, lang)
            if other.metric == volatile.metric and _is_about(subject, other, unit, page)
        }
        if len(stated) != 1:
            how_many = "more than one value" if stated else "no value"
            raise ProbeFailed(f"{page.url} gives {how_many} for it.")
        value, (other, sentence) = stated.popitem()
        claimed = volatile.count.value if volatile.count else volatile.version
        # "Over 4,000" neither bears out 4,200 nor refutes it.
        if not volatile.covers(value) and other.covers(claimed):
            raise ProbeFailed(f"{page.url} gives only a rough value for it.")
        return self._compared(volatile, value, page, quote=sentence)

    def _judged(self, page: Page, claim: Claim) -> ProbeResult:
        if self._judge is None:
            raise ProbeFailed(f"There is no judge to read {page.url}.")
        source = Source(
            page.url, page.units, url=page.url, sha256=page.sha256, lang=detect_language(page.text)
        )
        try:
            verdict = self._judge(claim, source)
        except (EngineError, ModelUnavailable) as error:
            raise ProbeFailed(str(error)) from error
        if verdict.level is None:
            raise ProbeFailed(" ".join([f"{page.url} could not be judged.", *verdict.notes]))
        holds = verdict.level <= Level.LIKELY_ACCURATE
        stance = "confirms" if holds else "contradicts"
        quotes = [receipt.quote for receipt in verdict.receipts if receipt.stance == stance]
        if verdict.level in (Level.UNVERIFIED, Level.DISPUTED) or not quotes:
            raise ProbeFailed(f"{page.url} does not say so now.")
        current = f"“{' '.join(quotes[0].split())[:_LONGEST_VALUE]}”"
        return ProbeResult(holds, current, self._receipt(holds, page, quotes[0]))

    def _compared(
        self, volatile: Volatile, value: Decimal | str, read: Page | Response, quote: str, place: str = ""
    ) -> ProbeResult:
        holds = volatile.covers(value)
        current = f"{value:,.0f} {volatile.metric}" if isinstance(value, Decimal) else f"version {value}"
        return ProbeResult(holds, current, self._receipt(holds, read, quote, place))

    def _receipt(self, holds: bool, read: Page | Response, quote: str, place: str = "") -> Receipt:
        return Receipt(
            path="web",
            stance="confirms" if holds else "contradicts",
            source=read.url,
            place=place,
            date=self._today.isoformat(),
            quote=quote,
            url=read.url,
            fetched=read.fetched.isoformat(),
            sha256=read.sha256 if isinstance(read, Page) else hashlib.sha256(read.body).hexdigest(),
        )


def _is_about(subject: set[str], volatile: Volatile, unit: Unit, page: Page) -> bool:
    """The sentence names the subject and nobody else; or it names nobody, and its heading does."""
    said = content_words(volatile.subject_in(unit.text))
    if not said:
        return bool(subject) and subject <= set(words(unit.heading or page.title))
    names = {fold(word) for word in said if word[0].isupper()}
    return bool(subject) and names <= subject <= set(map(fold, said))
