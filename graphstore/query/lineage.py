"""Where each column of a query comes from, through its CTEs, subqueries and unions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from secondsource.graphstore.query.canonical import bare
from secondsource.graphstore.tables.schema import Column, Schema, Table

ODD_TREE = (ArithmeticError, AttributeError, LookupError, RecursionError, SqlglotError, TypeError, ValueError)
"""What reading a tree can raise, since sqlglot parses much that is not valid SQL."""
ANY = "*"
"""The name of a field that stands for all the columns that are not known one by one."""


@dataclass(frozen=True, eq=False)
class QueryColumn:
    """A column of a table or query. It is computed by `expressions`, or passed on from `inputs`."""

    name: str
    owner: exp.Expr
    expressions: tuple[exp.Expr, ...] = ()
    inputs: tuple["QueryColumn", ...] = ()


def select_tree(sql: str) -> exp.Query | None:
    """The parsed query. None if it is not one SELECT in DuckDB's dialect."""
    try:
        parsed = sqlglot.parse(sql, read="duckdb")
    except Exception:  # On odd arguments to a function, sqlglot raises whatever its builder does.
        return None
    statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query):
        return None
    return None if query.find(exp.DML, exp.DDL, exp.Into, exp.Command) else query


def sources(select: exp.Expr) -> list[exp.Expr]:
    """What its FROM and JOIN clauses name."""
    start = select.args.get("from_")
    return [*([start.this] if start else []), *(join.this for join in select.args.get("joins") or ())]


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    if isinstance(condition, exp.Where | exp.Having | exp.Qualify | exp.Paren):
        return conjuncts(condition.this)
    if isinstance(condition, exp.And):
        return [*conjuncts(condition.left), *conjuncts(condition.right)]
    return [condition] if condition else []


def filters(select: exp.Expr) -> list[exp.Expr]:
    """The conditions of its WHERE and ON clauses."""
    clauses = [select.args.get("where"), *(join.args.get("on") for join in select.args.get("joins") or ())]
    return [part for clause in clauses for part in conjuncts(clause)]


def own_nodes(node: exp.Expr) -> Iterator[exp.Expr]:
    """It and what is in it, short of the insides of other queries."""
    return node.walk(prune=lambda part: part is not node and isinstance(part, exp.Query))


def visible_ctes(node: exp.Expr) -> Iterator[tuple[exp.With, list[exp.CTE]]]:
    """Each WITH clause around it, innermost first, with the CTEs of it that are in scope."""
    while parent := node.parent:
        if isinstance(parent, exp.With):
            yield parent, parent.expressions[: (node.index or 0) + bool(parent.args.get("recursive"))]
        elif (clause := parent.args.get("with_")) and clause is not node:
            yield clause, clause.expressions
        node = parent


def cte_named(source: exp.Expr) -> exp.CTE | None:
    if not isinstance(source, exp.Table) or source.db:
        return None
    visible = (cte for _, ctes in visible_ctes(source) for cte in ctes)
    return next((cte for cte in visible if cte.alias.lower() == source.name.lower()), None)


def is_stored(node: exp.Expr) -> bool:
    return isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier) and not cte_named(node)


def tables_read(node: exp.Expr) -> list[exp.Table]:
    """The stored tables that it reads. A CTE that nothing uses reads none."""
    found, waiting, seen = [], [node], set()
    while waiting:
        for table in waiting.pop().walk(prune=lambda part: isinstance(part, exp.With)):
            if (cte := cte_named(table)) and id(cte) not in seen:
                seen.add(id(cte))
                waiting.append(cte.this)
            elif isinstance(table, exp.Table) and is_stored(table):
                found.append(table)
    return found


def is_aggregate(node: exp.Expr) -> bool:
    """Whether it reduces a group's rows, which the function of a window does not."""
    unknown = isinstance(node, exp.Anonymous) and node.name.lower() in ("mean", "fsum", "favg", "product")
    if not unknown and not isinstance(node, exp.AggFunc):
        return False
    while isinstance(node.parent, exp.Filter | exp.IgnoreNulls) and node.arg_key == "this":
        node = node.parent
    return not (isinstance(node.parent, exp.Window) and node.arg_key == "this")


def aggregates(node: exp.Expr) -> list[exp.Expr]:
    return list(filter(is_aggregate, own_nodes(node)))


def output_meant(key: exp.Expr, select: exp.Expr) -> exp.Expr:
    """The output that a number in GROUP BY or ORDER BY stands for. Any other key is itself."""
    if isinstance(key, exp.Literal) and key.is_int and 0 < int(key.name) <= len(select.expressions):
        return select.expressions[int(key.name) - 1].unalias()  # type: ignore[no-any-return]
    return key


class Lineage:
    """Traces the columns of one tree. Without a schema, a stored table is taken to have any column."""

    def __init__(self, schema: Schema | None = None) -> None:
        tables = schema.tables if schema else ()
        self._tables = {bare(each.title): each for each in tables} | {each.name: each for each in tables}
        self._fields: dict[int, list[QueryColumn]] = {}

    def table(self, source: exp.Expr) -> Table | None:
        if not is_stored(source):
            return None
        return self._tables.get(source.name.lower()) or self._tables.get(bare(source.name))

    def column(self, field: QueryColumn) -> Column | None:
        """The stored column that the field is."""
        table = self.table(field.owner)
        return next((each for each in table.columns if each.name == field.name), None) if table else None

    def fields(self, relation: exp.Expr) -> list[QueryColumn]:
        if id(relation) not in self._fields:
            # What a recursive CTE sees of itself.
            self._fields[id(relation)] = [QueryColumn(ANY, relation)]
            self._fields[id(relation)] = self._renamed(self._unnamed(relation), relation)
        return self._fields[id(relation)]

    def field(self, source: exp.Expr, name: str) -> QueryColumn | None:
        """The field that is known to have that name, or that header."""
        names = [name.lower()]
        if table := self.table(source):
            names += [column.name for column in table.columns if column.header.lower() == name.lower()]
        return next((field for each in names for field in self.fields(source) if field.name == each), None)

    def resolve(self, column: exp.Column) -> QueryColumn | None:
        """The field of a source, or the output of the column's own query, that it names."""
        node: exp.Expr = column
        clauses = (exp.Order, exp.Qualify, exp.Distinct)
        while parent := node.parent:
            if isinstance(parent, exp.SetOperation) and isinstance(node, exp.Order):
                return self.field(parent, column.name)
            if isinstance(parent, exp.Select) and not isinstance(node, exp.With | exp.From):
                is_sort_key = isinstance(node, clauses) and not column.find_ancestor(exp.AggFunc)
                if found := self._in_select(column, parent, is_sort_key):
                    return found
            node = parent
        return None

    def origins(self, node: exp.Expr) -> set[str]:
        """The stored columns from which an expression is computed, by `Column.ref`."""
        waiting, seen, found = [QueryColumn("", node, (node,))], set(), set()
        while waiting:
            if (field := waiting.pop()) in seen:
                continue
            seen.add(field)
            if column := self.column(field):
                found.add(column.ref)
            named = (each for part in field.expressions for each in part.find_all(exp.Column))
            waiting += [*field.inputs, *filter(None, map(self.resolve, named))]
        return found

    def _in_select(self, column: exp.Column, select: exp.Select, outputs_first: bool) -> QueryColumn | None:
        name, qualifier = column.name.lower(), column.table.lower()
        around = [node for node in sources(select) if not _is_within(column, node)]
        around = [node for node in around if qualifier in ("", node.alias_or_name.lower())]
        named = [field for node in around if (field := self.field(node, name))]
        unknown = [field for node in around for field in self.fields(node) if field.name == ANY]
        outputs = [
            field
            for field in ([] if qualifier else self.fields(select))
            if field.name == name and field.expressions and not _is_within(column, field.expressions[0])
        ]
        unknown = [replace(field, name=name) for field in unknown]
        return next(
            iter([*outputs, *named, *unknown] if outputs_first else [*named, *unknown, *outputs]), None
        )

    def _unnamed(self, node: exp.Expr) -> list[QueryColumn]:
        if node.args.get("pivots") or isinstance(node, exp.Pivot) or node.args.get("by_name"):
            return [QueryColumn(ANY, node)]
        if isinstance(node, exp.Select):
            return [field for output in node.expressions for field in self._outputs(output, node)]
        if isinstance(node, exp.SetOperation):
            pairs = zip(self.fields(node.left), self.fields(node.right), strict=False)
            return [QueryColumn(left.name, node, inputs=(left, right)) for left, right in pairs]
        if isinstance(node, exp.Values):
            cells = zip(*(row.expressions or [row] for row in node.expressions), strict=False)
            return [QueryColumn(f"col{place}", node, column) for place, column in enumerate(cells)]
        if table := self.table(node):
            return [QueryColumn(column.name, node) for column in table.columns]
        inner = node.this if isinstance(node, exp.Subquery | exp.CTE | exp.Lateral) else cte_named(node)
        if inner is None or (inner.args.get("joins") and not isinstance(inner, exp.Select)):
            return [QueryColumn(ANY, node)]
        return [QueryColumn(field.name, node, inputs=(field,)) for field in self.fields(inner)]

    def _outputs(self, output: exp.Expr, select: exp.Select) -> list[QueryColumn]:
        if output.find(exp.Columns):
            return [QueryColumn(ANY, select, (output,))]
        star = output.this if isinstance(output, exp.Column) else output
        if not isinstance(star, exp.Star):
            return [QueryColumn(output.alias_or_name.lower(), select, (output.unalias(),))]
        left_out = {column.name.lower() for column in star.args.get("except_") or ()}
        replaced = {each.alias.lower(): (each.unalias(),) for each in star.args.get("replace") or ()}
        return [
            QueryColumn(
                field.name, select, replaced.get(field.name, ()), (field,) * (field.name not in replaced)
            )
            for source in sources(select)
            if output.text("table").lower() in ("", source.alias_or_name.lower())
            for field in self.fields(source)
            if field.name not in left_out
        ]

    def _renamed(self, fields: list[QueryColumn], relation: exp.Expr) -> list[QueryColumn]:
        names = [name.lower() for name in relation.alias_column_names]
        if names and any(field.name == ANY for field in fields):
            return [*(QueryColumn(name, relation) for name in names), QueryColumn(ANY, relation)]
        renamed = [replace(field, name=name) for field, name in zip(fields, names, strict=False)]
        return [*renamed, *fields[len(renamed) :]]


def _is_within(node: exp.Expr | None, outer: exp.Expr) -> bool:
    while node is not None and node is not outer:
        node = node.parent
    return node is outer
