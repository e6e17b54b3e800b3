"""Writes dbt's metrics and measures as queries on a store, or says why one cannot be written exactly."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlglot
from sqlglot import exp
from sqlglot.dialects.dialect import Dialects

from secondsource.graphstore.dbt.manifest import DbtMetric, Element, Input, Manifest, Measure, SemanticModel
from secondsource.graphstore.dbt.relations import Relations, column_of
from secondsource.graphstore.query.lifting import lifted
from secondsource.graphstore.tables.schema import Metric, MetricPart, Schema, Table
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Figure

_CALL = re.compile(
    r"""\{\{\s*(?:Dimension|TimeDimension|(?P<entity>Entity))\(\s*['"](?P<name>\w+)['"]\s*"""
    r"""(?:,\s*['"](?P<grain>\w+)['"]\s*)?\)(?:\.grain\(['"](?P<chained>\w+)['"]\))?\s*\}\}"""
)
"""The only Jinja that is understood. It is matched as text."""
_GRAINS = ("day", "week", "month", "quarter", "year")
_AGGREGATES = {
    "sum": "SUM({})",
    "count": "COUNT({})",
    "count_distinct": "COUNT(DISTINCT {})",
    "average": "AVG({})",
    "median": "MEDIAN({})",
    "min": "MIN({})",
    "max": "MAX({})",
    "sum_boolean": "COUNT(*) FILTER (WHERE {})",
}
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Paren, exp.Literal, exp.Column, exp.Identifier)
_MOST_PARTS, _DEEPEST = 4, 8


@dataclass(frozen=True)
class _Formula:
    sql: str
    """Arithmetic on its parts' queries. Empty if it is its one part."""
    parts: tuple[MetricPart, ...]

    @property
    def operand(self) -> str:
        return f"({self.sql or self.parts[0].sql})"


class Metrics:
    """Gives the project's metrics, and then each measure whose name no metric has."""

    def __init__(self, manifest: Manifest, relations: Relations, schema: Schema) -> None:
        self._relations, self._schema = relations, schema
        self._metrics = {each.name: each for each in manifest.metrics}
        self._models = {each.name: each for each in manifest.semantic_models}
        self._measures = {each.name: (m, each) for m in manifest.semantic_models for each in m.measures}
        adapter = manifest.metadata.adapter_type
        # Where the adapter is not known, neither is it whether whole numbers divide to a whole number.
        self._dialect = adapter if adapter and adapter in {each.value for each in Dialects} else "postgres"

    def __iter__(self) -> Iterator[Metric]:
        yield from (self._declared(each, "metric") for each in self._metrics.values())
        for name, (_, measure) in self._measures.items():
            if name not in self._metrics:
                said = measure.model_dump(include={"name", "label", "description"})
                plain = {"type": "simple", "type_params": {"measure": {"name": name}}}
                yield self._declared(DbtMetric.model_validate(said | plain), "measure")

    def _declared(self, metric: DbtMetric, kind: str) -> Metric:
        names = tuple(filter(None, [metric.name, metric.label]))
        found = Metric(
            names, f"dbt's {kind} “{metric.name}”", metric.description, is_a_measure=kind == "measure"
        )
        try:
            formula = self._formula(metric, (), 0)
        except Unanswerable as obstacle:
            return replace(found, obstacle=str(obstacle), measured=self._measured(metric))
        figure = _as_average(metric, formula, self._schema) if formula.sql else formula.parts[0].figure
        sql = f"SELECT {formula.sql}" if formula.sql else formula.parts[0].sql
        return replace(found, sql=sql, parts=formula.parts, figure=figure, measured=figure)

    def _measured(self, metric: DbtMetric) -> Figure | None:
        """What it adds up or counts, whatever it then does with that."""
        with suppress(Unanswerable):
            model, measure = self._measure_of(metric)
            return self._part(model, measure.model_copy(update={"non_additive_dimension": {}}), ()).figure
        return None

    def _formula(self, metric: DbtMetric, inherited: Sequence[str], depth: int) -> _Formula:
        filters, given = [*inherited, *metric.templates], metric.type_params
        if given.fill_nulls_with or (given.measure and given.measure.fill_nulls_with):
            raise Unanswerable("it fills empty periods with a number")
        if metric.type == "simple":
            filters += given.measure.templates if given.measure else []
            return _Formula("", (self._part(*self._measure_of(metric), filters),))
        if metric.type == "ratio" and given.numerator and given.denominator:
            inputs = [self._input(each, filters, depth) for each in (given.numerator, given.denominator)]
            sql = " / ".join(each.operand for each in inputs)
        elif metric.type == "derived":
            named = {
                (each.alias or each.name).lower(): self._input(each, filters, depth) for each in given.metrics
            }
            if only := named.get(given.expr.strip().lower()):
                return only
            inputs, sql = list(named.values()), self._derived(given.expr, named)
        else:
            raise Unanswerable(f"it is a {metric.type} metric" if metric.type else "its type is not known")
        parts = tuple(dict.fromkeys(part for each in inputs for part in each.parts))
        if not 0 < len(parts) <= _MOST_PARTS:
            raise Unanswerable(f"it is made of {len(parts)} figures")
        return _Formula(sql, parts)

    def _input(self, given: Input, filters: Sequence[str], depth: int) -> _Formula:
        if given.offset_window or given.offset_to_grain:
            raise Unanswerable(f"it takes {given.name} from another period")
        if given.name not in self._metrics or depth > _DEEPEST:
            raise Unanswerable(f"it rests on {given.name}, which is not defined")
        try:
            return self._formula(self._metrics[given.name], [*filters, *given.templates], depth + 1)
        except Unanswerable as obstacle:
            raise Unanswerable(f"it rests on {given.name}, and {obstacle}") from None

    def _derived(self, text: str, inputs: dict[str, _Formula]) -> str:
        def without_guard(node: exp.Expr) -> exp.Expr:
            is_a_guard = isinstance(node, exp.Nullif) and node.expression.name == "0"
            return exp.paren(node.this) if is_a_guard else node

        def are_whole(column: exp.Column) -> bool:
            return all(_is_whole(each.figure, self._schema) for each in inputs[column.name.lower()].parts)

        tree = _parsed(text, self._dialect).transform(without_guard)
        columns = list(tree.find_all(exp.Column))
        if not all(isinstance(each, _ARITHMETIC) for each in tree.walk()) or not all(
            each.name.lower() in inputs for each in columns
        ):
            raise _unread(text)
        _refuse_whole_division(tree, [each for each in columns if are_whole(each)])
        for column in columns:
            column.replace(exp.var(inputs[column.name.lower()].operand))
        return _written(tree)

    def _measure_of(self, metric: DbtMetric) -> tuple[SemanticModel, Measure]:
        given = metric.type_params
        if given.measure and given.measure.name in self._measures:
            return self._measures[given.measure.name]
        if (own := given.metric_aggregation_params) and own.semantic_model in self._models:
            return self._models[own.semantic_model], Measure(name=metric.name, expr=given.expr, **dict(own))
        raise Unanswerable("its measure is not defined")

    def _part(self, model: SemanticModel, measure: Measure, filters: Sequence[str]) -> MetricPart:
        if measure.non_additive_dimension:
            raise Unanswerable(f"its measure {measure.name} is non-additive")
        query = _Query(model, measure, self._relations, self._dialect)
        sql = query.written(filters)
        assertion = lifted(sql, 0, self._schema)
        if assertion is None or assertion.figure is None or assertion.baseline:
            raise Unanswerable(f"the checker has no exact form for {sql}")
        # dbt keeps the rows that point at nothing, and a test for emptiness would find them.
        if any(
            each.op == "empty" and not each.of.startswith(f"{query.table.name}.")
            for each in assertion.figure.where
        ):
            raise Unanswerable("its filter asks what a related table lacks")
        return MetricPart(sql, assertion.figure, query.dated_by())


class _Query:
    """The SELECT for one measure, with the joins that its filters need."""

    def __init__(self, model: SemanticModel, measure: Measure, relations: Relations, dialect: str) -> None:
        self._model, self._measure, self._relations, self._dialect = model, measure, relations, dialect
        self._time = measure.agg_time_dimension or model.defaults.get("agg_time_dimension") or ""
        self.table = self._table_of(model)
        self._joins: dict[str, str] = {self.table.name: ""}
        """The condition by which each table is joined."""

    def written(self, filters: Sequence[str]) -> str:
        value = self._expression(self._measure.expr or self._measure.name, self._model, is_measured=True)
        is_zero_if_empty = isinstance(value, exp.Coalesce) and [e.name for e in value.expressions] == ["0"]
        value = value.this if is_zero_if_empty and self._measure.agg == "sum" else value
        select = f"SELECT {self._aggregate().format(_written(value))} FROM {_name(self.table.name)}"
        tests = [self._filter(each) for each in dict.fromkeys(filters)]
        joins = "".join(f" JOIN {_name(table)} ON {on}" for table, on in self._joins.items() if on)
        return select + joins + (f" WHERE {_written(exp.and_(*tests))}" if tests else "")

    def dated_by(self) -> str:
        """The ref of the column that puts its rows in periods. Empty if it has none."""
        if not (dimension := _named(self._model.dimensions, self._time)):
            return ""
        tree = self._expression(dimension.expr or dimension.name, self._model)
        # Cutting a moment to its day changes no period. Anything else, such as another zone, may.
        while (isinstance(tree, exp.Cast) and tree.to.is_type(*exp.DataType.TEMPORAL_TYPES)) or (
            isinstance(tree, exp.DateTrunc | exp.TimestampTrunc) and tree.text("unit").lower() == "day"
        ):
            tree = tree.this
        if not isinstance(tree, exp.Column):
            raise _unread(dimension.expr)
        return f"{tree.table}.{tree.name}"

    def _aggregate(self) -> str:
        kind, given = self._measure.agg.lower(), self._measure.agg_params
        is_exact = not (given.get("use_discrete_percentile") or given.get("use_approximate_percentile"))
        if kind == "percentile" and given.get("percentile") == 0.5 and is_exact:
            kind = "median"
        if kind not in _AGGREGATES:
            raise Unanswerable(f"its measure {self._measure.name} is a {kind}")
        return _AGGREGATES[kind]

    def _filter(self, template: str) -> exp.Expr:
        found: dict[str, exp.Expr] = {}

        def stand_in(call: re.Match[str]) -> str:
            found[name := f"dbt_call_{len(found)}"] = self._called(call)
            return name

        tree = _parsed(_CALL.sub(stand_in, template), self._dialect, template)
        columns = list(tree.find_all(exp.Column))
        if sorted(each.name for each in columns) != sorted(found):
            raise _unread(template)
        for column in columns:
            column.replace(found[column.name])
        _refuse_whole_division(tree, list(tree.find_all(exp.Column)))
        return tree.transform(_as_one_test).unnest()

    def _called(self, call: re.Match[str]) -> exp.Expr:
        """What a call such as Dimension('customer__region') stands for."""
        *links, name = call["name"].lower().split("__")
        grain = (call["grain"] or call["chained"] or "").lower()
        if name in _GRAINS and (len(links) > 1 or links == ["metric_time"]):
            grain, name = name, links.pop()
        name, model = self._time if name == "metric_time" else name, self._model
        for link, wanted in zip(links, [*links[1:], name], strict=False):
            model = self._reached(model, link, wanted)
        if not (element := _named(model.entities if call["entity"] else model.dimensions, name)):
            raise Unanswerable(f"its filter names {call['name']}, which is not defined")
        value = self._expression(element.expr or element.name, model)
        if grain := grain or element.type_params.get("time_granularity", ""):
            return exp.TimestampTrunc(
                this=value.this
                if isinstance(value, exp.TimestampTrunc) and value.text("unit").lower() == "day"
                else value,
                unit=exp.var(grain.upper()),
            )
        return value if isinstance(value, exp.Column) else exp.paren(value)

    def _reached(self, model: SemanticModel, link: str, wanted: str) -> SemanticModel:
        """The model that an entity leads to and that has the next name. It is joined if it is another."""
        entity, owners = _named(model.entities, link), self._relations.owners_of(link)
        is_own = link == model.primary_entity or any(each is model for each, _ in owners)
        if is_own and _named([*model.dimensions, *model.entities], wanted):
            return model
        owners = [(each, key) for each, key in owners if _named([*each.dimensions, *each.entities], wanted)]
        if entity is None or len(owners) != 1:
            raise Unanswerable(f"its filter names {link}__{wanted}, which no one join leads to")
        [(owner, key)] = owners
        ends = (self._expression(each.expr or each.name, of) for each, of in ((entity, model), (key, owner)))
        on = " = ".join(map(_written, ends))
        if self._joins.setdefault(self._table_of(owner).name, on) != on:
            raise Unanswerable(f"its filters reach {owner.name} in two ways")
        return owner

    def _table_of(self, model: SemanticModel) -> Table:
        if table := self._relations.table_of(model):
            return table
        raise Unanswerable(f"its table {model.node_relation.alias} is not among these")

    def _expression(self, text: str, model: SemanticModel, is_measured: bool = False) -> exp.Expr:
        """In the store's names."""
        table, tree, whole = self._table_of(model), _parsed(text, self._dialect), []
        for node in list(tree.find_all(exp.Column)):
            if (column := column_of(table, node.name)) is None:
                raise Unanswerable(f"{table.title} has no column {node.name} that can be read")
            if column.scaled and not (is_measured and node is tree.this):
                raise Unanswerable(f"the scale in the name of {node.name} is already multiplied in")
            ours = node.replace(exp.column(_identifier(column.name), _identifier(table.name)))
            whole += [ours] * (column.sql_type == "INTEGER")
        _refuse_whole_division(tree, whole)
        return tree.unnest()


def _named(elements: Sequence[Element], name: str) -> Element | None:
    return next((each for each in elements if each.name.lower() == name.lower()), None)


def _parsed(text: str, dialect: str, shown: str = "") -> exp.Expr:
    """In brackets, so that any node of it can be replaced."""
    with suppress(sqlglot.errors.SqlglotError, RecursionError):
        trees = [] if re.search(r"\{[{%#]", text) else sqlglot.parse(text, read=dialect)
        tree = trees[0] if len(trees) == 1 else None
        if isinstance(tree, exp.Condition) and not tree.find(exp.Query, exp.AggFunc, exp.Window):
            return exp.paren(tree)
    raise _unread(shown or text)


def _unread(text: str) -> Unanswerable:
    return Unanswerable(f"the checker cannot read “{' '.join(text.split())[:200]}”")


def _written(tree: exp.Expr) -> str:
    for division in tree.find_all(exp.Div):
        division.set("typed", False)
    return tree.sql("duckdb", comments=False)


def _identifier(name: str) -> exp.Identifier:
    return exp.to_identifier(name, quoted=name.upper() in sqlglot.Tokenizer.KEYWORDS or None)


def _name(name: str) -> str:
    return _identifier(name).sql("duckdb")


def _as_one_test(node: exp.Expr) -> exp.Expr:
    """Rewrites `a = 1 OR a = 2` as an IN and `a IS TRUE` as an equality, which a figure's conditions are."""
    # Under a NOT, the two differ where the cell is empty.
    is_a_truth = isinstance(node, exp.Is) and isinstance(node.expression, exp.Boolean)
    if is_a_truth and not (node.args.get("negate") or node.find_ancestor(exp.Not)):
        return exp.EQ(this=node.this, expression=node.expression)
    if not isinstance(node, exp.Or):
        return node
    tests = list(node.flatten())
    if all(isinstance(each, exp.EQ) and each.this == tests[0].this for each in tests):
        return exp.In(this=tests[0].this, expressions=[each.expression for each in tests])
    return node


def _refuse_whole_division(tree: exp.Expr, whole: Sequence[exp.Expr]) -> None:
    """Some databases drop the remainder of one whole number over another. `whole` are such columns."""
    for division in (each for each in tree.find_all(exp.Div) if each.args.get("typed")):
        leaves = division.find_all(exp.Column, exp.Literal, exp.Cast)
        if all(each in whole or each.is_int for each in leaves):
            raise Unanswerable("it divides whole numbers, which its database may round")


def _is_whole(figure: Figure, schema: Schema) -> bool:
    column = schema.columns.get(figure.of)
    return figure.function in ("count", "distinct") or column is None or column.sql_type == "INTEGER"


def _as_average(metric: DbtMetric, formula: _Formula, schema: Schema) -> Figure | None:
    """A sum over the number of the very same rows is their average, which both engines know."""
    if metric.type != "ratio" or formula.sql != " / ".join(f"({each.sql})" for each in formula.parts):
        return None
    above, below = (each.figure for each in formula.parts)
    column = schema.columns.get(above.of)
    is_of_the_same_rows = (above.table, set(above.where)) == (below.table, set(below.where))
    is_of_the_same_rows &= len({each.dated_by for each in formula.parts}) == 1
    is_a_mean = (above.function, below.function, below.of) == ("sum", "count", "")
    if is_a_mean and is_of_the_same_rows and column and not column.empty:
        return above.model_copy(update={"function": "average"})
    return None
