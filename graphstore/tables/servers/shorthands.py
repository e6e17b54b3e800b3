"""Spells out the shorthands of DuckDB's dialect, which servers lack."""

from collections import Counter

from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

from secondsource.graphstore.tables.schema import Schema

DATE_PARTS: dict[type[exp.Expr], str] = {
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


def grouped_by_places(group: exp.Group) -> exp.Group | None:
    """What GROUP BY ALL stands for. None for any other clause."""
    if not (group.args.get("all") and isinstance(group.parent, exp.Select)):
        return None
    plain = [at for at, each in enumerate(group.parent.selects, 1) if not each.find(exp.AggFunc, exp.Window)]
    return exp.Group(expressions=[exp.Literal.number(at) for at in plain] or [exp.Tuple()])


def spelled_out(query: exp.Expr, schema: Schema) -> exp.Expr:
    """The same query without QUALIFY, ORDER BY ALL or reused aliases. It may be the one given."""
    if not any(map(_has_shorthand, query.find_all(exp.Select))):
        return query
    tables: dict[str, object] = {
        table.name: {column.name: column.sql_type for column in table.columns} for table in schema.tables
    }
    query = qualify(query.copy(), dialect="duckdb", schema=tables, validate_qualify_columns=False)
    taken = Counter(column.name for column in schema.columns.values())
    taken.update(alias.alias for alias in query.find_all(exp.Alias))
    for select in reversed(list(query.find_all(exp.Select))):
        if first := _order_by_all(select):
            places = [first.copy() for _ in select.selects]
            for at, place in enumerate(places, 1):
                place.set("this", exp.Literal.number(at))
            select.args["order"].set("expressions", places)
        _expand_sort_keys(select, taken)
        if select.args.get("qualify"):
            _filter_outside(select)
    return query


def _has_shorthand(select: exp.Select) -> bool:
    if select.args.get("qualify") or _order_by_all(select):
        return True
    aliases = {each.alias.lower(): each for each in select.selects if isinstance(each, exp.Alias)}
    order = select.args.get("order")
    clauses = [
        *select.selects,
        *filter(None, map(select.args.get, ("where", "having"))),
        *(each for each in (order.expressions if order else ()) if not isinstance(each.this, exp.Column)),
    ]
    return any(
        not column.table and aliases.get(column.name.lower(), clause) is not clause
        for clause in clauses
        for column in clause.find_all(exp.Column)
    )


def _order_by_all(select: exp.Select) -> exp.Expr | None:
    order = select.args.get("order")
    first: exp.Expr | None = order.expressions[0] if order else None
    return first if first and isinstance(first.this, exp.Var) and first.this.name.upper() == "ALL" else None


def _expand_sort_keys(select: exp.Select, taken: Counter[str]) -> None:
    """Replaces an alias within a sort key by what it names, unless something else has that name too."""
    aliases = {each.alias: each.this for each in select.selects if taken[each.alias] == 1}
    order = select.args.get("order")
    for column in list(order.find_all(exp.Column)) if order else ():
        if not column.table and column.name in aliases and not isinstance(column.parent, exp.Ordered):
            column.replace(exp.paren(aliases[column.name]))


def _filter_outside(select: exp.Select) -> None:
    """Moves the SELECT into a subquery, whose rows are then filtered, sorted and limited."""
    inner = exp.Select()
    for clause in ("from_", "joins", "laterals", "where", "group", "having", "windows"):
        inner.set(clause, select.args.pop(clause, None))

    def passed(value: exp.Expr) -> exp.Column:
        name = f"_passed{len(inner.selects)}"
        inner.append("expressions", exp.Alias(this=value.copy(), alias=exp.to_identifier(name)))
        return exp.column(name)

    names = [each.alias_or_name for each in select.selects]
    shown = [passed(each.unalias()) for each in select.selects]
    select.set(
        "expressions", [column.as_(name, quoted=True) for column, name in zip(shown, names, strict=True)]
    )
    order, distinct = select.args.get("order"), select.args.get("distinct")
    keys = [each.this for each in order.expressions] if order else []
    keys += distinct.args["on"].expressions if distinct and distinct.args.get("on") else []
    moved: dict[exp.Expr, exp.Column] = {}
    for key in keys:
        if not (key.is_int or (isinstance(key, exp.Column) and not key.table and key.name in names)):
            key.replace(moved.setdefault(key.copy(), passed(key)).copy())
    select.set("where", exp.Where(this=passed(select.args.pop("qualify").this)))
    select.set("from_", exp.From(this=inner.subquery("_windowed", copy=False)))
