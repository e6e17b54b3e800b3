"""Claims, and the stretches of a document that are not claims."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from secondsource.schemas.assertion import Assertion
from secondsource.schemas.base import Value
from secondsource.schemas.table_assertion import TableAssertion


class LaneName(StrEnum):
    DATA = "data"
    SOURCE = "source"
    WEB = "web"


class Category(StrEnum):
    HARM = "harm"
    FIGURE = "figure"
    QUOTATION = "quotation"
    THESIS = "thesis"
    SUPERLATIVE = "superlative"
    DATE = "date"
    ORIGIN = "origin"
    DEAL = "deal"
    METRIC = "metric"
    LAUNCH = "launch"
    DESCRIPTION = "description"
    BACKGROUND = "background"


class RedFlag(StrEnum):
    ROUND_NUMBER = "round_number"
    BARE_SUPERLATIVE = "bare_superlative"
    VAGUE_ATTRIBUTION = "vague_attribution"
    NEAT_ANECDOTE = "neat_anecdote"
    FOUNDING_MYTH = "founding_myth"
    SECOND_HAND_QUOTE = "second_hand_quote"
    PERCENTAGE_WITHOUT_BASE = "percentage_without_base"
    INTERESTED_SOURCE = "interested_source"
    RECYCLED_STATISTIC = "recycled_statistic"
    COMMON_KNOWLEDGE = "common_knowledge"


class AsideReason(StrEnum):
    OPINION = "opinion"
    FORECAST = "forecast"
    RHETORIC = "rhetoric"
    CODE = "code"
    STRUCK = "struck"


class Stretch(Value):
    """Characters of the document as given, markup included."""

    start: int
    end: int

    def overlaps(self, other: "Stretch") -> bool:
        return self.start < other.end and other.start < self.end


class SetAside(Stretch):
    text: str
    reason: AsideReason


class Claim(Stretch):
    text: str
    """Self-contained wording: pronouns, headings and column headers are resolved."""
    number: int = 0
    id: str = ""
    """Stable across edits elsewhere in the document."""
    section: str = ""
    lane: LaneName = LaneName.DATA
    category: Category = Category.DESCRIPTION
    priority: Literal[1, 2, 3] = 3
    """1 is checked first."""
    red_flags: tuple[RedFlag, ...] = ()
    hedged: bool = False
    editorial: str = ""
    """The provenance given by the editorial mark that holds it."""
    origin: Literal["engine", "cross_check", "caller", "caller_reading"] = "engine"
    """Who found it. The text's producer may have quoted it, or have answered the requests about it."""
    answers: tuple[str, ...] = Field(default=(), exclude=True)
    """The words of `text` that a planner must not see: the claimed figure, winner or direction."""
    context: tuple[str, ...] = Field(default=(), exclude=True)
    """The pages that the document has in mind at this point, nearest first."""


class GivenClaim(Value):
    """A claim that the document's producer hands in."""

    quote: str
    assertion: Assertion | TableAssertion | None = None


class Production(Value):
    """How the text, or one quoted part of it, was made. That path never counts as a check."""

    method: Literal["synthesis", "search", "graph", "pages", "sql"]
    query: str | None = None
    quote: str | None = None
