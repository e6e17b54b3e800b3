"""Reshapes the clauses of a query that a warehouse lacks, or refuses them."""

from sqlglot import exp
from sqlglot.errors import UnsupportedError


def sorted_inside(within: exp.WithinGroup) -> None:
    """Turns `percentile_cont(p) WITHIN GROUP (ORDER BY x)` into `quantile_cont(x, p)`."""
    aggregate, [key, *others] = within.this, within.expression.expressions
    if others or key.args.get("desc") or not isinstance(aggregate, exp.PercentileCont | exp.PercentileDisc):
        raise UnsupportedError("write a percentile as quantile_cont(x, 0.9)")
    aggregate.set("expression", aggregate.this)
    aggregate.set("this", key.this)
    within.replace(aggregate)


def filter_inside(kept: exp.Filter) -> None:
    """Turns `sum(x) FILTER (WHERE c)` into `sum(CASE WHEN c THEN x END)`."""
    aggregate, condition = kept.this, kept.expression.this
    if isinstance(aggregate, exp.IgnoreNulls):
        raise UnsupportedError("use min or max with FILTER, in place of any_value")
    if not aggregate.this or isinstance(aggregate.this, exp.Star):
        aggregate.set("this", exp.Literal.number(1))
    first = aggregate.this
    for value in list(first.expressions) if isinstance(first, exp.Distinct) else [first]:
        chosen = exp.Case(ifs=[exp.If(this=condition.copy(), true=value.copy())])
        chosen.type = value.type
        value.replace(chosen)
    kept.replace(aggregate)


def refuse_what_mariadb_lacks(query: exp.Expr) -> None:
    """Says how else to write it, which the server's own error would not."""
    for node in query.walk():
        match node:
            case exp.Join() if node.side == "FULL":
                # sqlglot would run the whole query once for each side, and so give two counts for one.
                raise UnsupportedError("there is no FULL JOIN, so LEFT JOIN each side to a UNION of the keys")
            case exp.Lag() | exp.Lead() if node.args.get("default"):
                raise UnsupportedError("lag and lead take no default, so use coalesce")
            case exp.Tuple() if isinstance(node.parent, exp.Distinct) and node.arg_key == "expressions":
                raise UnsupportedError("to count distinct pairs, count the rows of a SELECT DISTINCT")
            case exp.WindowSpec() if node.find(exp.Interval):
                raise UnsupportedError("a window's range cannot be an INTERVAL, so use ROWS or a self-join")


def limit_further_in(query: exp.Expr) -> None:
    """Puts a SELECT around a subquery with a LIMIT, which MariaDB does not take directly after IN."""
    for test in list(query.find_all(exp.In)):
        if (inner := test.args.get("query")) and inner.this.args.get("limit"):
            inner.set("this", exp.select("*").from_(inner.this.subquery("_first", copy=False), copy=False))


def sort_by_values(query: exp.Expr) -> None:
    """Sorts by what an alias names. MariaDB takes none in a test for empty values."""
    for select in query.find_all(exp.Select):
        outputs = {output.alias: output.this for output in select.selects if isinstance(output, exp.Alias)}
        for key in select.args["order"].expressions if select.args.get("order") else ():
            if isinstance(key.this, exp.Column) and not key.this.table and key.this.name in outputs:
                key.set("this", exp.paren(outputs[key.this.name]))


def place_empty_values(query: exp.Expr) -> None:
    """Sorts first by whether a value is empty, where MariaDB would put such values at the other end."""
    for order in list(query.find_all(exp.Order)):
        keys = []
        for key in order.expressions:
            is_falling = bool(key.args.get("desc"))
            if bool(key.args.get("nulls_first")) == is_falling:
                is_empty = exp.paren(key.this).is_(exp.null())
                keys.append(exp.Ordered(this=is_empty, desc=is_falling, nulls_first=not is_falling))
                key.set("nulls_first", not is_falling)
            keys.append(key)
        order.set("expressions", keys)
