"""A fetched page as evidence: read once, and judged on its own."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

from secondsource.agent.claims.directives import find_directives
from secondsource.agent.lanes.web.wording import cues
from secondsource.agent.protocols import Engine
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Verdict
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.text.terms import exact, terms
from secondsource.tools.text.vocabulary import detect_language
from secondsource.tools.text.words import fold, visible, words
from secondsource.tools.web.pages import Page

_SHINGLE = 6
_SAMPLE = 5000


@dataclass(frozen=True, eq=False)
class FetchedPage:
    page: Page

    @cached_property
    def source(self) -> Source:
        page = self.page
        # A page's own footnote numbers are not the document's.
        units = tuple(
            replace(unit, label="", heading=_under(page.title, unit.heading)) for unit in page.units
        )
        lang = detect_language(self._text[:_SAMPLE])
        return Source(page.url, units, url=page.url, date=str(page.date or ""), sha256=page.sha256, lang=lang)

    @cached_property
    def instruction(self) -> str:
        """The first words, seen or hidden, that address the checker."""
        text, _ = visible(f"{self._text}\n{self.page.markup_text}")
        found = [text[start:end] for start, end in find_directives(text)]
        found += [each[0] for each in cues("planted", " ".join(text.split()))]
        return " ".join(found[0].split()) if found else ""

    @cached_property
    def shingles(self) -> frozenset[int]:
        return shingles(self._text, _SHINGLE)

    def share_of(self, claim: str, lang: str) -> float:
        """How much of a claim's wording the page holds."""
        wanted = set(terms(claim, lang)) | set(terms(claim, self.source.lang))
        return len(wanted & self._terms) / max(len(wanted), 1)

    def surroundings(self, quotes: Collection[str]) -> str:
        """These sentences, with their headings and the sentences beside them."""
        units = self.page.units
        places = [at for at, unit in enumerate(units) if unit.quote in quotes]
        near = (unit for at in places for unit in units[max(at - 1, 0) : at + 2])
        return " ".join([*(units[at].heading for at in places), *(unit.text for unit in near)])

    def says(self, wording: str) -> bool:
        return exact(wording) in exact(self._text)

    @cached_property
    def _text(self) -> str:
        return f"{self.page.title}\n{self.page.text}"

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset(terms(fold(self._text), self.source.lang))


def _under(title: str, heading: str) -> str:
    """Under "History", "it opened in 1932" is about what the title names."""
    return f"{title}: {heading}" if title and heading and heading not in title else heading or title


def shingles(text: str, length: int) -> frozenset[int]:
    """Every run of so many words. A shorter text is one run."""
    found = words(text)
    return frozenset(hash(tuple(found[at : at + length])) for at in range(max(len(found) - length + 1, 1)))


def judge_pages(
    asked: Mapping[FetchedPage, Sequence[Claim]], lang: str, engine: Engine, reader: Reader
) -> dict[tuple[FetchedPage, Claim], Verdict]:
    """What each page says of each claim that is put to it."""

    def verdicts(fetched: FetchedPage) -> list[Verdict]:
        return engine.judge(asked[fetched], [fetched.source], "", lang, reader)

    with ThreadPoolExecutor(engine.judges_at_once) as pool:
        # In the calling thread where one at a time will do, so that an interrupt ends it.
        judged = list(pool.map(verdicts, asked) if engine.judges_at_once > 1 else map(verdicts, asked))
    return {
        (fetched, claim): verdict
        for fetched, each in zip(asked, judged, strict=True)
        for claim, verdict in zip(asked[fetched], each, strict=True)
    }
