"""What surrounds the flow: structured content, a profile's rules, operators' decisions and the audit log."""

from pathlib import Path

from secondsource.agent import flow
from secondsource.agent.engine import Engine
from secondsource.agent.inputs import Evidence, Request
from secondsource.evidence import Place
from secondsource.schemas.report import Report
from secondsource.schemas.settings import Settings


class Publishing:
    def __init__(self, settings: Settings, profile: Place | None, state: Place | None) -> None:
        self._settings, self._profile = settings, profile
        self.state = None if state is None else Path(state)

    def check(self, request: Request, lang: str | None, engine: Engine, evidence: Evidence) -> Report:
        return flow.check(request, engine, evidence)
