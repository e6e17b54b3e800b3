"""The shapes of Claude's plans for tables."""

from typing import Annotated, Literal

from pydantic import BaseModel

from secondsource.agent.claude.forms import Lower
from secondsource.schemas.table_assertion import Ask, Function, Operator, Summary


class ConditionForm(BaseModel):
    of: str
    op: Annotated[Operator, Lower] = "is"
    values: list[str] = []


class FigureForm(BaseModel):
    function: Annotated[Function, Lower]
    table: str
    of: str = ""
    where: list[ConditionForm] = []
    without: list[ConditionForm] = []
    per: str = ""
    having: list[ConditionForm] = []
    then: Annotated[Summary, Lower] = ""


class TableAssertionForm(BaseModel):
    ask: Annotated[Ask, Lower]
    figure: FigureForm | None = None
    baseline: FigureForm | None = None
    order: Annotated[Literal["highest", "lowest"], Lower] = "highest"
    position: int = 1
    allows_ties: bool = False
    negated: bool = False
    queries: list[str] = []
    unit: str = ""
    answers: list[int] = []


class TableReadingForm(BaseModel):
    assertions: list[TableAssertionForm]
    assumptions: list[str] = []


class TablePlanForm(BaseModel):
    number: int
    readings: list[TableReadingForm]


class TablePlans(BaseModel):
    plans: list[TablePlanForm]
