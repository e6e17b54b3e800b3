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

from secondsource.agent.checks.freshness.drifts import Drift, find_drifts, telling_words, versions_in
from secondsource.agent.checks.freshness.pointers import Listing, Pointers, services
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
class Probed:
    holds: bool
    current: str
    """The value now, in words."""
    receipt: Receipt


class Prober:
    """Good for one check, in which each URL is fetched once."""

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

    def fetch_ahead(self, wanted: Iterable[tuple[Drift, Pointers]]) -> None:
        """The first URL of each probe, all at once, so that slow hosts do not add up."""
        urls: set[str] = set()
        for drift, pointers in wanted:
            with suppress(ProbeFailed):
                urls.update(
                    [self._asked(pointers.listing, drift)[0]] if pointers.listing else pointers.pages[:1]
                )
        with ThreadPoolExecutor(self._fetcher.settings.concurrency) as pool:
            list(pool.map(self._fetch, urls))

    def probe(self, claim: Claim, drift: Drift, pointers: Pointers, window: int) -> Probed:
        """A service's word is final: a page that quotes its figure may lag behind it."""
        if pointers.listing:
            return self._ask(pointers.listing, drift)
        failures = []
        for url in pointers.pages[:_PAGES_TRIED]:
            try:
                return self._read(url, claim, drift, window)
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

    def _asked(self, listing: Listing, drift: Drift) -> tuple[str, str]:
        """The URL, and the field of its reply."""
        endpoint, path, field = services()["services"][listing.service]["asks"][drift.metric]
        if endpoint not in self._endpoints:
            raise ProbeFailed(f"No address is set for {endpoint}. Give it under [freshness.endpoints].")
        return self._endpoints[endpoint].rstrip("/") + path.format(name=quote(listing.name, safe="/@")), field

    def _ask(self, listing: Listing, drift: Drift) -> Probed:
        url, field = self._asked(listing, drift)
        response = self._get(url)
        try:
            found = json.loads(response.body)
            for key in field.split("."):
                found = found[key]
        except (ValueError, LookupError, TypeError, RecursionError):
            found = None
        value: Decimal | str
        if drift.count and type(found) is int and found >= 0:
            value = Decimal(found)
        elif drift.version and isinstance(found, str) and len(numbers := versions_in(found)) == 1:
            value = numbers[0]
        else:
            raise ProbeFailed(f"{url} gave no usable {field}.")
        return self._compared(drift, value, response, place=field, quote=str(value))

    def _read(self, url: str, claim: Claim, drift: Drift, window: int) -> Probed:
        try:
            page = read_page(self._get(url))
        except FetchError as error:
            raise ProbeFailed(str(error)) from error
        if find_directives(page.text) or find_directives(page.markup_text):
            raise ProbeFailed(f"{url} holds text that addresses the checker, so it has no vote.")
        if not drift.has_value:
            return self._judged(page, claim)
        if page.date and (self._today - page.date).days > max(window, 1):
            raise ProbeFailed(f"{url} is dated {page.date}, so it does not give today's value.")
        return self._value_on(page, claim, drift)

    def _value_on(self, page: Page, claim: Claim, drift: Drift) -> Probed:
        lang = "es" if detect_language(page.text) == "es" else "en"
        subject = set(map(fold, telling_words(drift.subject_in(claim.text))))
        stated = {
            other.count.value if other.count else other.version: (other, unit.quote)
            for unit in page.units
            for other in find_drifts(unit.text, self._today, lang)
            if other.metric == drift.metric and _is_about(subject, other, unit, page)
        }
        if len(stated) != 1:
            how_many = "more than one value" if stated else "no value"
            raise ProbeFailed(f"{page.url} gives {how_many} for it.")
        value, (other, sentence) = stated.popitem()
        claimed = drift.count.value if drift.count else drift.version
        # "Over 4,000" neither bears out 4,200 nor refutes it.
        if not drift.covers(value) and other.covers(claimed):
            raise ProbeFailed(f"{page.url} gives only a rough value for it.")
        return self._compared(drift, value, page, quote=sentence)

    def _judged(self, page: Page, claim: Claim) -> Probed:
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
        return Probed(holds, current, self._receipt(holds, page, quotes[0]))

    def _compared(
        self, drift: Drift, value: Decimal | str, read: Page | Response, quote: str, place: str = ""
    ) -> Probed:
        holds = drift.covers(value)
        current = f"{value:,.0f} {drift.metric}" if isinstance(value, Decimal) else f"version {value}"
        return Probed(holds, current, self._receipt(holds, read, quote, place))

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


def _is_about(subject: set[str], drift: Drift, unit: Unit, page: Page) -> bool:
    """The sentence names the subject and nobody else; or it names nobody, and its heading does."""
    said = telling_words(drift.subject_in(unit.text))
    if not said:
        return bool(subject) and subject <= set(words(unit.heading or page.title))
    names = {fold(word) for word in said if word[0].isupper()}
    return bool(subject) and names <= subject <= set(map(fold, said))
