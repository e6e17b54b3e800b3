"""Models that hand their work to another."""

from collections.abc import Sequence

from secondsource.agent.protocols import Model, Reply
from secondsource.schemas.report import Usage


class Wrapper:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.identity = model.identity

    @property
    def usage(self) -> Usage:
        return self._model.usage

    def start_check(self) -> None:
        self._model.start_check()

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        return self._model.ask(system, request, schema)

    def close(self) -> None:
        self._model.close()


class Lent(Wrapper):
    """A model that its owner closes, so that it can serve one checker after another."""

    def close(self) -> None:
        """Leaves it open."""
