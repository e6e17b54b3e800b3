"""The report that every front door returns."""

import hashlib
from typing import Literal

from secondsource.schemas.base import Value
from secondsource.schemas.claim import SetAside, Stretch
from secondsource.schemas.edit import Edit
from secondsource.schemas.errors import SecondsourceError
from secondsource.schemas.profile import ProfileOutcome
from secondsource.schemas.verdict import CheckedClaim

Decision = Literal["ship", "block", "incomplete"]
Confidence = Literal["HIGH", "MEDIUM", "LOW"]
Severity = Literal["P0", "P1", "P2"]
EngineName = Literal["local", "claude", "model"]
"""The engine is "claude" for a model at Anthropic's own API, and "model" for any other."""


def sha256_of(text: str) -> str:
    """As in `Report.text_sha256`."""
    return hashlib.sha256(text.encode()).hexdigest()


class Finding(Value):
    id: str
    severity: Severity
    claim: int | None
    """The claim's number; None where the finding concerns the whole document."""
    location: str
    problem: str
    fix: str
    places: tuple[Stretch, ...] = ()
    """Where it is, if not at a claim: the two sides of a contradiction, or what breaks a profile's rule."""
    edit: Edit | None = None
    """A proposal, where one is safe. It is a correction only once its result has been checked."""


class Correction(Value):
    was: str
    now: str
    source: str


class Usage(Value):
    requests: int = 0
    input_tokens: int = 0
    """All input, whether or not the provider's prompt cache served it."""
    cached_input_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0
    """Web searches that were sent. Where a model ran them, its requests and tokens are counted above."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class Query(Value):
    """What a search provider or the archive was asked."""

    provider: str
    text: str
    claims: tuple[int, ...] = ()
    """The numbers of the claims that it was for."""
    cached: bool = False
    """An earlier check sent it, and this one used that answer."""
    error: str = ""


class AssertionOutcome(Value):
    """What became of an assertion that the text's producer handed in."""

    quote: str
    outcome: Literal["used", "replaced", "refused", "unused"]
    why: str = ""

    @property
    def warning(self) -> str:
        """Empty for one that was used."""
        return (
            ""
            if self.outcome == "used"
            else f"The assertion for “{self.quote}” was {self.outcome}. {self.why}"
        )


class Report(Value):
    schema_version: Literal[1] = 1
    decision: Decision
    confidence: Confidence
    hard_fails: int
    text_sha256: str
    engine: str
    """An `EngineName`, or the name of a user's own engine."""
    model: str = ""
    """The model that read the text, as PROVIDER/NAME or by its own identity. Empty if none did."""
    claims: tuple[CheckedClaim, ...] = ()
    findings: tuple[Finding, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    corrections: tuple[Correction, ...] = ()
    warnings: tuple[str, ...] = ()
    queries: tuple[Query, ...] = ()
    assertions: tuple[AssertionOutcome, ...] = ()
    profile: ProfileOutcome | None = None
    usage: Usage = Usage()

    def raise_unless_ships(self) -> None:
        if self.decision != "ship":
            raise NotShippable(self)


class NotShippable(SecondsourceError):
    """The gate is shut. `report` says why."""

    def __init__(self, report: Report) -> None:
        self.report = report
        problems = [finding.problem for finding in report.findings if finding.severity != "P2"]
        problems += [f"Claim {claim.number} is unchecked." for claim in report.claims if claim.level is None]
        super().__init__(f"The decision is {report.decision}. {' '.join(problems[:3])}".strip())

    def __reduce__(self) -> tuple[type["NotShippable"], tuple[Report]]:
        return type(self), (self.report,)
