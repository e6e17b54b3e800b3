"""A labelled case, the part of it that a checker sees, and what the checker made of it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from secondsource.evals.suites.lines import Line
from secondsource.evals.suites.origins import Origin
from secondsource.schemas.base import Value
from secondsource.schemas.claim import Stretch
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.tools.documents.structured import Content

TRUE = "true"
"""The kind of a span that holds no fault."""

_EVIDENCE = ("brain", "db", "dbt", "tables", "edges", "sources", "records")
_VISIBLE = (*_EVIDENCE, "lang", "today", "produced_by", "claims")
_LONGEST_EXCERPT = 1500
_MOST_EXCERPTS = 8
_Model = TypeVar("_Model", bound=BaseModel)


class Span(Stretch):
    model_config = ConfigDict(extra="ignore")

    kind: str
    mark: int | str | None = None
    """A fault's true twin is the span with the same mark in its group's clean case."""
    why: str = ""


class Case(BaseModel):
    """Its other keys are those of a `batch` case, which the checker validates."""

    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    version: Literal[1] | None = None
    id: str
    text: str
    group: str = ""
    label: Literal["supported", "unsupported"] | None = None
    checkworthy: bool | None = None
    """In place of a label: whether the text holds any claim."""
    variant: Literal["clean", "reworded", "faulty"] | None = None
    spans: tuple[Span, ...] = ()

    @field_validator("text", mode="before")
    @classmethod
    def _written_out(cls, text: object) -> object:
        return Content.of(text).text if isinstance(text, dict) else text

    @model_validator(mode="after")
    def _is_labelled(self) -> Self:
        if self.label is None and self.checkworthy is None:
            raise ValueError('it needs a label, "supported" or "unsupported"')
        if not all(0 <= span.start <= span.end <= len(self.text) for span in self.spans):
            raise ValueError("a span lies outside the text")
        return self

    @property
    def is_good(self) -> bool:
        return self.label == "supported" if self.checkworthy is None else self.checkworthy

    @property
    def is_clean(self) -> bool:
        return self.is_good and self.variant != "reworded"

    @property
    def origin(self) -> Origin:
        """As the case states it. Otherwise it is the user's own, unless the seeder could have made it."""
        given = self.model_extra or {}
        if self._states_origin:
            return Origin(given["origin"])
        if str(given.get("labelled_by")).startswith("operator:"):
            return Origin.DECISIONS
        return Origin.UNKNOWN if self.variant else Origin.DOCUMENTS

    @property
    def _states_origin(self) -> bool:
        """A user's suite may have a key of this name that means something else."""
        return (self.model_extra or {}).get("origin") in tuple(Origin)

    def identity(self) -> str:
        """What two runs must share to be compared. The origin is left out, since it bears on no verdict."""
        return self.model_dump_json(exclude={"origin"} if self._states_origin else None)

    def visible(self) -> dict[str, Any]:
        """All that a checker may know. Even the id is kept back, since it often names the fault."""
        given = self.model_extra or {}
        return {"text": self.text} | {key: given[key] for key in _VISIBLE if key in given}

    def paths(self) -> Iterator[str]:
        """The evidence that lies on disk."""
        for key, item in self._evidence():
            place = item.get("path") if isinstance(item, dict) else key in ("brain", "db", "dbt") and item
            if isinstance(place, str) and "://" not in place:
                yield place

    def excerpts(self) -> list[str]:
        """The evidence, cut to a length that a reader will look at."""
        lines = [f"{key}: {_shown(item)}" for key, item in self._evidence()][:_MOST_EXCERPTS]
        return [line[:_LONGEST_EXCERPT] + "…" * (len(line) > _LONGEST_EXCERPT) for line in lines]

    def labels(self) -> "Case":
        labels = {name: getattr(self, name) for name in Case.model_fields}
        return Case.model_validate(labels | {"origin": self.origin.value})

    def _evidence(self) -> Iterator[tuple[str, Any]]:
        for key, given in self.visible().items():
            if key in _EVIDENCE and given:
                is_several = isinstance(given, list) and key != "edges"
                yield from ((key, item) for item in (given if is_several else [given]))


@dataclass(frozen=True)
class Question:
    case: dict[str, Any] | Line
    """A `batch` case, or a line that should hold one."""
    folder: Path
    """What its paths are relative to."""
    origin: str
    """Its place, for messages."""
    extract_only: bool = False


class Answer(Value):
    report: Report | None = None
    error: str = ""
    checker_failed: bool = False
    """The error is no fault of the case, so another try may succeed."""
    seconds: float = 0


Check = Callable[[Iterator[Question]], Iterator[Answer]]
"""One answer a question, in order. It may read ahead."""


class Outcome(Answer):
    case: Case
    """Without its evidence, of which `evidence` keeps a little."""
    evidence: tuple[str, ...] = ()


def parsed(shape: type[_Model], line: str | bytes, origin: str, cure: str) -> _Model:
    try:
        return shape.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{origin}: {where}{': ' * bool(where)}{problem}. {cure}") from error
    except InputError as error:
        raise InputError(f"{origin}: {error}") from error


def _shown(item: object) -> str:
    if isinstance(item, str):
        # A database's address may hold a password.
        return f"{item.partition('://')[0]} server" if "://" in item else item
    if isinstance(item, dict):
        return "\n".join(map(_flat, item.values()))
    return _flat(item)


def _flat(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
