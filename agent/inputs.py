"""What one check is given: the request, and the evidence as it is now."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from secondsource.agent.given import Caller
from secondsource.agent.lanes.given_sources import GivenSources
from secondsource.agent.web.holdings import Holdings
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.tools.models.entailment import Entailment

if TYPE_CHECKING:
    from secondsource.agent.edges.lane import EdgeLane
    from secondsource.agent.lanes.given_tables import GivenTables
    from secondsource.agent.web.lane import WebLane
    from secondsource.graphstore.derive.derivation import Deriver


@dataclass(frozen=True)
class Request:
    text: str
    lang: str = "en"
    produced_by: Sequence[Production] = ()
    claims: Sequence[GivenClaim] = ()
    caller: Caller = field(default_factory=Caller)


@dataclass(frozen=True)
class Evidence:
    reader: Reader
    """One with no brain."""
    brains: Sequence["Deriver"] = ()
    tables: Sequence["GivenTables"] = ()
    edges: "EdgeLane | None" = None
    sources: GivenSources | None = None
    web: "WebLane | None" = None
    entailment: Callable[[str], Entailment] | None = None
    """For sources that come with the request."""
    freshness: FreshnessSettings = field(default_factory=FreshnessSettings)
    warnings: Sequence[str] = ()
    """About the settings."""

    @property
    def holdings(self) -> Holdings:
        return Holdings(
            [deriver.reader for deriver in self.brains],
            [tables.store for tables in self.tables],
            self.edges.edges if self.edges else (),
            self.sources.sources if self.sources else (),
        )
