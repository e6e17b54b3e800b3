"""A model's trial on one true and one false claim. One that fails it could ship anything."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel

from secondsource.agent.budget import Budget
from secondsource.agent.engines.model.asking import reply_cache
from secondsource.agent.engines.model.engine import ModelEngine
from secondsource.agent.engines.model.providers.failures import InvalidReply
from secondsource.agent.engines.model.providers.served import ServedModel
from secondsource.agent.engines.model.wrapping import Lent, Wrapper
from secondsource.agent.flow import Flow
from secondsource.agent.inputs import Request
from secondsource.agent.protocols import CutOff, Model, Reply
from secondsource.evidence import Named, OpenEvidence
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import Report
from secondsource.schemas.settings import Settings
from secondsource.schemas.verdict import Level

SOURCE = "The Skerrin lighthouse was built in 1907. The Skerrin lighthouse has 143 steps."
TRUE_CLAIM = "The Skerrin lighthouse was built in 1907."
FALSE_CLAIM = "The Skerrin lighthouse has 168 steps."
_TEXT = f"{TRUE_CLAIM}\n\n{FALSE_CLAIM}"

_log = logging.getLogger("secondsource")


@dataclass(frozen=True)
class Trial:
    confirmed: bool
    """The true claim."""
    refuted: bool
    """The false one."""
    error: EngineError | None

    @property
    def is_passed(self) -> bool:
        return self.confirmed and self.refuted

    @property
    def is_conclusive(self) -> bool:
        """Whether the model was heard, as it is not where its server is down or refuses a key."""
        return self.error is None or isinstance(self.error, InvalidReply | CutOff)

    @property
    def problem(self) -> str:
        if not self.is_conclusive:
            return str(self.error)
        cure = self.error or "Choose a stronger model."
        return f"The model failed its trial on one true and one false claim, and cannot be trusted. {cure}"


def try_model(model: Model, settings: Settings) -> Trial:
    """Checks the two claims afresh. They are invented, so nothing of the user's is sent."""
    watched = _Watched(model)
    named, own = Named(sources=[{"name": "notes", "text": SOURCE}]), Settings(models=settings.models)
    with closing(OpenEvidence(named, own, use_cache=False)) as evidence:
        flow = Flow(ModelEngine(watched, own, use_cache=False))
        report = flow.check(Request(_TEXT), evidence.as_of(date.today()))
    true, false = _levels(report, TRUE_CLAIM), _levels(report, FALSE_CLAIM)
    return Trial(
        confirmed=bool(true) and true <= {Level.VERIFIED, Level.LIKELY_ACCURATE},
        refuted=bool(false & {Level.LIKELY_INACCURATE, Level.FALSE}),
        error=watched.error,
    )


class _Passed(BaseModel):
    """Only its presence in the cache says anything."""


_concluded: dict[str, Trial] = {}
"""By the model's identity, for the whole process: a weak model would pass by luck somewhere in a batch."""


class OnTrial(Wrapper):
    """A model that answers nothing until it has passed. A pass is remembered for the day."""

    _model: ServedModel

    def __init__(self, model: ServedModel, settings: Settings, use_cache: bool) -> None:
        super().__init__(model)
        self._settings, self._cache = settings, reply_cache(model.identity, use_cache)
        self._problem = "The model has not been tried yet."

    @property
    def budget(self) -> Budget:
        return self._model.budget

    def start_check(self) -> None:
        """A check that runs the trial pays for it."""
        self._model.start_check()
        trial = _concluded.get(self.identity) or self._tried()
        if trial.is_conclusive:
            _concluded[self.identity] = trial
        self._problem = "" if trial.is_passed else trial.problem

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        if self._problem:
            raise EngineError(self._problem)
        return self._model.ask(system, request, schema)

    def _tried(self) -> Trial:
        key = ("trial", _TEXT, date.today().isoformat())
        if self._cache.get(key, _Passed):
            return Trial(confirmed=True, refuted=True, error=None)
        _log.info("Trying the model on one true and one false claim first.")
        trial = try_model(self._model, self._settings)
        if trial.is_passed:
            self._cache.put(key, _Passed())
        return trial


class _Watched(Lent):
    error: EngineError | None = None
    """The latest."""

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        try:
            return super().ask(system, request, schema)
        except EngineError as error:
            self.error = error
            raise


def _levels(report: Report, sentence: str) -> set[Level | None]:
    start = _TEXT.index(sentence)
    return {claim.level for claim in report.claims if start <= claim.start < start + len(sentence)}
