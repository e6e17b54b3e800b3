"""Finds the outputs of a query that owe nothing to any table's cells or rows."""

from collections.abc import Iterable

from sqlglot import exp

from secondsource.graphstore.query.lineage import (
    Lineage,
    QueryColumn,
    aggregates,
    filters,
    sources,
    tables_read,
)

Choices = frozenset[str] | None
"""The values, as written, that something can take. None if the data decides it."""
_SERIES = frozenset({"first", "next"})
_PICKS_A_VALUE = (exp.Min, exp.Max, exp.Avg, exp.Median, exp.AnyValue, exp.FirstValue, exp.LastValue)


def constant_output(query: exp.Expr) -> int | None:
    """The place of the first such output, as with `SELECT MAX(5) FROM t`.

    Several labels are not constant once the data ranks or filters them.
    """
    finder, query = _Finder(), query.unnest()
    for place, field in enumerate(finder.lineage.fields(query)):
        if finder.of_field(field) is not None:
            return place
    return 0 if finder.adds_a_constant_row(query) else None


def _together(parts: Iterable[Choices]) -> Choices:
    found: frozenset[str] = frozenset()
    for part in parts:
        if part is None:
            return None
        found |= part
    return found


class _Finder:
    def __init__(self) -> None:
        self.lineage = Lineage()
        self._known: dict[QueryColumn, Choices] = {}

    def adds_a_constant_row(self, query: exp.Expr) -> bool:
        if not isinstance(query, exp.Union) or query.args.get("order"):
            return False
        return any(
            self.adds_a_constant_row(side)
            or (None not in map(self.of_field, self.lineage.fields(side)) and not self._is_steered(side))
            for side in (query.left.unnest(), query.right.unnest())
        )

    def of_field(self, field: QueryColumn) -> Choices:
        if field not in self._known:
            # A field that is computed from itself is a series.
            self._known[field] = _SERIES
            self._known[field] = self._computed(field)
        return self._known[field]

    def _computed(self, field: QueryColumn) -> Choices:
        if field.expressions or field.inputs:
            found = _together([*map(self._of, field.expressions), *map(self.of_field, field.inputs)])
        else:
            columns = field.owner.find_all(exp.Column)
            found = None if tables_read(field.owner) or None in map(self._of, columns) else _SERIES
        return None if found and len(found) > 1 and self._is_steered(field.owner) else found

    def _of(self, node: exp.Expr) -> Choices:
        if isinstance(node, exp.Column):
            field = self.lineage.resolve(node)
            return self.of_field(field) if field else None
        if isinstance(node, exp.Query):
            return _together(map(self.of_field, self.lineage.fields(node)))
        if isinstance(node, exp.Star | exp.Columns | exp.PositionalColumn) or self._depends_on_rows(node):
            return None if tables_read(node.parent_select or node) or self._has_drawn_rows(node) else _SERIES
        parts = [self._of(child) for child in node.iter_expressions()]
        if None in parts:
            return None
        if isinstance(node, exp.Explode | exp.Unnest) or any(part and len(part) > 1 for part in parts):
            return _SERIES
        return parts[0] if len(parts) == 1 else frozenset({node.sql()})

    def _depends_on_rows(self, node: exp.Expr) -> bool:
        if isinstance(node, exp.Is | exp.Coalesce | exp.In):
            # A constant is missing where a subquery or an outer join finds no row.
            joins = node.parent_select.args.get("joins") if node.parent_select else None
            is_outer = any(join.side for join in joins or ()) and node.this.find(exp.Column)
            return bool(is_outer or any(map(self._is_steered, node.find_all(exp.Select))))
        if isinstance(node, exp.Window):
            return not isinstance(node.this, _PICKS_A_VALUE)
        return isinstance(
            node, exp.Count | exp.CountIf | exp.Sum | exp.Exists | exp.ArrayAgg | exp.GroupConcat
        )

    def _has_drawn_rows(self, node: exp.Expr) -> bool:
        """As with a count over the cells of an outer query's row."""
        around = sources(node.parent_select) if node.parent_select else []
        columns = (column for source in around for column in source.find_all(exp.Column))
        return None in map(self._of, columns)

    def _is_steered(self, query: exp.Expr) -> bool:
        """The data decides which rows it gives, or their order."""
        order = query.args.get("order")
        keys = [ordered.this for ordered in order.expressions] if order else []
        by_all = any(key.name.upper() == "ALL" for key in keys)
        places = {int(key.name) for key in keys if isinstance(key, exp.Literal) and key.is_int}
        placed = [field for at, field in enumerate(self.lineage.fields(query), 1) if by_all or at in places]
        if None in [*map(self.of_field, placed), *map(self._of, keys)]:
            return True
        if isinstance(query, exp.SetOperation):
            return any(self._is_filtered(side.unnest()) for side in (query.left, query.right))
        return self._is_filtered(query)

    def _is_filtered(self, query: exp.Expr) -> bool:
        if not isinstance(query, exp.Select):
            return isinstance(query, exp.SetOperation) and self._is_steered(query)
        tests = [query.args[clause] for clause in ("having", "qualify") if query.args.get(clause)]
        # An aggregate without groups gives its one row whatever is filtered out, but takes in fewer labels.
        is_one_row = aggregates(query) and not query.args.get("group")
        if not is_one_row or any(each.find(exp.Column) and self._of(each) for each in aggregates(query)):
            tests += filters(query)
            joins = query.args.get("joins") or ()
            if any(join.args.get("using") or join.method for join in joins) and tables_read(query):
                return True
        return None in map(self._of, tests)
