"""The shapes of Claude's replies. The API allows no recursion, and few optional or union fields."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from secondsource.schemas.assertion import Kind
from secondsource.schemas.claim import AsideReason

# The case of an enum's value can drift.
Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class FoundClaim(BaseModel):
    quote: str
    wording: str
    answers: list[str]


class FoundAside(BaseModel):
    quote: str
    reason: Annotated[AsideReason, Lower]


class Extracted(BaseModel):
    claims: list[FoundClaim]
    set_aside: list[FoundAside]


class LinkForm(BaseModel):
    source: str
    relation: str
    target: str
    role: str = ""
    tense: Annotated[Literal["now", "ended", "ever"], Lower]
    negated: bool = False


class FilterForm(BaseModel):
    of: str
    attribute: str
    op: Annotated[Literal["is", "is_not", "under", "at_most", "over", "at_least", "during"], Lower] = "is"
    values: list[str]


class MeasureForm(BaseModel):
    function: Annotated[Literal["value", "count", "sum", "average", "min", "max"], Lower] = "value"
    of: str
    attribute: str = ""
    event: str = ""


class AssertionForm(BaseModel):
    kind: Annotated[Kind, Lower]
    links: list[LinkForm] = []
    filters: list[FilterForm] = []
    subject: str = ""
    measure: MeasureForm | None = None
    baseline: MeasureForm | None = None
    order: Annotated[Literal["highest", "lowest"], Lower] = "highest"
    position: int = 1
    negated: bool = False
    answer: int = 0


class ReadingForm(BaseModel):
    assertions: list[AssertionForm]


class PlanForm(BaseModel):
    number: int
    readings: list[ReadingForm]


class Plans(BaseModel):
    plans: list[PlanForm]


class JudgementForm(BaseModel):
    number: int
    stance: Annotated[Literal["supported", "contradicted", "disputed", "unsupported"], Lower]
    cited: list[int]


class Judgements(BaseModel):
    judgements: list[JudgementForm]
