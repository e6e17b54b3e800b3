"""Writes a DuckDB query so that PostgreSQL gives it the same meaning."""

from collections.abc import Mapping
from functools import cache

import sqlglot
from sqlglot import exp

from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.untrusted import stored_tables

_DATE_PARTS: dict[type[exp.Expr], str] = {
    exp.Year: "YEAR",
    exp.Quarter: "QUARTER",
    exp.Month: "MONTH",
    exp.Week: "WEEK",
    exp.WeekOfYear: "WEEK",
    exp.Day: "DAY",
    exp.DayOfMonth: "DAY",
    exp.DayOfYear: "DOY",
    exp.DayOfWeek: "DOW",
    exp.DayOfWeekIso: "ISODOW",
    exp.Hour: "HOUR",
    exp.Minute: "MINUTE",
}
_NAMES: dict[type[exp.Expr], str] = {exp.Monthname: "FMMonth", exp.Dayname: "FMDay"}


def for_postgres(query: exp.Expr, tables: Mapping[str, exp.Query], schema: Schema) -> str:
    """`tables` has the SELECT that stands for each name. With any, names lose their case, as in DuckDB."""
    query = query.copy()
    if tables:
        for word in query.find_all(exp.Identifier):
            word.set("this", word.name.lower())
            word.set("quoted", True)
    for table in list(stored_tables(query)):
        if not table.db and table.name in tables:
            alias = table.args.get("alias") or exp.TableAlias(this=table.this)
            table.replace(
                exp.Subquery(this=tables[table.name].copy(), alias=alias, joins=table.args.get("joins"))
            )
    # Innermost first, so that a rewritten node keeps its rewritten parts.
    for node in reversed(list(query.walk())):
        if isinstance(node, exp.Median):
            _rewrite_median(node, _is_date(node.this, query, schema))
        elif rewritten := _rewritten(node):
            node.replace(rewritten)
    return query.sql("postgres", comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE, copy=False)


def _is_date(value: exp.Expr, query: exp.Expr, schema: Schema) -> bool:
    """Whether it is a date column, perhaps cast or under another name."""
    dates = {column.name for column in schema.columns.values() if column.kind == "date"}
    aliases = {alias.alias: alias.this for alias in query.find_all(exp.Alias)}
    while True:
        if isinstance(value, exp.Cast):
            return value.to.is_type(*exp.DataType.TEMPORAL_TYPES)
        if isinstance(value, exp.Paren | exp.Min | exp.Max):
            value = value.this
        elif isinstance(value, exp.Column) and value.name in aliases:
            value = aliases.pop(value.name)
        else:
            return isinstance(value, exp.Column) and value.name in dates


@cache
def _template(sql: str) -> exp.Expr:
    return sqlglot.parse_one(sql, read="postgres")


def _filled(sql: str, **parts: exp.Expr) -> exp.Expr:
    """PostgreSQL's own syntax, with parts in place of the columns that are named for them."""

    def fill(node: exp.Expr) -> exp.Expr:
        return exp.paren(parts[node.name]) if isinstance(node, exp.Column) and node.name in parts else node

    return _template(sql).transform(fill)


def _rewrite_median(median: exp.Median, of_dates: bool) -> None:
    """percentile_cont goes through floats, so the two middle values are taken instead."""
    whole: exp.Expr = median
    parts, kept = {"x": median.this}, ""
    if isinstance(median.parent, exp.Filter):
        whole, kept = median.parent, " FILTER (WHERE kept)"
        parts["kept"] = whole.expression.this
    low, high = (f"percentile_disc(0.5) WITHIN GROUP (ORDER BY x {way}){kept}" for way in ("ASC", "DESC"))
    if of_dates:
        low, high = f"CAST({low} AS TIMESTAMP)", f"CAST({high} AS TIMESTAMP)"
    whole.replace(_filled(f"({low} + ({high} - {low}) * 0.5)", **parts))


def _rewritten(node: exp.Expr) -> exp.Expr | None:
    if part := _DATE_PARTS.get(type(node)):
        return _filled(f"CAST(EXTRACT({part} FROM x) AS INT)", x=node.this)
    if name := _NAMES.get(type(node)):
        return exp.Anonymous(this="to_char", expressions=[node.this, exp.Literal.string(name)])
    match node:
        case exp.Div() if not node.args.get("typed"):
            # Between whole numbers PostgreSQL would drop the remainder, and on zero it would fail.
            return _filled("(CAST(a AS NUMERIC) / NULLIF(b, 0))", a=node.this, b=node.expression)
        case exp.Round() if node.args.get("decimals"):
            return _filled("ROUND(CAST(x AS NUMERIC), n)", x=node.this, n=node.args["decimals"])
        case exp.Contains():
            return _filled("(strpos(a, b) > 0)", a=node.this, b=node.expression)
        case exp.Like() | exp.ILike() if (
            not isinstance(node.parent, exp.Escape) and "\\" in node.expression.name
        ):
            return exp.Escape(this=node.copy(), expression=exp.Literal.string(""))
        case exp.Anonymous() if node.name.lower() == "nfc_normalize":
            return exp.Anonymous(this="normalize", expressions=[*node.expressions, exp.var("NFC")])
        case exp.DataType() if node.is_type("int128"):
            return exp.DataType.build("DECIMAL(38, 0)")
        case exp.Group() if node.args.get("all") and isinstance(node.parent, exp.Select):
            plain = [
                at for at, each in enumerate(node.parent.selects, 1) if not each.find(exp.AggFunc, exp.Window)
            ]
            return exp.Group(expressions=[exp.Literal.number(at) for at in plain] or [exp.Tuple()])
    return None
