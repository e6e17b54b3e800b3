"""Two queries that an engine wrote, for a claim that no figure can express."""

from collections.abc import Sequence

from sqlglot import exp

from secondsource.graphstore.query.constant_outputs import constant_output
from secondsource.graphstore.query.doubts import require_sure
from secondsource.graphstore.query.equivalence import normalised, parsed
from secondsource.graphstore.query.plan import MOST_GROUPS
from secondsource.graphstore.query.results import Result, groups_of, scalar
from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.store import Store, run_untrusted
from secondsource.schemas.errors import Unanswerable


def require_two_shapes(queries: Sequence[str], schema: Schema) -> None:
    shapes = [normalised(sql, schema) for sql in queries]
    if len(shapes) != 2 or shapes[0] is None or shapes[1] is None:
        raise Unanswerable("Two queries are needed, and each must be one SELECT.")
    for sql in queries:
        query = parsed(sql)
        read = {table.name.lower() for table in query.find_all(exp.Table)} if query else set()
        own = {cte.alias.lower() for cte in query.find_all(exp.CTE)} if query else set()
        if query is None or not (read - own) & set(schema.by_name) or constant_output(query) is not None:
            raise Unanswerable("A query does not take its answer from the tables.")
        for name in read & set(schema.by_name):
            # What a written query does with a table is not known, so any doubt about it counts.
            require_sure(schema.by_name[name], schema.columns, schema.columns, counts_rows=True)
    if shapes[0].outer == shapes[1].outer:
        raise Unanswerable("The two queries are one query spelt in two ways.")


def by_written_query(sql: str, store: Store) -> Result:
    rows = run_untrusted(store, sql)
    if any(len(row) != 1 for row in rows):
        raise Unanswerable("A query must give one value, or one column.")
    values = list(dict.fromkeys(scalar(row[0]) for row in rows if row[0] is not None))
    if len(values) == 1:
        return Result(values[0], queries=(sql,))
    groups = groups_of(((value, value, None) for value in values[:MOST_GROUPS]), folds_case=False)
    return Result(groups=groups, queries=(sql,))
