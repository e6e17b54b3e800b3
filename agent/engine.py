"""The three jobs that need an understanding of language, as both engines offer them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from secondsource.agent.tables.plan import TablePlan
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.assertion import Reading
from secondsource.schemas.claim import Claim, SetAside, Stretch
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import Usage

if TYPE_CHECKING:
    from secondsource.agent.tables.document import TableDocument


@dataclass(frozen=True)
class Unread:
    stretch: Stretch
    why: str


@dataclass(frozen=True)
class Extraction:
    claims: tuple[Claim, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    unread: tuple[Unread, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    readings: tuple[Reading, ...] = ()
    """Rivals: the claim is settled only if they all end the same way."""
    obstacle: str = ""
    """Why there is no reading."""


@dataclass(frozen=True)
class Case:
    claim: str
    passages: tuple[str, ...]


@dataclass(frozen=True)
class Judgement:
    stance: Literal["supported", "contradicted", "disputed", "unsupported"]
    cited: tuple[int, ...] = ()
    """Indexes into the case's passages. In a dispute, the last is against the claim and the rest for it."""


class Engine(Protocol):
    @property
    def name(self) -> Literal["local", "claude"]: ...

    @property
    def usage(self) -> Usage: ...

    def start_check(self) -> None: ...

    def extract(self, text: str, by_code: Extraction, reader: Reader, for_tables: bool = False) -> Extraction:
        """`by_code` is the deterministic extraction, against which any other is cross-checked."""

    def plan(self, claims: Sequence[Claim], reader: Reader) -> list[Plan | EngineError]: ...

    def plan_tables(
        self, claims: Sequence[Claim], document: "TableDocument"
    ) -> list[TablePlan | EngineError]: ...

    def judge(self, cases: Sequence[Case], reader: Reader) -> list[Judgement | EngineError]: ...

    def close(self) -> None: ...
