"""Checks on a query that a model wrote, made before its result is believed.

A wrong refusal blocks a true claim, so each check objects only to what it can see. None of them raises.
"""

from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal

from sqlglot import exp

from secondsource.graphstore.query.canonical import bare
from secondsource.graphstore.query.constants import constant_output
from secondsource.graphstore.query.fan_out import probes
from secondsource.graphstore.query.held_answers import holds_number, holds_text
from secondsource.graphstore.query.lineage import ODD_TREE, select_tree, tables_read
from secondsource.graphstore.query.query_doubts import first_doubt
from secondsource.graphstore.tables.schema import Schema

_CLOCKS = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.Localtime, exp.Localtimestamp)
_CHANCE = (exp.Rand, exp.Uuid, exp.TableSample)
_UNREPEATABLE_CALLS = {
    *("now", "today", "ago", "get_current_time", "get_current_timestamp", "transaction_timestamp"),
    *("current_localtime", "current_localtimestamp", "gen_random_uuid", "uuidv4", "uuidv7", "nextval"),
    "reservoir_quantile",
}


def refusal(sql: str, tables: Collection[str]) -> str:
    """Why the query is refused, as a sentence. Empty if it is not."""
    query = select_tree(sql)
    if query is None:
        return "The query is not one SELECT."
    try:
        if {bare(table.name) for table in tables_read(query)}.isdisjoint(map(bare, tables)):
            return "The query reads none of the store's tables."
        if node := next(filter(_is_unrepeatable, query.walk()), None):
            cause = "sampling" if isinstance(node, exp.TableSample) else node.sql("duckdb")
            return f"The query is not repeatable, since it uses {cause}."
        if (place := constant_output(query)) is not None:
            return f"Column {place + 1} of the query does not take its value from the tables."
    except ODD_TREE:
        return "The query is too intricate to be checked."
    return ""


def holds_answer(sql: str, numbers: Collection[Decimal], texts: Collection[str]) -> bool:
    """Whether one of these answers is written into the query.

    An everyday number, such as 7 or 100, counts only if an output is rigged to it. A text counts only if
    the column that the query returns is filtered to it alone.
    """
    with suppress(*ODD_TREE):
        if query := select_tree(sql):
            return holds_number(query, numbers) or holds_text(query, texts)
    return False


def fan_out_probes(sql: str, schema: Schema) -> list[tuple[str, str]]:
    """Queries that each give the most times that an aggregate takes one row, with what to say if over 1."""
    found: dict[str, str] = {}
    with suppress(*ODD_TREE):
        if query := select_tree(sql):
            for probe, sentence in probes(query, schema):
                found.setdefault(probe, sentence)
    return list(found.items())


def doubt(sql: str, schema: Schema) -> tuple[str, str] | None:
    """The cause and the cure of a doubt about a table that could change the query's result."""
    query = select_tree(sql)
    if query is None:
        return None
    try:
        found = first_doubt(query, schema)
    except ODD_TREE:
        # What it does with its tables is not known, so any doubt about them counts.
        named = {table.name.lower() for table in query.find_all(exp.Table)}
        found = next(((t, each) for t in schema.tables if t.name in named for each in t.doubts), None)
    return (f"In {found[0].title}, {found[1].cause}", found[1].cure) if found else None


def _is_unrepeatable(node: exp.Expr) -> bool:
    if isinstance(node, exp.Anonymous):
        name = node.name.lower()
        # With one argument, age() counts up to today.
        return name in _UNREPEATABLE_CALLS or (name == "age" and len(node.expressions) == 1)
    return isinstance(node, _CLOCKS + _CHANCE)
