"""The tools that an agent is offered. Nothing here can loosen the gate or approve a claim."""

from typing import Any, ClassVar

from pydantic import BaseModel, Field

from secondsource.schemas.base import Value
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.tool.outputs import Description, Details, Standing, Summary
from secondsource.tools.limits import DOCUMENT, Limit

_ENTRIES = Limit(1_000, "entries", "Pass only those that this draft needs.")
_OWN_SOURCES = Limit(10_000_000, "characters", "Pass only the passages that this draft draws on.")
_ANSWERS = Limit(5_000_000, "characters", "Answer the requests in several calls.")


class OwnSource(Value):
    name: str = ""
    text: str = ""
    path: str = Field(default="", description="A file in a readable folder, in place of text.")


class Call(Value):
    tool_name: ClassVar[str]
    output: ClassVar[type[BaseModel]]
    is_read_only: ClassVar[bool] = True
    """False if it stores a run."""

    @classmethod
    def definition(cls) -> dict[str, Any]:
        """In the shape of the Anthropic API."""
        schema = cls.model_json_schema()
        description = " ".join(schema.pop("description").split())
        return {"name": cls.tool_name, "description": description, "input_schema": schema}


class FactCheck(Call):
    """Check a draft against the evidence before you ship it. Ship only when the decision is "ship".
    If the result has `requests`, answer them with fact_check_answer. Otherwise make each listed edit, or
    mend the claim as its fix says, and call this again with the whole new text. Hedging does not get a
    wrong claim through. If a true claim still blocks, tell the user that it needs a person.
    """

    tool_name: ClassVar[str] = "fact_check"
    output: ClassVar[type[BaseModel]] = Summary
    is_read_only: ClassVar[bool] = False

    text: str = Field(default="", description="The whole draft: Markdown, plain text or a JSON object.")
    path: str = Field(default="", description="The draft's file, in place of text.")
    name: str = Field(
        default="",
        max_length=200,
        description="Optional. What a person would call the draft, in every revision.",
    )
    sources: tuple[OwnSource, ...] = Field(
        default=(),
        description="What you drew on that the configured evidence lacks. It cannot overrule that evidence, "
        "and a person may have to confirm what rests on it alone.",
    )
    claims: tuple[GivenClaim, ...] = Field(
        default=(),
        description="Optional. An exact quote from the draft, with the question that it answers. "
        "You get one assertion for each claim; a second sends it to a person.",
    )
    produced_by: tuple[Production, ...] = Field(
        default=(), description="Optional. The queries behind your figures, so that a slip can be explained."
    )

    def enforce_limits(self) -> None:
        DOCUMENT.enforce(len(self.text), "text")
        for name in ("sources", "claims", "produced_by"):
            _ENTRIES.enforce(len(getattr(self, name)), name)
        _OWN_SOURCES.enforce(sum(len(source.text) for source in self.sources), "sources")
        DOCUMENT.enforce(sum(len(claim.model_dump_json()) for claim in self.claims), "claims")
        DOCUMENT.enforce(sum(len(each.model_dump_json()) for each in self.produced_by), "produced_by")


class FactCheckAnswer(Call):
    """Answer the `requests` that a check gave you, all in one call. Follow each request's instructions.
    The result has further requests, or else the decision.
    """

    tool_name: ClassVar[str] = "fact_check_answer"
    output: ClassVar[type[BaseModel]] = Summary
    is_read_only: ClassVar[bool] = False

    run: str = Field(description="The run id that came with the requests.")
    answers: dict[str, dict[str, Any]] = Field(
        description="For each request's id, your reply: an object that fits its reply_schema."
    )

    def enforce_limits(self) -> None:
        _ENTRIES.enforce(len(self.answers), "answers")
        _ANSWERS.enforce(len(self.model_dump_json()), "answers")


class DescribeEvidence(Call):
    """List the page types, relations, tables, columns and joins that an assertion may use."""

    tool_name: ClassVar[str] = "describe_evidence"
    output: ClassVar[type[BaseModel]] = Description


class RunDetails(Call):
    """Read more of an earlier check: its further findings, or one claim with its evidence."""

    tool_name: ClassVar[str] = "fact_check_details"
    output: ClassVar[type[BaseModel]] = Details

    run: str = Field(description="The run id that fact_check gave.")
    claim: int | None = Field(default=None, description="A claim's number.")
    skip: int = Field(default=0, ge=0, description="How many findings you have already seen.")


class RunStatus(Call):
    """Ask whether a person has settled a run that was blocked. If so you get the text that they approved."""

    tool_name: ClassVar[str] = "fact_check_status"
    output: ClassVar[type[BaseModel]] = Standing

    run: str = Field(description="The run id that fact_check gave.")


CALLS: dict[str, type[Call]] = {
    call.tool_name: call for call in (FactCheck, DescribeEvidence, RunDetails, FactCheckAnswer, RunStatus)
}
