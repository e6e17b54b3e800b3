"""Writes the queries that show whether a join repeats the rows under a sum, an average or a count."""

from collections.abc import Iterator

from sqlglot import exp

from secondsource.graphstore.query.lineage import (
    Lineage,
    QueryColumn,
    aggregates,
    filters,
    sources,
    visible_ctes,
)
from secondsource.graphstore.tables.schema import Schema, Table

_REPEATS = "times_repeated"


def probes(query: exp.Query, schema: Schema) -> Iterator[tuple[str, str]]:
    lineage = Lineage(schema)
    for select in query.find_all(exp.Select):
        if not select.args.get("joins") or _is_correlated(select, lineage):
            continue
        for aggregate in aggregates(select):
            source = _source_under(aggregate, select, lineage)
            table = lineage.table(source) if source else None
            if source and table and (others := repeating(source, select, lineage, schema)):
                joined = " and ".join(other.name or other.alias or "a subquery" for other in others)
                yield (
                    _probe(select, aggregate, source, table),
                    f"The join to {joined} repeats rows of {table.name}, so "
                    f"{aggregate.sql('duckdb')} takes some of them more than once.",
                )


def equalities(select: exp.Expr, lineage: Lineage) -> Iterator[tuple[QueryColumn, QueryColumn]]:
    """The pairs of columns that its joins and its WHERE clause make equal."""
    for test in filters(select):
        if (
            isinstance(test, exp.EQ)
            and isinstance(test.left, exp.Column)
            and isinstance(test.right, exp.Column)
        ):
            left, right = lineage.resolve(test.left), lineage.resolve(test.right)
            if left and right:
                yield left, right
    for place, join in enumerate(select.args.get("joins") or (), 1):
        for word in join.args.get("using") or ():
            earlier = (lineage.field(source, word.name) for source in sources(select)[:place])
            left, right = next(filter(None, earlier), None), lineage.field(join.this, word.name)
            if left and right:
                yield left, right


def repeating(source: exp.Expr, select: exp.Select, lineage: Lineage, schema: Schema) -> list[exp.Expr]:
    """The other sources, less those of which the schema proves that a row of this one meets one at most."""
    pairs = [pair for one, other in equalities(select, lineage) for pair in ((one, other), (other, one))]
    only_filter = [join.this for join in select.args.get("joins") or () if join.kind in ("SEMI", "ANTI")]
    settled = {id(each) for each in [source, *only_filter]}
    while True:
        left = [each for each in sources(select) if id(each) not in settled]
        for other in left:
            fixed = {one.name for one, to in pairs if one.owner is other and id(to.owner) in settled}
            if (table := lineage.table(other)) and any(key <= fixed for key in _keys(table, schema)):
                settled.add(id(other))
                break
        else:
            return left


def _keys(table: Table, schema: Schema) -> list[set[str]]:
    pointed_at = [{join.target_column} for join in schema.joins if join.target == table.name]
    return [key for key in [set(table.key), *pointed_at] if key]


def _is_correlated(select: exp.Select, lineage: Lineage) -> bool:
    """Whether it cannot run apart from the query around it."""
    inside = {id(node) for node in select.walk()}
    fields = filter(None, map(lineage.resolve, select.find_all(exp.Column)))
    return any(id(field.owner) not in inside for field in fields)


def _whole(aggregate: exp.Expr) -> exp.Expr:
    return aggregate.parent if isinstance(aggregate.parent, exp.Filter) else aggregate


def _source_under(aggregate: exp.Expr, select: exp.Select, lineage: Lineage) -> exp.Expr | None:
    """The one keyed table whose rows the aggregate means to take once each."""
    argument = aggregate.this
    if not isinstance(aggregate, exp.Sum | exp.Avg | exp.Count) or not argument:
        return None
    if isinstance(argument, exp.Distinct) or not argument.find(exp.Column) or argument.is_star:
        return None
    fields = [lineage.resolve(column) for column in _whole(aggregate).find_all(exp.Column)]
    first = fields[0]
    if first is None or any(field is None or field.owner is not first.owner for field in fields):
        return None
    table = lineage.table(first.owner)
    if table is None or not table.key or not any(first.owner is source for source in sources(select)):
        return None
    if isinstance(aggregate, exp.Count):
        counted = lineage.resolve(argument) if isinstance(argument, exp.Column) else None
        return first.owner if counted and table.key == (counted.name,) else None
    return first.owner


def _probe(select: exp.Select, aggregate: exp.Expr, source: exp.Expr, table: Table) -> str:
    key = [exp.column(name, source.alias_or_name, quoted=True) for name in table.key]
    # An outer join's padding is no row, and a row that adds nothing may repeat freely.
    taken: list[exp.Expr] = [key[0].is_(exp.null()).not_()]
    if isinstance(aggregate, exp.Sum):
        taken.append(exp.paren(aggregate.this).neq(0))
    else:
        taken.append(exp.paren(aggregate.this).is_(exp.null()).not_())
    if (whole := _whole(aggregate)) is not aggregate:
        taken.append(whole.expression.this)
    count = exp.Filter(this=exp.Count(this=exp.Star()), expression=exp.Where(this=exp.and_(*taken)))

    # The outputs stay, since GROUP BY and WHERE may name them.
    rows = select.copy()
    for clause in ("having", "qualify", "order", "limit", "offset", "distinct"):
        rows.set(clause, None)
    rows = rows.select(exp.alias_(count, _REPEATS), *key)
    group = select.args.get("group")
    if not (group and group.args.get("all")):
        rows = rows.group_by(*key)
    probe = exp.select(f"COALESCE(MAX({_REPEATS}), 0)").from_(rows.subquery("grouped"))
    for clause_around, ctes in visible_ctes(select):
        if ctes:
            probe = exp.select("*").from_(probe.subquery("probe")) if probe.ctes else probe
            recursive = clause_around.args.get("recursive")
            probe.set("with_", exp.With(expressions=[cte.copy() for cte in ctes], recursive=recursive))
    return probe.sql("duckdb", comments=False)
