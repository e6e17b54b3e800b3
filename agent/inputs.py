"""What one check is given: the request, and the evidence as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from secondsource.agent.claims.given import Caller
from secondsource.agent.holdings import Holdings
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.freshness import FreshnessSettings

if TYPE_CHECKING:
    from secondsource.agent.lanes.web.lane import WebLane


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
    web: "WebLane | None" = None
    freshness: FreshnessSettings = field(default_factory=FreshnessSettings)
    warnings: Sequence[str] = ()
    """About the settings."""

    def brains_for(self, text: str) -> list[Reader]:
        """The brains' readers. The one that knows most of the text's names comes first."""
        brains = list(self.holdings.brains)
        if len(brains) > 1:
            brains.sort(key=lambda reader: -reader.names_known(text))
        return brains
