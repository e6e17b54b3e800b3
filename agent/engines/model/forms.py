"""The shapes of a model's answers. The API takes few optional fields, and needs the required ones first."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

# The case of an enum's value can drift.
_Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

ResultType = Literal["number", "date", "name", "list", "direction"]
Qualifier = Literal[
    "exact", "about", "nearly", "just_under", "just_over", "over", "under", "at_least", "at_most", "includes"
]
SentenceKind = Literal["claims", "opinion", "forecast", "rhetoric", "code", "context"]
Stance = Literal["supported", "contradicted", "disputed", "unsupported"]
Drift = Literal[
    "", "wrong_number", "wrong_date", "invented_date", "invented_price", "invented_cause", "invented_detail",
    "changed_detail", "altered_quote", "swapped_attribution", "moved_location", "metric_conflation",
    "superlative_upgrade", "dropped_qualifier", "wrong_order", "negation", "wrong_citation",
    "unverified_as_fact",
]  # fmt: skip


class Answer(BaseModel):
    id: str


class ResultForm(BaseModel):
    words: str
    type: Annotated[ResultType, _Lower]
    qualifier: Annotated[Qualifier, _Lower] = "exact"
    value: str = ""


class ClaimForm(BaseModel):
    wording: str
    results: list[ResultForm]
    quote: str = ""
    hedged: bool = False
    authorship: bool = False


class SentenceForm(Answer):
    kind: Annotated[SentenceKind, _Lower]
    claims: list[ClaimForm] = []
    uses: list[str] = []


class LeftoverForm(Answer):
    claims: list[ClaimForm]


class QueryForm(BaseModel):
    database: str
    question: str
    sql: str
    second: str = ""
    rival: str = ""


class PlanForm(Answer):
    queries: list[QueryForm]
    obstacle: str = ""


class WidePlanForm(PlanForm):
    more: list[str] = []


class RulingForm(Answer):
    ok: bool
    objection: str = ""


class LinkForm(BaseModel):
    words: str
    found: list[str]
    formula: str = ""


class ReadingForm(Answer):
    stance: Annotated[Stance, _Lower]
    confirming: list[str] = []
    contradicting: list[str] = []
    links: list[LinkForm] = []
    independent: list[str] = []
    drift: Annotated[Drift, _Lower] = ""
    note: str = ""


class NameForm(Answer):
    means: list[str]
