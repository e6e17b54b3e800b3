"""Rewrites a DuckDB query so that PostgreSQL gives it the same meaning."""

import re
from collections.abc import Mapping
from functools import cache

import sqlglot
from sqlglot import exp

from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.servers.shorthands import DATE_PARTS, grouped_by_places
from secondsource.graphstore.tables.untrusted import stored_tables

_NAMES: dict[type[exp.Expr], str] = {exp.Monthname: "FMMonth", exp.Dayname: "FMDay"}


def for_postgres(query: exp.Expr, tables: Mapping[str, exp.Query], schema: Schema) -> str:
    """The query for PostgreSQL.

    `tables` has the SELECT that stands for each name. With any, names lose their case, as in DuckDB.
    """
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
        elif isinstance(node, exp.ArgMax | exp.ArgMin | exp.First | exp.Last | exp.AnyValue):
            _rewrite_pick(node)
        elif rewritten := _rewritten(node) or _of_times(node) or _of_patterns(node):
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
    """Takes the two middle values, since percentile_cont goes through floats."""
    whole: exp.Expr = median
    parts, kept = {"x": median.this}, ""
    if isinstance(median.parent, exp.Filter):
        whole, kept = median.parent, " FILTER (WHERE kept)"
        parts["kept"] = whole.expression.this
    low, high = (f"percentile_disc(0.5) WITHIN GROUP (ORDER BY x {way}){kept}" for way in ("ASC", "DESC"))
    if of_dates:
        low, high = f"CAST({low} AS TIMESTAMP)", f"CAST({high} AS TIMESTAMP)"
    whole.replace(_filled(f"({low} + ({high} - {low}) * 0.5)", **parts))


def _rewrite_pick(pick: exp.Expr) -> None:
    """An aggregate that picks one row's value becomes the first or last of a sorted array."""
    whole, kept, value = pick, exp.true().assert_is(exp.Expr), pick.this
    if isinstance(whole.parent, exp.IgnoreNulls):
        whole = whole.parent
    if isinstance(outer := whole.parent, exp.Filter):
        whole, kept = outer, outer.expression.this
    if isinstance(pick, exp.ArgMax | exp.ArgMin):
        if pick.args.get("count"):
            raise sqlglot.errors.UnsupportedError("arg_max and arg_min take two arguments on a server")
        kept = _filled("kept AND a IS NOT NULL AND b IS NOT NULL", kept=kept, a=value, b=pick.expression)
        by = exp.Ordered(this=pick.expression, desc=isinstance(pick, exp.ArgMax))
        value = exp.Order(this=value, expressions=[by])
    elif isinstance(pick, exp.AnyValue) or isinstance(pick.parent, exp.IgnoreNulls):
        kept = _filled(
            "kept AND a IS NOT NULL", kept=kept, a=value.this if isinstance(value, exp.Order) else value
        )
    values = exp.Filter(this=exp.ArrayAgg(this=value), expression=exp.Where(this=kept))
    place = "cardinality(a)" if isinstance(pick, exp.Last) else "1"
    whole.replace(_filled(f"a[{place}]", a=values))


def _of_times(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.DateFromParts():
            for part in ("year", "month", "day"):
                if given := node.args.get(part):
                    node.set(part, exp.cast(given, "int"))
        case exp.Second():
            return _filled("CAST(floor(EXTRACT(SECOND FROM x)) AS INT)", x=node.this)
        case exp.TimestampTrunc() if not node.this.find(exp.AtTimeZone, exp.Anonymous, exp.Interval):
            # Of a date, PostgreSQL would make a time with a zone.
            node.set("this", exp.cast(node.this, "timestamp"))
        case exp.DateDiff() if node.unit:
            node.set("unit", exp.var(unit := node.unit.name.upper().removesuffix("S")))
            if unit == "WEEK":
                return _filled("div(CAST(a AS DATE) - CAST(b AS DATE), 7)", a=node.this, b=node.expression)
        case exp.Interval() if node.unit and not isinstance(node.this, exp.Literal):
            one = exp.Interval(this=exp.Literal.string("1"), unit=node.unit)
            return _filled("(n * one)", n=node.this, one=one)
    return None


def _of_patterns(node: exp.Expr) -> exp.Expr | None:
    if not isinstance(node, exp.RegexpLike | exp.RegexpFullMatch | exp.RegexpReplace | exp.RegexpExtract):
        return None
    if node.expression.is_string:
        # PostgreSQL spells a word's edge \y, and takes \b for a backspace.
        edges = {r"\b": r"\y", r"\B": r"\Y"}
        node.expression.set(
            "this", re.sub(r"\\.", lambda found: edges.get(found[0], found[0]), node.expression.name)
        )
    flags = node.args.get("options") or node.args.get("parameters") or exp.Literal.string("")
    parts = {"x": node.this, "pattern": node.expression, "flags": flags}
    if isinstance(node, exp.RegexpFullMatch):
        return _filled(
            "CASE WHEN x IS NOT NULL THEN regexp_match(x, '^(?:' || pattern || ')$', flags) IS NOT NULL END",
            **parts,
        )
    if isinstance(node, exp.RegexpExtract):
        # Brackets around the pattern make the whole match the first group.
        found = "(regexp_match(x, '(' || pattern || ')', flags))[n + 1]"
        number = node.args.get("group") or exp.Literal.number(0)
        return _filled(f"CASE WHEN x IS NOT NULL THEN coalesce({found}, '') END", n=number, **parts)
    return None


def _rewritten(node: exp.Expr) -> exp.Expr | None:
    if part := DATE_PARTS.get(type(node)):
        return _filled(f"CAST(EXTRACT({part} FROM x) AS INT)", x=node.this)
    if name := _NAMES.get(type(node)):
        return exp.Anonymous(this="to_char", expressions=[node.this, exp.Literal.string(name)])
    match node:
        case exp.Div() if not node.args.get("typed"):
            # Between whole numbers PostgreSQL would drop the remainder, and on zero it would fail.
            return _filled("(CAST(a AS NUMERIC) / NULLIF(b, 0))", a=node.this, b=node.expression)
        case exp.Round() if node.args.get("decimals"):
            return _filled("ROUND(CAST(x AS NUMERIC), n)", x=node.this, n=node.args["decimals"])
        case exp.Count() if not node.this:
            return exp.Count(this=exp.Star())
        case exp.EndsWith():
            return _filled("(right(a, length(b)) = b)", a=node.this, b=node.expression)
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
        case exp.Group():
            return grouped_by_places(node)
    return None
