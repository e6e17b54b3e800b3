"""The cases of a batch, and the checkers that stay open between them."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, JsonValue

from secondsource import Checker
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.report import Report
from secondsource.schemas.settings import Settings
from secondsource.validation import parsed_date, validated

_MOST_OPEN = 4


class Case(BaseModel):
    model_config = ConfigDict(extra="ignore")

    id: JsonValue
    text: str
    brain: str | None = None
    db: str | None = None
    tables: list[dict[str, JsonValue]] | None = None
    edges: list[dict[str, JsonValue]] | None = None
    sources: list[dict[str, JsonValue]] | None = None
    records: list[dict[str, JsonValue]] | None = None
    lang: str | None = None
    today: str | None = None
    produced_by: list[Production] | None = None
    claims: list[GivenClaim] | None = None

    def evidence(self, folder: Path) -> str:
        """`Checker`'s evidence arguments, as JSON. Cases whose evidence is equal share a checker."""

        def placed(items: list[dict[str, JsonValue]] | None) -> list[dict[str, JsonValue]]:
            return [
                item | {"path": str(folder / path)} if isinstance(path := item.get("path"), str) else item
                for item in items or ()
            ]

        return json.dumps(
            {
                "brain": str((folder / self.brain).resolve()) if self.brain else None,
                "db": str((folder / self.db).resolve())
                if self.db and "://" not in self.db
                else self.db or None,
                "tables": self.tables,
                "edges": self.edges,
                "sources": placed(self.sources),
                "records": placed(self.records),
            }
        )


class CaseRunner:
    def __init__(
        self, folder: Path, settings: Settings, engine: str | None, use_cache: bool, web: bool
    ) -> None:
        self._folder = folder
        self._options: dict[str, Any] = {
            "settings": settings,
            "engine": engine,
            "use_cache": use_cache,
            "web": web,
        }
        self._open: dict[str, tuple[Checker, ExitStack]] = {}
        """The least recently used comes first."""

    def run(self, data: object, origin: str, extract_only: bool) -> Report:
        case = validated(Case, data, origin)
        today = None if case.today is None else parsed_date(case.today, origin)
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

    def _checker(self, evidence: str) -> Checker:
        if evidence in self._open:
            self._open[evidence] = self._open.pop(evidence)
        else:
            self._keep_at_most(_MOST_OPEN - 1)
            opened = ExitStack()
            checker = Checker(**json.loads(evidence), **self._options)
            self._open[evidence] = (opened.enter_context(checker), opened)
        return self._open[evidence][0]

    def _keep_at_most(self, number: int) -> None:
        while len(self._open) > number:
            _, opened = self._open.pop(next(iter(self._open)))
            opened.close()
