"""The cases of a batch, and the checkers that stay open between them.

To support another kind of evidence, move its key from `_NOT_SUPPORTED` to `Case`, and hand it over in
`Case.evidence`.
"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, JsonValue

from secondsource import Checker
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.schemas.settings import Settings
from secondsource.validation import parsed_date, validated

_NOT_SUPPORTED = ("tables", "edges", "db")
_MOST_OPEN = 4


class Evidence(NamedTuple):
    """`Checker`'s evidence arguments. Cases whose evidence is equal share a checker."""

    brain: Path | None
    sources: str
    records: str
    """As JSON, which can be a dictionary's key."""


class Case(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: JsonValue
    text: str
    brain: str | None = None
    sources: list[dict[str, JsonValue]] | None = None
    records: list[dict[str, JsonValue]] | None = None
    lang: str | None = None
    today: str | None = None
    produced_by: list[Production] | None = None
    claims: list[GivenClaim] | None = None

    def evidence(self, folder: Path) -> Evidence:
        def placed(items: list[dict[str, JsonValue]] | None) -> str:
            paths = [
                {"path": str(folder / path)} if isinstance(path := item.get("path"), str) else {}
                for item in items or ()
            ]
            return json.dumps([item | path for item, path in zip(items or (), paths, strict=True)])

        brain = (folder / self.brain).resolve() if self.brain else None
        return Evidence(brain, placed(self.sources), placed(self.records))

    def require_support(self, origin: str) -> None:
        """Evidence that was ignored could have contradicted a claim, so the verdict would not be earned."""
        if named := [key for key in _NOT_SUPPORTED if (self.model_extra or {}).get(key)]:
            raise InputError(
                f"{origin}: this version cannot read {' or '.join(named)}. Name a brain, sources or records."
            )


class CaseRunner:
    def __init__(self, folder: Path, settings: Settings, engine: str | None, use_cache: bool) -> None:
        self._folder = folder
        self._options: dict[str, Any] = {"settings": settings, "engine": engine, "use_cache": use_cache}
        self._open: dict[Evidence, tuple[Checker, ExitStack]] = {}
        """The least recently used comes first."""

    def run(self, data: object, origin: str, extract_only: bool) -> Report:
        case = validated(Case, data, origin)
        today = None if case.today is None else parsed_date(case.today, origin)
        if not extract_only:
            case.require_support(origin)
        checker = self._checker(case.evidence(self._folder))
        if extract_only:
            return checker.extract(case.text, today=today, lang=case.lang)
        return checker.check(
            case.text,
            today=today,
            lang=case.lang,
            produced_by=case.produced_by or (),
            claims=case.claims or (),
        )

    def close(self) -> None:
        self._keep_at_most(0)

    def _checker(self, evidence: Evidence) -> Checker:
        if evidence in self._open:
            self._open[evidence] = self._open.pop(evidence)
        else:
            self._keep_at_most(_MOST_OPEN - 1)
            opened = ExitStack()
            sources, records = json.loads(evidence.sources), json.loads(evidence.records)
            checker = Checker(evidence.brain, sources=sources, records=records, **self._options)
            self._open[evidence] = (opened.enter_context(checker), opened)
        return self._open[evidence][0]

    def _keep_at_most(self, number: int) -> None:
        while len(self._open) > number:
            _, opened = self._open.pop(next(iter(self._open)))
            opened.close()
