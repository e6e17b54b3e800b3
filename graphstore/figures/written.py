"""Two queries that an engine wrote, for a claim that no figure can express."""

from collections.abc import Sequence

from sqlglot import exp

from secondsource.graphstore.figures.doubts import require_sure
from secondsource.graphstore.figures.equivalence import normalised, parsed
from secondsource.graphstore.figures.plan import MOST_GROUPS
from secondsource.graphstore.figures.results import Result, groups_of, scalar
from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.errors import Unanswerable


def require_two_shapes(queries: Sequence[str], schema: Schema) -> None:
    shapes = [normalised(sql, schema) for sql in queries]
    if len(shapes) != 2 or shapes[0] is None or shapes[1] is None:
        raise Unanswerable("Two queries are needed, and each must be one SELECT.")
    for sql in queries:
        query = parsed(sql)
        read = {table.name.lower() for table in query.find_all(exp.Table)} if query else set()
        own = {cte.alias.lower() for cte in query.find_all(exp.CTE)} if query else set()
        if query is None or not (read - own) & set(schema.by_name) or _is_constant(query):
            raise Unanswerable("A query does not take its answer from the tables.")
        for name in read & set(schema.by_name):
            # What a written query does with a table is not known, so any doubt about it counts.
            require_sure(schema.by_name[name], schema.columns, schema.columns, counts_rows=True)
    if shapes[0].outer == shapes[1].outer:
        raise Unanswerable("The two queries are one query spelt in two ways.")


def by_written_query(sql: str, store: Store) -> Result:
    rows = store.untrusted_rows(sql)
    if any(len(row) != 1 for row in rows):
        raise Unanswerable("A query must give one value, or one column.")
    values = list(dict.fromkeys(scalar(row[0]) for row in rows if row[0] is not None))
    if len(values) == 1:
        return Result(values[0], queries=(sql,))
    groups = groups_of(((value, value, None) for value in values[:MOST_GROUPS]), folds_case=False)
    return Result(groups=groups, queries=(sql,))


def _is_constant(query: exp.Expr) -> bool:
    """What it returns owes nothing to any table's cells or rows, as with `SELECT MAX(5) FROM t`."""
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        return _is_constant(query.left) or _is_constant(query.right)
    return not isinstance(query, exp.Select) or not any(_draws(output, query) for output in query.expressions)


def _draws(node: exp.Expr, select: exp.Select, depth: int = 0) -> bool:
    if isinstance(node, exp.Query):
        return not _is_constant(node)
    if isinstance(node, exp.Count | exp.Sum | exp.Window) and select.args.get("from_"):
        return True
    if isinstance(node, exp.Column | exp.Star):
        # A name that a subquery gives to a constant is that constant.
        inner = [
            (output, other)
            for other in select.root().find_all(exp.Select)
            for output in other.expressions
            if other is not select
            and (node.is_star or (output.alias and output.alias.lower() == node.name.lower()))
        ]
        return not inner or (depth < 8 and any(_draws(output, other, depth + 1) for output, other in inner))
    return any(_draws(child, select, depth) for child in node.iter_expressions())
