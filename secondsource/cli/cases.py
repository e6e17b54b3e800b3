"""The cases of a batch, and the checkers that stay open between them."""

import json
import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from pydantic import BaseModel, ConfigDict, JsonValue

from secondsource.checker import Checker
from secondsource.cli.status import Status, failure
from secondsource.destinations import allowed_settings
from secondsource.engines import named_model
from secondsource.evals.suites.case import Answer, Question
from secondsource.evals.suites.lines import Line
from secondsource.profile_files import load_profile, shipped_profiles
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.schemas.settings import ProviderSettings, Settings
from secondsource.validation import parsed_date, parsed_json, validated

_MOST_OPEN = 4


class Case(BaseModel):
    model_config = ConfigDict(extra="ignore")

    id: JsonValue
    text: JsonValue
    brain: str | None = None
    db: str | None = None
    dbt: str | None = None
    tables: list[dict[str, JsonValue]] | None = None
    edges: list[dict[str, JsonValue]] | None = None
    sources: list[dict[str, JsonValue]] | None = None
    records: list[dict[str, JsonValue]] | None = None
    lang: str | None = None
    today: str | None = None
    produced_by: list[Production] | None = None
    claims: list[GivenClaim] | None = None

    def document(self, origin: str) -> str | dict[str, JsonValue]:
        if not isinstance(self.text, str | dict):
            raise InputError(f"{origin}: text should be a string or a JSON object.")
        return self.text

    def evidence(self, folder: Path) -> str:
        """`Checker`'s evidence arguments, as JSON. Cases whose evidence is equal share a checker."""

        def placed(items: list[dict[str, JsonValue]] | None) -> list[dict[str, JsonValue]]:
            return [
                item | {"path": str(folder / path)} if isinstance(path := item.get("path"), str) else item
                for item in items or ()
            ]

        def located(store: str | None) -> str | None:
            if not store:
                return None
            return store if "://" in store else os.path.realpath(folder / store)

        return json.dumps(
            {
                "brain": located(self.brain),
                "db": located(self.db),
                "dbt": located(self.dbt),
                "tables": self.tables,
                "edges": self.edges,
                "sources": placed(self.sources),
                "records": placed(self.records),
            }
        )


@dataclass(frozen=True)
class Setup:
    """What every checker of a run has in common: `Checker`'s arguments other than evidence."""

    settings: Settings
    engine: str
    use_cache: bool = True
    web: bool = False
    profile: str | None = None
    model: str | None = None

    @property
    def reader(self) -> ProviderSettings | None:
        """The model that reads, or None for the local engine."""
        return named_model(self.engine, self.model, self.settings)

    @classmethod
    def here(
        cls,
        engine: str | None = None,
        *,
        model: str | None = None,
        use_cache: bool = True,
        web: bool = False,
        profile: str | None = None,
        settings: Settings | None = None,
    ) -> "Setup":
        """Settles what depends on this process's folder and environment, which no worker shares."""
        settings = settings or allowed_settings(web, engine, model)
        if profile is not None:
            load_profile(profile)
            profile = profile if profile in shipped_profiles() else str(Path(profile).absolute())
        chosen = named_model(engine, model, settings)
        if chosen and chosen.section == "model":
            return cls(settings, "auto", use_cache, web, profile, chosen.name)
        return cls(settings, "claude" if chosen else "local", use_cache, web, profile)


@dataclass(frozen=True)
class Reply:
    id: object
    answer: Answer

    @property
    def status(self) -> int:
        """What this case makes the exit status of a batch. A decision to block is no failure."""
        if self.answer.report:
            return 0
        return (Status.INCOMPLETE if self.answer.checker_failed else Status.BAD_INPUT).value


class CaseRunner:
    def __init__(self, setup: Setup) -> None:
        self._options = vars(setup)
        self._open: dict[str, tuple[Checker, ExitStack]] = {}
        """By their evidence. The least recently used comes first."""

    def reply(self, question: Question) -> Reply:
        """Whatever goes wrong is that case's error, so that the other cases go on."""
        started, data = perf_counter(), None
        try:
            data = _parsed(question)
            answer = Answer(report=self._report(data, question))
        except Exception as error:
            status, message = failure(error)
            answer = Answer(error=message, checker_failed=status is Status.INCOMPLETE)
        return Reply(_id_in(data), answer.model_copy(update={"seconds": perf_counter() - started}))

    def close(self) -> None:
        self._keep_at_most(0)

    def _report(self, data: object, question: Question) -> Report:
        origin = question.origin
        case = validated(Case, data, origin)
        today = None if case.today is None else parsed_date(case.today, origin)
        text = case.document(origin)
        checker = self._checker(case.evidence(question.folder))
        if question.extract_only:
            return checker.extract(text, today=today, lang=case.lang)
        return checker.check(
            text, today=today, lang=case.lang, produced_by=case.produced_by or (), claims=case.claims or ()
        )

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


def case_id(question: Question) -> object:
    """None where the case is too broken to have one."""
    try:
        return _id_in(_parsed(question))
    except InputError:
        return None


def _id_in(case: object) -> object:
    return case.get("id") if isinstance(case, dict) else None


def _parsed(question: Question) -> object:
    case = question.case
    return parsed_json(case.text(), case.origin) if isinstance(case, Line) else case
