"""The shapes of the tools' answers. A field that would be empty is left out."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from secondsource.schemas.report import AssertionOutcome, Decision, Severity


class Change(BaseModel):
    replace: str
    now: str = Field(alias="with")
    at: int


class UnreadClaim(BaseModel):
    claim: int
    quote: str
    why: str = ""


class Task(BaseModel):
    severity: Severity
    where: str
    problem: str
    claim: int | None = None
    quote: str = ""
    asked: str = ""
    edit: Change | None = None
    fix: str = ""
    unread: list[UnreadClaim] = []


class ReadingRequest(BaseModel):
    id: str
    instructions: str
    input: dict[str, Any]
    reply_schema: dict[str, Any]


class Summary(BaseModel):
    decision: Decision
    next: str
    claims: str
    run: str
    mend: list[Task] = []
    unchecked: list[str] = []
    findings_not_shown: int = 0
    assertions: list[AssertionOutcome] = []
    warnings: list[str] = []
    requests: list[ReadingRequest] = []


class Standing(BaseModel):
    status: Literal["settled", "waiting", "outdated"]
    next: str
    text: str = ""
    open: list[str] = []


class Details(BaseModel, extra="allow"):
    """Further findings, or one claim with its level and receipts."""

    findings: list[Task] = []
    findings_not_shown: int = 0
    level: str = ""
    receipts: list[dict[str, Any]] = []


class Description(BaseModel, extra="allow"):
    brains: list[dict[str, Any]] = []
    databases: list[dict[str, Any]] = []
    sources: list[str] = []
    web: bool = False
