"""What one check is given, and what an engine makes of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from secondsource.agent.holdings import Holdings
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion
from secondsource.schemas.claim import Claim, GivenClaim, LaneName, Production, SetAside, Stretch
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.lessons import Definition
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import Verdict
from secondsource.tools.documents.sources.records import Source

if TYPE_CHECKING:
    from secondsource.tools.web.fetching import Fetcher

Given = Mapping[tuple[int, int], set[Assertion | TableAssertion]]
"""The caller's assertions for each span."""
Routed = tuple[LaneName, Verdict]


@dataclass(frozen=True)
class Caller:
    """Who asks for a check: what they bring with it, and what they may do."""

    sources: Sequence[Source] = ()
    are_sources_trusted: bool = False
    """Whether they can pass a claim although other evidence is configured."""
    may_mark_editorial: bool = True
    progress: Callable[[str], None] = lambda stage: None
    """It is told of each stage of the check."""
    page: str = ""
    writer: str = ""
    """For the audit log: the document's name, and who wrote this text."""
    is_logged: bool = True
    """False for a trial of an edit, which nobody may ever see."""
    reads: "Callable[[Verified, Request, Evidence], Verified] | None" = None
    """Adds the caller's own readings of what the engine left open."""


@dataclass(frozen=True)
class Request:
    text: str
    lang: str = "en"
    produced_by: Sequence[Production] = ()
    claims: Sequence[GivenClaim] = ()
    caller: Caller = field(default_factory=Caller)


@dataclass(frozen=True)
class Evidence:
    """The evidence itself. Each engine builds the indexes that it needs."""

    reader: Reader
    """One with no brain."""
    holdings: Holdings = field(default_factory=Holdings)
    fetcher: "Fetcher | None" = None
    """None unless the web is on."""
    freshness: FreshnessSettings = field(default_factory=FreshnessSettings)
    warnings: Sequence[str] = ()
    """About the settings."""
    has_more_lanes: bool = False
    """Whether the web, or a lane of the user's, hears the claims after the engine."""
    definitions: Sequence[Definition] = ()
    """Those that operators have kept, and that fit these stores. They add to the settings' metrics."""

    def brains_for(self, text: str) -> list[Reader]:
        """The brains' readers. The one that knows most of the text's names comes first."""
        brains = list(self.holdings.brains)
        if len(brains) > 1:
            brains.sort(key=lambda reader: -reader.names_known(text))
        return brains


@dataclass(frozen=True)
class Unread:
    stretch: Stretch
    why: str


@dataclass(frozen=True)
class Extraction:
    claims: tuple[Claim, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    unread: tuple[Unread, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verified:
    """A text's claims, and what the user's own evidence made of each."""

    extraction: Extraction
    """Its claims are the keys of `routed`, in order, and are triaged."""
    routed: dict[Claim, Routed]
    """A claim that touches none of the evidence is in the web lane, at level 3."""
    given: Given = field(default_factory=dict)
    about_tables: frozenset[Claim] = frozenset()
    """Claims that may concern the tables, whatever their lane. The caller's sources get no say on them."""
    takes_assertions: bool = True
    """Whether the engine looks at the caller's assertions at all."""
