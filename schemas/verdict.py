"""What checking one claim found."""

from enum import IntEnum, StrEnum
from typing import Literal

from secondsource.schemas.assertion import Assertion
from secondsource.schemas.base import Value
from secondsource.schemas.claim import Claim, LaneName
from secondsource.schemas.edit import TrueValue
from secondsource.schemas.table_assertion import TableAssertion


class Level(IntEnum):
    VERIFIED = 1
    LIKELY_ACCURATE = 2
    UNVERIFIED = 3
    DISPUTED = 4
    LIKELY_INACCURATE = 5
    FALSE = 6

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


class Reason(StrEnum):
    """Why a claim is at level 3."""

    NOT_COVERED = "not_covered"
    AMBIGUOUS = "ambiguous"
    CANNOT_PLAN = "cannot_plan"
    COLOUR = "colour"


Stance = Literal["confirms", "contradicts", "context"]


class Receipt(Value):
    """Evidence that code can replay: a quote cut from a file, or a query with its result."""

    path: Literal["graph", "pages", "source", "sql", "fold", "edges", "web", "lane"]
    stance: Stance
    source: str = ""
    """The file that was quoted."""
    line: int | None = None
    place: str = ""
    """Where it stands, if a line does not say: a page, a time, a field."""
    speaker: str = ""
    date: str = ""
    quote: str = ""
    query: str = ""
    result: str = ""
    url: str = ""
    """Where a web page was read: after any redirects, or in an archive."""
    fetched: str = ""
    """When, in ISO 8601."""
    sha256: str = ""
    """Of the page as it was served."""
    from_caller: bool = False
    """The text's producer handed this source in with it."""
    rank: str = ""
    """Its kind of site, such as primary or journalism."""
    definition: str = ""
    """The definitions, kept in review, of the terms that its claim uses."""


class Diagnosis(Value):
    """The slip that would yield a refuted figure. It never changes a level."""

    kind: str
    explanation: str


class PossibleReading(Value):
    """One thing that an ambiguous claim may mean."""

    question: str
    value: str
    """What the evidence gives on it, as a sentence."""
    holds: bool | None = None
    """Whether the claim is then right. None if the evidence does not say."""
    assertions: tuple[Assertion | TableAssertion, ...] = ()
    query: str = ""
    """A model's SQL. Where there is any, the assertions only describe it."""
    term: str = ""
    """The claim's word for the figure, if the engine knows which it is."""
    definition: str = ""
    """The figure without this claim's period and subject, as in `tables.metrics`. Empty if it has none."""


class Signature(Value):
    who: str
    when: str
    """In ISO 8601."""
    why: str


class Verdict(Value):
    level: Level | None = None
    """None is unchecked, and the notes say why."""
    reason: Reason | None = None
    question: str = ""
    """The assertion in plain words."""
    assertions: tuple[Assertion | TableAssertion, ...] = ()
    assumptions: tuple[str, ...] = ()
    receipts: tuple[Receipt, ...] = ()
    notes: tuple[str, ...] = ()
    """What the evidence holds instead, or what kept the checker from deciding."""
    drift: str = ""
    """How the text strayed from its source, such as invented_price."""
    diagnosis: Diagnosis | None = None
    instead: tuple[tuple[TrueValue, ...], ...] = ()
    """For each part that the evidence contradicts, the values that would each put it right."""
    cure: str = ""
    """What the author or operator can do about it."""
    unattested: tuple[str, ...] = ()
    """Names, dates, figures and quotations that no evidence attests."""
    readings: tuple[PossibleReading, ...] = ()
    question_by: Signature | None = None
    """The person who wrote or chose the question, in place of the engine."""


class Approval(Signature):
    """A person's decision to let a claim stand. It is no verification, and the level stays."""

    kind: Literal["confirmed", "not_a_claim"] = "confirmed"


class CheckedClaim(Claim, Verdict):
    approval: Approval | None = None

    @property
    def rests_on_a_person(self) -> bool:
        """Whether it stands only by an approval, or by a question that a person put."""
        is_borne_out = self.level is not None and self.level <= Level.LIKELY_ACCURATE
        return self.approval is not None or (self.question_by is not None and is_borne_out)

    @property
    def hard_fail(self) -> bool:
        return self.lane is LaneName.DATA and self.level is not None and self.level >= Level.LIKELY_INACCURATE
