"""All of a check's time on the network: the searches and links at once, then the pages that were found."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import zip_longest

from secondsource.agent.budget import Budget
from secondsource.tools.web.errors import FetchError, NoSuchHost
from secondsource.tools.web.fetching import Fetcher, Response
from secondsource.tools.web.search import Results, Searcher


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
