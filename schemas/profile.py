"""A publishing profile: the rules that a content pipeline adds, and how a document fared under them."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from secondsource.schemas.base import Seconds, Value

# The report holds a profile's outcome, so its own `Severity` cannot be imported here.
Gravity = Literal["P0", "P1", "P2"]
Language = Literal["en", "es"]
Names = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], Field(min_length=1)]
Detail = Literal["price", "hour", "place", "condition"]


class _Rule(Value):
    id: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")
    """FCE numbers its findings FCE1, FCE2; D1 numbers them D1, D1.2. Rules may share one."""
    severity: Gravity = "P1"
    fields: tuple[str, ...] = ()
    """Keys of the document, or entries of the profile's `fields`. With none, all its prose."""
    required: bool = False
    """A document that lacks the fields, or leaves them empty, fails. Otherwise the rule is skipped."""


class ReferenceRule(_Rule):
    """Each `<tag attribute="id">` must name a live row."""

    type: Literal["reference"]
    tag: str = Field(pattern=r"^[A-Za-z][\w:-]*$")
    attribute: str = Field(pattern=r"^[A-Za-z][\w:-]*$")
    id_pattern: re.Pattern[str] = re.compile(r"[\w-]{1,200}")
    table: str = ""
    url: str = Field(default="", pattern=r"^$|^https?://[^/\s{}?#@]+/[^\s#]*\{id\}[^\s#]*$")
    """With {id} in its path or query. It is asked in place of any table."""
    rows_at: str = ""
    """The key under which the endpoint's answer holds its row or rows."""
    token_header: str = Field(default="Authorization", pattern=r"^[A-Za-z][A-Za-z0-9-]*$")
    timeout: Seconds = Field(default=10, gt=0)
    key: str = "id"
    column: str = ""
    live: tuple[str, ...] = ()
    """The values of `column` that count as live. With no column, the row need only exist."""

    @model_validator(mode="after")
    def _can_look_up(self) -> Self:
        if not (self.table or self.url):
            raise ValueError("Give a table or a url")
        if bool(self.column) != bool(self.live):
            raise ValueError("Give both column and live, or neither")
        return self


class DiscountRule(_Rule):
    """A percentage off, an amount off or a two-for-one must equal the record's."""

    type: Literal["discount"]
    record: str
    must_appear: bool = True


class NameRule(_Rule):
    """A name must be given, in each language, as the record gives it."""

    type: Literal["name"]
    record: str
    labels: tuple[str, ...] = ()
    """Fields that hold the name and nothing else."""
    headlines: tuple[str, ...] = ()
    """Fields in which "at Somewhere" can only mean this name, or another that the record holds."""


class Condition(Value):
    record: str
    one_of: tuple[str, ...] = ()
    none_of: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        if bool(self.one_of) == bool(self.none_of):
            raise ValueError("Give one_of or none_of")
        return self


class PhraseRule(_Rule):
    """One of some phrases must appear, or none may."""

    type: Literal["phrase"]
    must: Literal["appear", "not_appear"]
    phrases: dict[Language, Names] = Field(default_factory=dict)
    """Whole words, whatever their case or accents."""
    amounts: tuple[str, ...] = ()
    """Currency codes. Any sum of money in one of them counts as a phrase."""
    called: str = ""
    """What findings call the phrases, such as "a call to action"."""
    iff: Condition | None = None
    """Where this is false of the record, the opposite is required."""
    vague: dict[Language, Names] = Field(default_factory=dict)
    """Wording that hints at the phrases without being one of them."""
    vague_severity: Gravity = "P1"

    @model_validator(mode="after")
    def _has_something_to_find(self) -> Self:
        if not (self.phrases or self.amounts):
            raise ValueError("Give phrases or amounts")
        return self


class LengthRule(_Rule):
    """In characters, ends included."""

    type: Literal["length"]
    min: int = Field(default=0, ge=0)
    max: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min > self.max if self.max else not self.min:
            raise ValueError("Give min, max or both, with min no greater than max")
        return self


class DetailsRule(_Rule):
    """Each detail of these kinds must be in the record."""

    type: Literal["details"]
    kinds: tuple[Detail, ...] = ("price", "hour", "place", "condition")


Rule = ReferenceRule | DiscountRule | NameRule | PhraseRule | LengthRule | DetailsRule


class Profile(Value):
    version: Literal[1]
    name: str
    check_claims: bool = True
    """Whether the standard check runs too."""
    expired_severity: Gravity | None = None
    """For an expired figure. It can raise `freshness.expired_severity`, and never lowers it."""
    currency: str = Field(default="USD", pattern=r"^[A-Z]{3}$")
    """What a bare "$" means."""
    fields: dict[str, Names] = Field(default_factory=dict)
    """A name that rules use, and the keys that a document may give it."""
    record: dict[str, Names] = Field(default_factory=dict)
    """The same for the record."""
    checks: dict[str, str] = Field(default_factory=dict)
    """The rows of the PASS/FAIL table: a rule's id, and its title."""
    rules: dict[str, Annotated[Rule, Field(discriminator="type")]] = Field(default_factory=dict)


class CheckResult(Value):
    id: str
    title: str
    status: Literal["PASS", "FAIL", "UNCHECKED", "SKIPPED"]
    findings: tuple[str, ...] = ()
    """Their ids."""


class ProfileOutcome(Value):
    name: str
    checks: tuple[CheckResult, ...] = ()
    notes: tuple[str, ...] = ()
