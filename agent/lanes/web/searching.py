"""The queries for a claim, and all of a check's time on the network: searches and links, then found pages."""

import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date
from itertools import zip_longest

from secondsource.agent.budget import Budget
from secondsource.agent.lanes.web.wording import names_in
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.terms import terms
from secondsource.tools.text.words import quotations, word_lists
from secondsource.tools.values.dates import find_figures
from secondsource.tools.web.errors import FetchError, NoSuchHost
from secondsource.tools.web.fetching import Fetcher, Response
from secondsource.tools.web.search import Results, Searcher

# Only words pass, so that a document cannot slip in a search operator.
_WORD = re.compile(r"[^\W_]+(?:[-.,'’][^\W_]+)*")
_POSSESSIVE = re.compile(r"['’]s\b")
_SHORTEST_QUOTATION = 4
_MOST_WORDS = 24
_MOST_NAMES = 3
# With the doubts, this stays under Wikipedia's limit of 300.
_MOST_CHARACTERS = 250


def queries_for(claim: str, lang: str, today: date, english: English, needs_every_word: bool) -> list[str]:
    """`needs_every_word` is for a search that finds only the pages that hold the whole query."""
    doubts, suffix = word_lists(__package__, "wording")["doubts"], "es" if lang == "es" else "en"
    # A page with the right figure does not hold the wrong one.
    blanked = list(claim)
    for figure in find_figures(claim, today):
        blanked[figure.start : figure.end] = " " * (figure.end - figure.start)
    stated, unfigured = _keywords(claim, lang), _keywords("".join(blanked), lang)
    against = unfigured if unfigured != stated else f"{stated} {doubts[suffix]}"
    if spoken := spoken_words(claim):
        stated, against = _phrase(spoken[0]), f"{stated} {doubts[f'quotation_{suffix}']}"
    if needs_every_word:
        names = dict.fromkeys(_phrase(claim[start:end]) for start, end in names_in(claim, english))
        against = " OR ".join(list(names)[:_MOST_NAMES]) or unfigured
    return list(dict.fromkeys(query for query in (stated, against) if stated and query))


def spoken_words(claim: str) -> list[str]:
    """Its quotations, without the titles and terms that also stand between quotation marks."""
    return [quoted for quoted in quotations(claim) if len(quoted.split()) >= _SHORTEST_QUOTATION]


def _keywords(text: str, lang: str) -> str:
    found = _WORD.findall(_POSSESSIVE.sub("", text))
    return _cut(list(dict.fromkeys(word for word in found if terms(word, lang))))


def _phrase(text: str) -> str:
    return f'"{_cut(_WORD.findall(text))}"'


def _cut(found: list[str]) -> str:
    whole = f"{' '.join(found[:_MOST_WORDS])} "
    return whole[:_MOST_CHARACTERS].rpartition(" ")[0]


@dataclass(frozen=True)
class Visit:
    """What came of one URL."""

    url: str
    response: Response | None = None
    problem: str = ""
    is_gone: bool = False
    """With a response, that is the archive's copy."""
    archive: Results | None = None

    @property
    def is_dead(self) -> bool:
        """Gone, and the archive has answered that it holds no copy."""
        return self.archive is not None and not (self.archive.urls or self.archive.error)


@dataclass(frozen=True)
class Gathered:
    results: dict[str, Results]
    visits: dict[str, Visit]


def gather(
    queries: Iterable[str],
    links: Iterable[str],
    lang: str,
    searcher: Searcher,
    fetcher: Fetcher,
    budget: Budget,
) -> Gathered:
    pool = ThreadPoolExecutor(fetcher.settings.concurrency, thread_name_prefix="web")
    try:
        searches = {
            query: pool.submit(searcher.search, query, lang, budget) for query in dict.fromkeys(queries)
        }
        visits = {url: pool.submit(_visit, url, searcher, fetcher) for url in _by_turns(links)}
        results = {query: _without_fragments(search.result()) for query, search in searches.items()}
        found = (url for each in results.values() for url in each.urls if url not in visits)
        visits |= {url: pool.submit(_visit, url, searcher, fetcher) for url in _by_turns(found)}
        return Gathered(results, {url: visit.result() for url, visit in visits.items()})
    finally:
        # On an interrupt, what has not started is never sent.
        pool.shutdown(wait=False, cancel_futures=True)


def _without_fragments(results: Results) -> Results:
    return replace(results, urls=tuple(url.partition("#")[0] for url in results.urls))


def _by_turns(urls: Iterable[str]) -> list[str]:
    """One from each host in turn, so that the workers do not all wait on one host's pace."""
    by_host: dict[str, list[str]] = {}
    for url in dict.fromkeys(urls):
        by_host.setdefault(url.partition("//")[2].partition("/")[0], []).append(url)
    return [url for turn in zip_longest(*by_host.values()) for url in turn if url is not None]


def _visit(url: str, searcher: Searcher, fetcher: Fetcher) -> Visit:
    visit = _fetch(url, fetcher)
    if not visit.is_gone:
        return visit
    archive = searcher.archived(url)
    copy = _fetch(archive.urls[0], fetcher) if archive.urls else Visit(url, problem=archive.error)
    return Visit(url, copy.response, f"{visit.problem} {copy.problem}".strip(), True, archive)


def _fetch(url: str, fetcher: Fetcher) -> Visit:
    try:
        response = fetcher.get(url)
    except FetchError as error:
        return Visit(url, problem=str(error), is_gone=isinstance(error, NoSuchHost))
    if response.ok:
        return Visit(url, response)
    return Visit(url, problem=f"It answered with status {response.status}.", is_gone=response.is_gone)
