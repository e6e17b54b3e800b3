"""What the flow asks of an engine: to find a text's claims, and to put them to evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from secondsource.agent.budget import Budget
from secondsource.schemas.claim import Claim, Lane, SetAside, Stretch
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import EngineName, Usage
from secondsource.schemas.verdict import Verdict

if TYPE_CHECKING:
    from secondsource.agent.claims.given import Given
    from secondsource.agent.inputs import Evidence, Request
    from secondsource.graphstore.graph.language.reader import Reader
    from secondsource.tools.documents.sources.records import Source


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
    routed: dict[Claim, tuple[Lane, Verdict]]
    """A claim that touches none of the evidence is in the web lane, at level 3."""
    given: "Given"
    about_tables: frozenset[Claim] = frozenset()
    """Claims that may concern the tables, whatever their lane. The caller's sources get no say on them."""
    takes_assertions: bool = True
    """Whether the engine looks at the caller's assertions at all."""


class Engine(Protocol):
    @property
    def name(self) -> EngineName: ...

    @property
    def model_name(self) -> str:
        """As in `Report.model`."""

    @property
    def budget(self) -> Budget:
        """What this check's web searches are paid from. The web lane asks for it once in a check."""

    @property
    def usage(self) -> Usage: ...

    @property
    def judges_at_once(self) -> int:
        """How many threads may be in `judge` together."""

    def start_check(self) -> None:
        """Renew the budget and the usage. The flow calls it before each check or extraction."""

    def extract(self, request: "Request", reader: "Reader") -> Extraction:
        """The claims in the order of the text, triaged."""

    def verify(self, request: "Request", evidence: "Evidence") -> Verified:
        """Extract the claims, and check them against the brains, tables, edges and sources.

        The caller's `progress` is told "Checking N claims" between the two.
        """

    def judge(
        self, claims: Sequence[Claim], sources: Sequence["Source"], text: str, lang: str, reader: "Reader"
    ) -> list[Verdict]:
        """A verdict for each claim against these sources alone, with receipts of the path "source".

        A failure leaves its claims unchecked, and is not raised.

        Args:
            text: The document that the claims stand in. It is empty where they were reworded for the web.
            reader: One with no brain.
        """

    def is_colour(self, claim: Claim, reader: "Reader") -> bool:
        """Whether an English claim that it let through is only the author's impression."""

    def are_public(
        self, claims: Sequence[Claim], text: str, public_names: Sequence[str]
    ) -> list[bool | EngineError]:
        """Whether each may be searched for on the web. The web lane's own rules have let them through."""

    def close(self) -> None: ...
