"""The evidence, opened: the reports that each kind of it yields, and how a case names it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from secondsource.evals.seeding.attributes import state
from secondsource.evals.seeding.corpus import Corpus, Line, source_lines, source_names
from secondsource.evals.seeding.database import Database
from secondsource.evals.seeding.drafts import Statement
from secondsource.evals.seeding.links import Links
from secondsource.evals.seeding.pages import Pages, nameable, page_lines, read_pages
from secondsource.evals.seeding.reports import in_order, reports
from secondsource.evals.seeding.table_lines import table_lines, table_names
from secondsource.evals.seeding.table_rows import NamedRows
from secondsource.evals.seeding.table_totals import Totals
from secondsource.evals.seeding.texts import extracts, fields
from secondsource.evals.suites import naming
from secondsource.graphstore.graph.brain.brain import Brain
from secondsource.graphstore.tables.opening import open_store
from secondsource.graphstore.tables.schema import Table
from secondsource.graphstore.tables.wide_store import whole
from secondsource.schemas.settings import TableSettings
from secondsource.tools.documents.sources.load import load_records, load_sources


@dataclass(frozen=True)
class Evidence:
    """One kind of evidence."""

    name: str
    keys: dict[str, Any]
    """How a case names it."""
    reports: Iterator[list[str | Statement]]
    lines: Callable[[], Sequence[Line]]
    names: Callable[[], dict[str, str]]
    """These two are costly for tables, and only a user's own documents need them."""
    mentions: Callable[[str], bool]
    """Whether it has a word that starts so."""
    years: Sequence[int]
    currencies: Sequence[str]


def from_brain(path: Path, out: Path, rng: Random, opened: ExitStack) -> Evidence:
    brain = opened.enter_context(Brain(path))
    pages = read_pages(brain)
    names = {page.entity.title: page.entity.type for page in nameable(pages).values()}
    corpus = Corpus(page_lines(pages), names)
    makers = [*Links(brain, pages, corpus, rng).makers, *Pages(pages, corpus, rng).makers] if names else []
    return _of_corpus("brain", {"brain": naming.relative(path, out)}, reports(makers, rng), corpus)


def from_tables(db: str, settings: TableSettings, out: Path, rng: Random, opened: ExitStack) -> Evidence:
    store = whole(opened.enter_context(closing(open_store(db, settings))))
    database = Database(store)
    tables = [table for table in store.schema.tables if table.rows]

    def on_any_table(maker: Callable[[Table], Statement | None]) -> Statement | None:
        return maker(rng.choice(tables)) if tables else None

    makers = Totals(database, rng).makers + NamedRows(database, rng).makers
    return Evidence(
        "tables",
        {"db": naming.database(db, out)}
        | ({"dbt": naming.relative(settings.dbt, out)} if settings.dbt else {}),
        reports([partial(on_any_table, maker) for maker in makers], rng),
        lambda: list(table_lines(database)),
        lambda: table_names(database),
        database.mentions,
        list(database.years()),
        [column.unit for column in store.schema.columns.values()],
    )


def from_sources(paths: Sequence[str], out: Path, rng: Random) -> Evidence:
    sources = load_sources(paths)
    corpus = Corpus(source_lines(sources), source_names(sources))
    keys = {"sources": naming.by_path(paths, out)}
    return _of_corpus("sources", keys, in_order(extracts(sources, corpus, rng), rng), corpus)


def from_records(paths: Sequence[Path], out: Path, rng: Random) -> Evidence:
    records = load_records(paths)
    keys = {"records": naming.by_path(paths, out)}
    statements = (state(attribute, rng) for attribute in fields(records))
    return _of_corpus("records", keys, in_order(statements, rng), Corpus(source_lines(records), {}))


def _of_corpus(
    name: str, keys: dict[str, Any], drafts: Iterator[list[str | Statement]], corpus: Corpus
) -> Evidence:
    return Evidence(
        name,
        keys,
        drafts,
        lambda: corpus.lines,
        lambda: corpus.names,
        corpus.mentions,
        corpus.years,
        corpus.currencies(),
    )
