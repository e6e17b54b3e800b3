"""Reads SQL that a model or the producer wrote, and lets through one SELECT over the store's tables."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

import sqlglot
from sqlglot import exp

from secondsource.graphstore.tables.sandbox import MOST_ROWS, run_apart
from secondsource.graphstore.tables.store import Rows, failed, timed_out
from secondsource.graphstore.tables.views import View, find_view
from secondsource.schemas.errors import QueryRefused, StoreError
from secondsource.tools.text.words import STRAIGHT_QUOTES

_LONGEST = 50_000
_TOO_MANY_ROWS = f"it gives over {MOST_ROWS:,} rows"
_WIDEN = (
    "CREATE MACRO _widened(x DOUBLE) AS CAST(x AS DOUBLE), "
    "(x DATE) AS x, (x TIMESTAMP) AS x, (x INTERVAL) AS x, (x VARCHAR) AS x"
)
_WRITES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock, exp.Set, exp.Pragma)


def refusal(why: str) -> QueryRefused:
    return QueryRefused(f"The query was refused: {why}.")


def run_locked_down(
    queries: Sequence[str], views: Sequence[View], setup: Sequence[str], store: str, timeout: float
) -> list[Rows | StoreError]:
    """Runs the queries that pass vetting in the sandbox, on the database that `setup` makes."""
    results: dict[str, Rows | StoreError] = {}
    passed: dict[str, str] = {}
    for sql in dict.fromkeys(queries):
        try:
            passed[sql] = _with_exact_quantiles(vetted(sql, views)).sql("duckdb", comments=False)
        except StoreError as error:
            results[sql] = error
    for sql, outcome in zip(passed, run_apart([*setup, _WIDEN], list(passed.values()), timeout), strict=True):
        if outcome[0] == "rows":
            results[sql] = outcome[1] if len(outcome[1]) <= MOST_ROWS else refusal(_TOO_MANY_ROWS)
        else:
            results[sql] = timed_out(store, timeout) if outcome[0] == "timeout" else failed(store, outcome[1])
    return [results[sql] for sql in queries]


def _with_exact_quantiles(query: exp.Query) -> exp.Query:
    """Keeps quantiles exact. DuckDB would cut the median of the decimals 1.1 and 1.2 to 1.1."""
    for node in list(query.find_all(exp.Median, exp.PercentileCont)):
        ordered = node.parent.find(exp.Ordered) if isinstance(node.parent, exp.WithinGroup) else None
        of = (ordered or node).this
        for value in list(of.expressions) if isinstance(of, exp.Distinct) else [of]:
            value.replace(widened := exp.Anonymous(this="_widened"))
            widened.set("expressions", [value])
    return query


def vetted(sql: str, views: Sequence[View]) -> exp.Query:
    """The query's tree, in the schema's names."""
    query = _parsed(sql)
    used = []
    for table in list(stored_tables(query)):
        if isinstance(table.this, exp.GenerateSeries):
            continue
        view = _view_named(table, views)
        used.append(view)
        if not table.alias and table.name.lower() not in (view.name, ""):
            table.set("alias", exp.TableAlias(this=exp.to_identifier(table.name, quoted=True)))
        table.set("this", exp.to_identifier(view.name, quoted=True))
        table.set("db", None)
        table.set("catalog", None)
    _rename_columns(query, used)
    for text in query.find_all(exp.Literal):
        # As the cells are stored.
        text.set("this", text.name.translate(STRAIGHT_QUOTES))
    return query


def within_limit(rows: Rows) -> Rows:
    if len(rows) > MOST_ROWS:
        raise refusal(_TOO_MANY_ROWS)
    return rows


def stored_tables(query: exp.Expr) -> Iterator[exp.Table]:
    """The tables that are not among the WITH clauses in their scope."""
    for table in query.find_all(exp.Table):
        if table.db or table.name.lower() not in _visible_ctes(table):
            yield table


def tables_written(sql: str) -> list[str]:
    """The stored tables as a query writes them. There are none in one that would be refused unread."""
    try:
        tables = list(stored_tables(_parsed(sql)))
    except QueryRefused:
        return []
    return [
        f'"{each.db}.{each.name}" "{each.name}"'
        if each.db
        else f'"{each.name}"'
        if each.name
        else each.sql("duckdb")
        for each in tables
    ]


def _visible_ctes(node: exp.Expr) -> Iterator[str]:
    while parent := node.parent:
        if isinstance(parent, exp.With):
            ctes = parent.expressions[: (node.index or 0) + bool(parent.args.get("recursive"))]
        else:
            clause = parent.args.get("with_")
            ctes = clause.expressions if clause and clause is not node else []
        yield from (cte.alias.lower() for cte in ctes)
        node = parent


def _parsed(sql: str) -> exp.Query:
    if len(sql) > _LONGEST:
        raise refusal(f"it is over {_LONGEST:,} characters long")
    try:
        parsed = sqlglot.parse(sql, read="duckdb")
    except Exception:  # On odd arguments to a function, sqlglot raises whatever its builder does.
        raise refusal("it does not parse as SQL") from None
    statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query) or query.find(*_WRITES):
        raise refusal("it is not one SELECT")
    return query


def _view_named(table: exp.Table, views: Sequence[View]) -> View:
    """A producer may name a table by its schema or by its file."""
    if isinstance(table.this, exp.Identifier):
        titles = [f"{table.db}.{table.name}", table.name, PurePath(table.name).stem]
    elif isinstance(table.this, exp.Func) and (path := table.this.find(exp.Literal)):
        reader = table.this.name if isinstance(table.this, exp.Anonymous) else table.this.sql_name()
        is_reader = reader.lower() in ("read_csv", "read_csv_auto", "read_parquet")
        titles = [PurePath(path.name).stem] if is_reader else []
    else:
        titles = []
    if view := next(filter(None, (find_view(views, title) for title in titles)), None):
        return view
    raise refusal(f"{table.sql('duckdb')[:80]!r} is not one of the store's tables")


def _rename_columns(query: exp.Query, views: Sequence[View]) -> None:
    """Aliases are renamed along with columns, so that what referred to one still does."""
    names: dict[str, set[str]] = {}
    for field in (field for view in views for field in view.fields):
        names.setdefault(field.header.lower(), set()).add(field.name)
    names |= {field.name: {field.name} for view in views for field in view.fields}
    for column in query.find_all(exp.Column):
        column.set("db", None)
        column.set("catalog", None)
    for word in query.find_all(exp.Identifier):
        names_a_table = isinstance(word.parent, exp.Table | exp.TableAlias) and word.arg_key == "this"
        if not names_a_table and word.arg_key != "table" and (found := names.get(word.name.lower())):
            if len(found) > 1:
                raise refusal(f"{word.name!r} may mean {' or '.join(sorted(found))}")
            word.set("this", min(found))
            word.set("quoted", True)
