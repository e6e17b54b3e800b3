"""The rows that a figure was computed from, for a typed assertion and for SQL that a model wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from secondsource.graphstore.query.lineage import ODD_TREE, cte_named, select_tree, sources, visible_ctes
from secondsource.graphstore.query.sides import Sides
from secondsource.graphstore.query.sql import query_for_rows
from secondsource.graphstore.tables.sandbox import MOST_ROWS
from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.store import Rows, Store
from secondsource.schemas.errors import StoreError, Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion
from secondsource.tools.limits import Limit

_EXPORT = Limit(1_000_000, "rows", "No spreadsheet opens more. Run the query on the database itself.")
_BASELINES = {Ask.SHARE: ("The part", "The whole"), Ask.CHANGE: ("The figure", "What it is compared with")}
_CHOOSES = (exp.Having, exp.Qualify, exp.Limit, exp.Filter, exp.Case, exp.If, exp.CountIf, exp.Distinct)
_UNTOLD = "The query is of a form whose rows cannot be told apart from its result."


@dataclass(frozen=True)
class RowQuery:
    role: str
    """What the rows are to the claim, where it has several sets of them."""
    tables: str
    headers: tuple[str, ...]
    sql: str
    is_written: bool
    """It holds SQL that is not our own, so it runs only locked down."""
    is_narrowed: bool
    """The figure goes on to choose among these rows, so not all of them need count."""


def row_queries(assertion: TableAssertion, store: Store) -> list[RowQuery]:
    """Raises Unanswerable if its rows cannot be told."""
    if assertion.figure is None:
        return _of_written(assertion.queries[0] if assertion.queries else "", store.schema)
    found = []
    for plan, role in zip(Sides(store).plans(assertion), _BASELINES.get(assertion.ask, ("",)), strict=True):
        headers, sql = query_for_rows(plan)
        is_narrowed = bool(plan.having or (plan.things and plan.things.scope.checks))
        found.append(RowQuery(role, plan.scope.table.title, headers, sql, False, is_narrowed))
    return found


def first_rows(query: RowQuery, store: Store, most: int) -> tuple[int, Rows]:
    """How many rows there are, and the first of them."""
    count, rows = _results(query, store, [_counting(query), f"{_ordered(query)} LIMIT {most}"])
    return int(count[0][0]), rows


def all_rows(query: RowQuery, store: Store) -> Rows:
    [[[count]]] = _results(query, store, [_counting(query)])
    _EXPORT.enforce(count, "The list of rows")
    # A locked-down query gives only so many rows at a time.
    size = MOST_ROWS if query.is_written else _EXPORT.most
    pages = [f"{_ordered(query)} LIMIT {size} OFFSET {skipped}" for skipped in range(0, count, size)]
    rows = [row for page in _results(query, store, pages) for row in page]
    if len(rows) != count:
        raise StoreError(f"{store.name} changed while its rows were read. Try again.")
    return rows


def _counting(query: RowQuery) -> str:
    return f"SELECT COUNT(*) FROM ({query.sql}) AS counted"


def _ordered(query: RowQuery) -> str:
    return f"{query.sql} ORDER BY {', '.join(str(place + 1) for place in range(len(query.headers)))}"


def _results(query: RowQuery, store: Store, queries: Sequence[str]) -> list[Rows]:
    if not query.is_written:
        return [store.rows(sql) for sql in queries]
    found = []
    for result in store.untrusted_results(queries):
        if isinstance(result, StoreError):
            raise result
        found.append(result)
    return found


def _of_written(sql: str, schema: Schema) -> list[RowQuery]:
    """For each SELECT that reads stored tables, the rows that its joins and conditions let through."""
    tree = select_tree(sql)
    if tree is None or any(each.args.get("recursive") for each in tree.find_all(exp.With)):
        raise Unanswerable(_UNTOLD)
    try:
        selects = list(_reading_tables(tree, set()))
        filters_later = any(
            each.args.get("where") or each.args.get("joins")
            for each in tree.find_all(exp.Select)
            if _derived(each)
        )
        is_narrowed = filters_later or tree.find(*_CHOOSES, exp.Except, exp.Intersect) is not None
        found = {each.sql: each for each in (_rows_of(each, schema, is_narrowed) for each in selects)}
    except ODD_TREE as error:
        raise Unanswerable(_UNTOLD) from error
    if not found:
        raise Unanswerable(_UNTOLD)
    return list(found.values())


def _reading_tables(query: exp.Expr, seen: set[int]) -> Iterator[exp.Select]:
    """The SELECTs on stored tables that feed its outputs. Those in conditions only choose rows."""
    if id(query) in seen:
        return
    seen.add(id(query))
    inner: list[exp.Expr] = []
    if isinstance(query, exp.SetOperation):
        inner = [query.left, query.right]
    elif isinstance(query, exp.Subquery | exp.CTE):
        inner = [query.this]
    elif isinstance(query, exp.Select):
        if _stored(query):
            yield query
        outputs = (each for output in query.expressions for each in output.find_all(exp.Subquery))
        inner = [*_derived(query), *(each for each in outputs if each.parent_select is query)]
    for each in inner:
        yield from _reading_tables(each, seen)


def _stored(select: exp.Select) -> list[exp.Table]:
    tables = (each for each in sources(select) if isinstance(each, exp.Table))
    return [each for each in tables if isinstance(each.this, exp.Identifier) and not cte_named(each)]


def _derived(select: exp.Select) -> list[exp.Expr]:
    found = (cte_named(each) or each for each in sources(select))
    return [each for each in found if isinstance(each, exp.CTE | exp.Subquery)]


def _rows_of(select: exp.Select, schema: Schema, is_narrowed: bool) -> RowQuery:
    only_tested = [
        join.this for join in select.args.get("joins") or () if join.kind.upper() in ("SEMI", "ANTI")
    ]
    tables = [
        (each.alias_or_name, schema.by_name[each.name.lower()])
        for each in _stored(select)
        if each not in only_tested
    ]
    columns = [(alias, column) for alias, table in tables for column in table.columns]
    outputs = [
        exp.column(column.name, alias, quoted=True).as_(f"column_{place}")
        for place, (alias, column) in enumerate(columns)
    ]
    rows = exp.Select(expressions=outputs)
    kept = select.copy()
    for clause in ("from_", "joins", "laterals", "where"):
        rows.set(clause, kept.args.get(clause))
    ctes = [cte.copy() for _, each in reversed(list(visible_ctes(select.expressions[0]))) for cte in each]
    rows.set("with_", exp.With(expressions=ctes) if ctes else None)
    headers = tuple(f"{alias}.{each.header}" if tables[1:] else each.header for alias, each in columns)
    titles = " and ".join(dict.fromkeys(table.title for _, table in tables))
    return RowQuery("", titles, headers, rows.sql("duckdb"), True, is_narrowed)
