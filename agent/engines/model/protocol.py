"""What the engine needs of a model."""

from collections.abc import Sequence
from typing import Protocol, TypeVar, runtime_checkable

from pydantic import BaseModel

from secondsource.agent.budget import Budget
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import Usage

Reply = TypeVar("Reply", bound=BaseModel)


class CutOff(EngineError):
    """The request or its reply was too long. A smaller batch may fit."""


@runtime_checkable
class Model(Protocol):
    """Serves one check at a time, from any number of threads."""

    @property
    def identity(self) -> str:
        """Tells this model's remembered answers from any other's. It holds no key."""

    @property
    def usage(self) -> Usage:
        """Every attempt since `start_check`, failed ones included."""

    def start_check(self) -> None:
        """Renews the budget."""

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        """One whole, valid reply, or an EngineError. The system blocks that change least come first."""

    def close(self) -> None: ...


@runtime_checkable
class Budgeted(Protocol):
    """A model whose budget a check's web searches share."""

    @property
    def budget(self) -> Budget: ...
