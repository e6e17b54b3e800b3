"""The Python API."""

import asyncio
import os
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Union, cast

from secondsource.agent.flow import Flow
from secondsource.agent.inputs import Caller, Evidence, Request
from secondsource.agent.mending import loop
from secondsource.agent.protocols import Check, Engine, Lane, Model, Store
from secondsource.destinations import allowed_settings, announce, require_allowed
from secondsource.document_files import Document, text_of
from secondsource.engines import chosen_model, given_engine, open_engine
from secondsource.evidence import Named, OpenEvidence, Place, Spec, listed_databases
from secondsource.graphstore.tables.store import HeldTables, RowStore
from secondsource.html_documents import checked_as_markdown, is_html_document
from secondsource.lessons.lane import Lessons, Trial
from secondsource.publishing import Publishing
from secondsource.refining import WriterChoice, carried_over, opened_writer
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.schemas.settings import Defaults, ProviderSettings, Settings
from secondsource.settings_file import find_settings, load_defaults, load_settings
from secondsource.steps import open_checks, open_lanes
from secondsource.tools.models.entailment import Entailment, load_entailment
from secondsource.tools.text.vocabulary import detect_language
from secondsource.validation import validated

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pyspark.sql import SparkSession
    from sqlalchemy import Connection
    from sqlalchemy import Engine as AlchemyEngine

    from secondsource.agent.engines.caller.engine import CallerReading
    from secondsource.origins import Remembered
    from secondsource.replaying import Replayed

Paths = Place | Sequence[Place] | None
Database = Union[
    Place,
    Store,
    RowStore,
    HeldTables,
    Mapping[str, Any],
    "DuckDBPyConnection",
    "AlchemyEngine",
    "Connection",
    "SparkSession",
]
Databases = Database | Sequence[Database] | None
Texts = Spec | Sequence[Spec] | None
Rows = Sequence[Mapping[str, Any]] | None
Productions = Sequence[Production | Mapping[str, Any]]
GivenClaims = Sequence[GivenClaim | Mapping[str, Any]]


class Checker:
    """Keeps models and stores open from one check to the next. Threads may share it; checks take turns.

    Args:
        brain: A folder of Markdown pages, or several.
        db: A table file, a folder of them, a DuckDB or SQLite file or a server's URL; a
            `RowStore` or any `Store`; data frames, as {"orders": frame}; an open DuckDB connection;
            a SQLAlchemy engine or connection; a Spark session; or several.
        dbt: A dbt project's folder or manifest, whose descriptions, joins and metrics apply to the tables.
        tables: Tables as text: {"name", "csv", "caption"?}.
        edges: A graph: {"source", "type", "target"}, with any type names.
        sources: Files, folders or globs; or texts, as {"name", "text", "url"?, "date"?}.
        records: JSON files; or records, as {"name", "json"}.
        web: Whether public claims may be searched for, and links and stale figures fetched.
        profile: A publishing profile's name or file.
        state: The folder of operators' decisions and the audit log. By default neither is used.
        engine: "local", "claude" or "auto", which is the model that is named, or else Claude where
            ANTHROPIC_API_KEY is set; or an `Engine` of your own.
        model: The model that reads: "PROVIDER/NAME", or any `Model`, which stays yours to close.
        settings: By default, those of the nearest secondsource.toml, which may then also name the
            brain, db, sources, records, profile and state. Its hosts must be in SECONDSOURCE_ALLOW.
        use_cache: Whether to reuse what models and the web answered in earlier checks.
        lanes: Evidence of your own, each a `Lane`.
        checks: Rules of your own, each a `Check`.
    """

    def __init__(
        self,
        brain: Paths = None,
        *,
        db: Databases = None,
        dbt: Place | None = None,
        tables: Rows = None,
        edges: Rows = None,
        sources: Texts = None,
        records: Texts = None,
        web: bool = False,
        profile: Place | None = None,
        state: Place | None = None,
        engine: str | Engine | None = None,
        model: str | Model | None = None,
        settings: Settings | None = None,
        use_cache: bool = True,
        lanes: Sequence[Lane] = (),
        checks: Sequence[Check] = (),
    ) -> None:
        own_engine = None if engine is None or isinstance(engine, str) else given_engine(engine, model)
        engine = "local" if own_engine else cast("str | None", engine)
        self._settings = settings or allowed_settings(web, engine, model)
        self._settings = self._settings.with_dbt(self._settings.tables.dbt if dbt is None else dbt)
        defaults = Defaults() if settings else load_defaults()
        require_allowed(defaults.db if db is None else (), defaults.profile if profile is None else None)
        self._use_cache = use_cache
        self._models: dict[str, Entailment] = {}
        self._turn = threading.Lock()
        profile = defaults.profile if profile is None else profile
        self._publishing = Publishing(self._settings, profile, defaults.state if state is None else state)
        stores = list(defaults.db) if db is None else listed_databases(db)
        named = Named(
            brains=_listed(brain, defaults.brain),
            databases=[each for each in stores if not isinstance(each, Store)],
            stores=[each for each in stores if isinstance(each, Store)],
            lanes=lanes,
            tables=_listed(tables),
            edges=validated(list[Edge], edges, "edges") if edges else [],
            sources=_listed(sources, defaults.sources),
            records=_listed(records, defaults.records),
            web=validated(bool, web, "web"),
        )
        self._model = chosen_model(engine, model, self._settings)
        """None under the local engine."""
        has_own_code = bool(own_engine or checks or named.has_own_code or isinstance(self._model, Model))
        self._remember = partial(_remembered, named, self._settings, profile, self._model, has_own_code)
        sends = announce(
            self._settings,
            web=named.web,
            databases=named.named_databases,
            profile=self._publishing.profile,
            is_logged=self.state is not None,
        )
        with ExitStack() as opened:
            reading = own_engine or opened.enter_context(
                closing(open_engine(self._model, self._settings, self._entailment, use_cache, sends))
            )
            self._is_local = self._model is None and own_engine is None
            self._evidence = opened.enter_context(closing(OpenEvidence(named, self._settings, use_cache)))
            self._lessons = Lessons(self.state, self._settings, self._entailment) if self.state else None
            every_lane = open_lanes(self._evidence.fetcher, lanes, self._lessons, self._settings.tables)
            self._flow = Flow(reading, every_lane, open_checks(checks))
            self._opened: ExitStack | None = opened.pop_all()

    def check(
        self,
        text: Document,
        *,
        today: date | None = None,
        lang: str | None = None,
        produced_by: Productions = (),
        claims: GivenClaims = (),
        _caller: Caller | None = None,
        _trial: Trial | None = None,
    ) -> Report:
        """Check a text against the evidence as it is on disk now.

        Args:
            text: Markdown, plain text, HTML or a JSON object of fields; or a file's Path.
            today: The day that "now" and "last year" are counted from.
            lang: "en" or "es"; detected by default. Others need verbatim support or Claude.
            produced_by: How the text was made. That path never counts as a check.
            claims: The producer's own claims, with or without assertions. They earn level 2 at most.
        """
        if not (self._evidence.named or (_caller and _caller.sources)):
            raise InputError(
                "No evidence is named. Give --brain, --db, --source, --record or --web "
                "(brain, db, sources, records or web), or name it in secondsource.toml."
            )
        text = text_of(text)
        request = Request(
            text,
            _language(text, lang),
            validated(list[Production], produced_by, "produced_by"),
            validated(list[GivenClaim], claims, "claims"),
            _caller or Caller(),
        )
        with self._turn:
            evidence, flow = self._taught(self._today(today)), self._flow
            if _trial and self._lessons:
                flow = replace(flow, lanes=[self._lessons.trying(_trial)])
            for model in () if self._use_cache else self._models.values():
                model.clear()
            return self._publishing.check(request, lang is not None, flow, evidence)

    async def acheck(
        self,
        text: Document,
        *,
        today: date | None = None,
        lang: str | None = None,
        produced_by: Productions = (),
        claims: GivenClaims = (),
    ) -> Report:
        """`check`, off the event loop."""
        return await asyncio.to_thread(
            self.check, text, today=today, lang=lang, produced_by=produced_by, claims=claims
        )

    def refine(
        self,
        text: Document,
        *,
        writer: WriterChoice = "built-in",
        rounds: int = loop.MOST_ROUNDS,
        on_round: loop.OnRound | None = None,
        page: str = "",
        today: date | None = None,
        lang: str | None = None,
        produced_by: Productions = (),
        claims: GivenClaims = (),
    ) -> loop.Refinement:
        """Have a writer revise the text until it ships, or gets no better. See `check` for the rest.

        Args:
            writer: "built-in", "model" for the one that reads, "claude", "PROVIDER/NAME", a `Model`, or a
                function from a text and its report to the revised text.
            rounds: How often the writer may be asked, 10 at most.
            on_round: Is told each round's number, its report and the writer's name.
            page: The document's name, for the audit log.
        """
        original = text_of(text)
        made_by = validated(list[Production], produced_by, "produced_by")
        given = validated(list[GivenClaim], claims, "claims")

        versions: dict[str, str] = {}

        def check(version: str) -> Report:
            report = self.check(
                version,
                today=today,
                lang=lang,
                produced_by=carried_over(made_by, original, version),
                claims=carried_over(given, original, version),
                _caller=Caller(is_logged=False),
            )
            versions[report.text_sha256] = version
            return report

        def log(number: int, report: Report, name: str) -> None:
            self._publishing.log(report, versions[report.text_sha256], page, name, number)
            if on_round:
                on_round(number, report, name)

        with opened_writer(writer, self._model, self._settings, self._use_cache) as opened:
            is_html = is_html_document(original)
            return loop.refine(original, check, opened, rounds=rounds, on_round=log, is_html=is_html)

    def extract(self, text: Document, *, today: date | None = None, lang: str | None = None) -> Report:
        """Number and triage a text's claims, and leave them unchecked. It needs no evidence."""
        text = text_of(text)
        with self._turn:
            reader = self._evidence.reader(next(iter(self._evidence.brains), None), self._today(today))
            return checked_as_markdown(
                text,
                lambda prose: self._flow.extract(Request(prose, _language(prose, lang)), Evidence(reader)),
            )

    def replay(self, report: Report, *, today: date | None = None) -> "list[Replayed]":
        """Try each of a report's receipts against the evidence as it is now."""
        from secondsource.replaying import replay

        with self._turn:
            evidence = self._evidence.as_of(self._today(today))
            return list(replay(report, evidence, self._flow.lanes, self._settings.partial_relations))

    @property
    def state(self) -> Path | None:
        return self._publishing.state

    @cached_property
    def _caller_reading(self) -> "CallerReading | None":
        """None where a model reads, or where the settings forbid a caller to."""
        if not (self._is_local and self._settings.caller_reads):
            return None
        from secondsource.agent.engines.caller.engine import CallerReading

        return CallerReading(self._settings, self._entailment)

    @cached_property
    def _remembered(self) -> "Remembered":
        """What its runs keep of it."""
        return self._remember()

    def describe(self) -> dict[str, Any]:
        """The types, relations, tables and columns that an assertion may use. It holds no figure."""
        with self._turn:
            return self._evidence.described(self._taught(self._today(None)))

    def close(self) -> None:
        with self._turn:
            if self._opened:
                self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def _taught(self, today: date) -> Evidence:
        """The evidence, with the definitions that operators have kept."""
        evidence = self._evidence.as_of(today)
        return self._lessons.in_force(evidence) if self._lessons else evidence

    def _entailment(self, lang: str = "en") -> Entailment:
        models = self._settings.models
        name = models.entailment if lang == "en" else models.multilingual_entailment
        # Kept so that a check without the cache can clear what each has scored.
        self._models[name] = load_entailment(name)
        return self._models[name]

    def _today(self, today: date | None) -> date:
        if self._opened is None:
            raise InputError("This Checker is closed. Make a new one.")
        return validated(date, today, "today") if today else date.today()


def fact_check(
    text: Document,
    *,
    brain: Paths = None,
    db: Databases = None,
    dbt: Place | None = None,
    tables: Rows = None,
    edges: Rows = None,
    sources: Texts = None,
    records: Texts = None,
    web: bool = False,
    profile: Place | None = None,
    state: Place | None = None,
    engine: str | None = None,
    model: str | Model | None = None,
    settings: Settings | None = None,
    today: date | None = None,
    lang: str | None = None,
    produced_by: Productions = (),
    claims: GivenClaims = (),
) -> Report:
    """Check one text. See `Checker` for the arguments, and use it to check many."""
    with Checker(
        brain,
        db=db,
        dbt=dbt,
        tables=tables,
        edges=edges,
        sources=sources,
        records=records,
        web=web,
        profile=profile,
        state=state,
        engine=engine,
        model=model,
        settings=settings,
    ) as checker:
        return checker.check(text, today=today, lang=lang, produced_by=produced_by, claims=claims)


def _remembered(
    named: Named, settings: Settings, profile: object, model: object, has_own_code: bool
) -> "Remembered":
    from secondsource.origins import Remembered

    given: dict[str, Sequence[Any]] = {
        "brain": named.brains,
        "db": named.databases,
        "sources": named.sources,
        "records": named.records,
    }
    given |= {"tables": named.tables, "edges": [edge.model_dump() for edge in named.edges]}
    name = os.fspath(profile) if isinstance(profile, str | os.PathLike) else None
    found, dbt = find_settings(), settings.tables.dbt
    is_of_the_file = found and load_settings().with_dbt(dbt).tables == settings.tables
    return Remembered.of(
        given,
        settings,
        web=named.web,
        profile=str(Path(name).absolute()) if name and Path(name).is_file() else name,
        model=model.name if isinstance(model, ProviderSettings) else None,
        settings_file=str(found) if is_of_the_file else "",
        dbt=dbt,
        is_whole=not has_own_code and (profile is None or name is not None),
    )


def _listed(specs: Any, default: Sequence[str] = ()) -> list[Any]:
    if specs is None:
        return list(default)
    return [specs] if isinstance(specs, str | os.PathLike | Mapping) else list(specs)


def _language(text: str, lang: str | None) -> str:
    if lang is not None and not (isinstance(lang, str) and re.fullmatch(r"[a-zA-Z]{2,3}([-_]\w+)?", lang)):
        raise InputError(f'"{lang}" is no language code. Give one such as en or es, or leave it out.')
    code = re.split("[-_]", lang)[0].lower() if lang else detect_language(text)
    return code if code in ("en", "es") else "other"
