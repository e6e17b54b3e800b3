"""The five parts that a user can replace or add to: `Model`, `Engine`, `Store`, `Lane`, `Check`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple, Protocol, TypeVar, runtime_checkable

from pydantic import BaseModel

from secondsource.agent.budget import Budget
from secondsource.agent.inputs import Evidence, Extraction, Request, Verified
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.graphstore.tables.store import Store as Store
from secondsource.schemas.claim import Claim, LaneName, Stretch
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import Finding, Query, Severity, Usage
from secondsource.schemas.settings import ProviderSettings
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Receipt, Verdict
from secondsource.tools.documents.blocks import line_number
from secondsource.tools.documents.sources.records import Source

Reply = TypeVar("Reply", bound=BaseModel)


class CutOff(EngineError):
    """The request or its reply was too long. A smaller batch may fit."""


@runtime_checkable
class Model(Protocol):
    """Serves one check at a time, from any number of threads."""

    @property
    def identity(self) -> str:
        """Tells this model's remembered answers from any other's. It holds no key."""

    @property
    def usage(self) -> Usage:
        """Every attempt since `start_check`, failed ones included."""

    def start_check(self) -> None:
        """Renews the budget."""

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        """One whole, valid reply, or an EngineError. The system blocks that change least come first."""

    def close(self) -> None: ...


@runtime_checkable
class Budgeted(Protocol):
    """A model whose budget a check's web searches share."""

    @property
    def budget(self) -> Budget: ...


@runtime_checkable
class Engine(Protocol):
    """Finds a text's claims and puts them to the evidence. A subclass need give only the first three."""

    name: str
    """As in `Report.engine`."""

    def extract(self, request: Request, reader: Reader) -> Extraction:
        """The claims, in the order of the text."""

    def judge(
        self, claims: Sequence[Claim], sources: Sequence[Source], text: str, lang: str, reader: Reader
    ) -> list[Verdict]:
        """A verdict for each claim against these sources alone, with receipts of the path "source".

        A failure leaves its claims unchecked, and is not raised.

        Args:
            text: The document that the claims stand in. It is empty where they were reworded for the web.
            reader: One with no brain.
        """

    model_name: str = ""
    """As in `Report.model`."""
    judges_at_once: int = 1
    """How many threads may be in `judge` together."""

    @property
    def usage(self) -> Usage:
        """Since `start_check`."""
        return Usage()

    @property
    def budget(self) -> Budget:
        """What this check's web searches are paid from. The web lane asks for it once in a check."""
        return Budget(ProviderSettings().budget)

    def start_check(self) -> None:
        """Renews the budget and the usage, before each check or extraction."""
        return

    def verify(self, request: Request, evidence: Evidence) -> Verified:
        """Extracts the claims, and checks them against the user's own evidence: by default, the sources."""
        extraction, sources = self.extract(request, evidence.reader), evidence.holdings.sources
        claims, lane = extraction.claims, LaneName.SOURCE if sources else LaneName.WEB
        verdicts = [Verdict(level=Level.UNVERIFIED, reason=Reason.NOT_COVERED)] * len(claims)
        if sources:
            verdicts = self.judge(claims, sources, request.text, request.lang, evidence.reader)
        routed = {claim: (lane, verdict) for claim, verdict in zip(claims, verdicts, strict=True)}
        return Verified(extraction, routed, takes_assertions=False)

    def is_colour(self, claim: Claim, reader: Reader) -> bool:
        """Whether an English claim that it let through is only the author's impression."""
        return False

    def are_public(
        self, claims: Sequence[Claim], text: str, public_names: Sequence[str]
    ) -> list[bool | EngineError]:
        """Whether each may be searched for on the web. The web lane's own rules have let them through."""
        return [True] * len(claims)

    def close(self) -> None:
        return


@dataclass(frozen=True)
class Remark:
    """A lane's finding, made before the claims are numbered."""

    severity: Severity
    about: Stretch | None
    problem: str
    fix: str


@dataclass
class Context:
    """One check, as its lanes and checks see it. They add to it whatever else the report should say."""

    request: Request
    evidence: Evidence
    engine: Engine
    verified: Verified
    lanes: dict[Claim, LaneName] = field(default_factory=dict)
    """For each claim that a lane has taken from the one in which the engine put it."""
    remarks: list[Remark] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    searches: list[tuple[Query, list[Claim]]] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    """Beside the engine's."""
    explained: set[int] = field(default_factory=set)
    """The numbers of the claims for which a check's finding takes the place of the gate's."""

    @property
    def text(self) -> str:
        return self.request.text

    @property
    def lang(self) -> str:
        return self.request.lang

    @property
    def today(self) -> date:
        return self.evidence.reader.today

    def lane_of(self, claim: Claim) -> LaneName:
        return self.lanes.get(claim) or self.verified.routed[claim][0]

    def finding(
        self, problem: str, fix: str, at: Stretch | None = None, severity: Severity = "P1"
    ) -> Finding:
        """One about a claim, a stretch of the text, or by default all of it. P0 and P1 block."""
        location = f"Line {line_number(self.text, at.start)}" if at else "Whole document"
        if isinstance(at, Claim) and at.section:
            location = f"{at.section}, {location.lower()}"
        return Finding(
            id="",
            severity=severity,
            claim=at.number or None if isinstance(at, Claim) else None,
            location=location,
            problem=problem,
            fix=fix,
            places=(Stretch(start=at.start, end=at.end),) if at and not isinstance(at, Claim) else (),
        )


class Replay(NamedTuple):
    """What became of a receipt when it was tried again."""

    status: Literal["holds", "changed", "skipped"]
    detail: str = ""


@runtime_checkable
class Lane(Protocol):
    """Evidence that hears the claims after the engine has put them to the stores and sources."""

    def verify(self, context: Context, verdicts: Mapping[Claim, Verdict]) -> Mapping[Claim, Verdict]:
        """New verdicts for the claims on which it has something to say. `verdicts` are those so far."""

    def replay(self, receipt: Receipt) -> Replay | None:
        """Tries one of its receipts against the evidence as it is now. None if the receipt is another's."""


@runtime_checkable
class Check(Protocol):
    """Asks something of a document that no single claim's evidence settles."""

    def run(self, context: Context, claims: list[CheckedClaim]) -> Iterable[Finding]:
        """Its findings, without ids."""
