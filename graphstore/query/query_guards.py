"""Checks on a query that a model wrote, made before its result is believed.

A wrong refusal blocks a true claim, so each check objects only to what it can see. None of them raises.
"""

import operator
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from sqlglot import exp

from secondsource.graphstore.query.canonical import bare
from secondsource.graphstore.query.constant_outputs import constant_output
from secondsource.graphstore.query.doubts import doubt_touching
from secondsource.graphstore.query.fan_out import equalities, probes, repeating
from secondsource.graphstore.query.lineage import (
    ANY,
    ODD_TREE,
    Lineage,
    QueryColumn,
    aggregates,
    conjuncts,
    filters,
    output_meant,
    own_nodes,
    select_tree,
    sources,
    tables_read,
)
from secondsource.graphstore.tables.schema import Doubt, Schema, Table
from secondsource.tools.documents.sheets.cells import clean

_CLOCKS = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.Localtime, exp.Localtimestamp)
_CHANCE = (exp.Rand, exp.Uuid, exp.TableSample)
_UNREPEATABLE_CALLS = {
    *("now", "today", "ago", "get_current_time", "get_current_timestamp", "transaction_timestamp"),
    *("current_localtime", "current_localtimestamp", "gen_random_uuid", "uuidv4", "uuidv7", "nextval"),
    "reservoir_quantile",
}

_EVERYDAY = {
    *map(Decimal, (*range(13), 24, 30, 31, 52, 60, 365, 3600)),
    *(Decimal(percent) / 100 for percent in (5, 25, 75, 95, 99, *range(10, 100, 10))),
}
_KEEPS_THE_VALUE = (exp.Paren, exp.Cast, exp.Min, exp.Max, exp.AnyValue, exp.First, exp.ArgMax, exp.ArgMin)
_KEEPS_A_NUMBER = (*_KEEPS_THE_VALUE, exp.Round, exp.Avg, exp.Median)
_KEEPS_A_TEXT = (*_KEEPS_THE_VALUE, exp.Lower, exp.Upper, exp.Trim)
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
}


def refusal(sql: str, tables: Collection[str]) -> str:
    """Why the query is refused, as a sentence. Empty if it is not."""
    query = select_tree(sql)
    if query is None:
        return "The query is not one SELECT."
    try:
        if {bare(table.name) for table in tables_read(query)}.isdisjoint(map(bare, tables)):
            return "The query reads none of the store's tables."
        if node := next(filter(_is_unrepeatable, query.walk()), None):
            cause = "sampling" if isinstance(node, exp.TableSample) else node.sql("duckdb")
            return f"The query is not repeatable, since it uses {cause}."
        if (place := constant_output(query)) is not None:
            return f"Column {place + 1} of the query does not take its value from the tables."
    except ODD_TREE:
        return "The query is too intricate to be checked."
    return ""


def holds_answer(sql: str, numbers: Collection[Decimal], texts: Collection[str]) -> bool:
    """Whether one of these answers is written into the query.

    An everyday number, such as 7 or 100, counts only if an output is rigged to it. A text counts only if
    the column that the query returns is filtered to it alone.
    """
    with suppress(*ODD_TREE):
        if query := select_tree(sql):
            return _holds_number(query, numbers) or _holds_text(query, texts)
    return False


def fan_out_probes(sql: str, schema: Schema) -> list[tuple[str, str]]:
    """Queries that each give the most times that an aggregate takes one row, with what to say if over 1."""
    found: dict[str, str] = {}
    with suppress(*ODD_TREE):
        if query := select_tree(sql):
            for probe, sentence in probes(query, schema):
                found.setdefault(probe, sentence)
    return list(found.items())


def doubt(sql: str, schema: Schema) -> tuple[str, str] | None:
    """The cause and the cure of a doubt about a table that could change the query's result."""
    query = select_tree(sql)
    if query is None:
        return None
    try:
        found = _first_doubt(query, schema)
    except ODD_TREE:
        # What it does with its tables is not known, so any doubt about them counts.
        named = {table.name.lower() for table in query.find_all(exp.Table)}
        found = next(((t, each) for t in schema.tables if t.name in named for each in t.doubts), None)
    return (f"In {found[0].title}, {found[1].cause}", found[1].cure) if found else None


def _is_unrepeatable(node: exp.Expr) -> bool:
    if isinstance(node, exp.Anonymous):
        name = node.name.lower()
        # With one argument, age() counts up to today.
        return name in _UNREPEATABLE_CALLS or (name == "age" and len(node.expressions) == 1)
    return isinstance(node, _CLOCKS + _CHANCE)


def _first_doubt(query: exp.Query, schema: Schema) -> tuple[Table, Doubt] | None:
    lineage = Lineage(schema)
    read = [table for node in tables_read(query) if (table := lineage.table(node)) and table.doubts]
    if not read:
        return None
    used, measures = _used(query, read, lineage), list(_measures(query, lineage, schema))
    for table in read:
        own = {column.ref for column in table.columns}
        over_it = [columns for tables, columns in measures if table.name in tables]
        # A measure of none of the table's own columns still takes in each of its rows.
        counts_rows = any(columns.isdisjoint(own) for columns in over_it)
        summed_up = {ref for _, columns in measures for ref in columns}
        if found := doubt_touching(table, used, summed_up, counts_rows):
            return table, found
    return None


def _refs(field: QueryColumn, lineage: Lineage) -> set[str]:
    column = lineage.column(field)
    computed = (ref for node in field.expressions for ref in lineage.origins(node))
    passed = (ref for each in field.inputs for ref in _refs(each, lineage))
    return {*([column.ref] if column else []), *computed, *passed}


def _used(query: exp.Query, read: list[Table], lineage: Lineage) -> set[str]:
    columns = [column for table in read for column in table.columns]
    is_natural = any(join.method == "NATURAL" for join in query.find_all(exp.Join))
    if is_natural or query.find(exp.Columns, exp.PositionalColumn):
        return {column.ref for column in columns}
    joined = [
        each for select in query.find_all(exp.Select) for pair in equalities(select, lineage) for each in pair
    ]
    used = {ref for field in [*lineage.fields(query), *joined] for ref in _refs(field, lineage)}
    # Columns are not traced through a pivot, so there they go by name.
    by_name = {word.name.lower() for word in query.find_all(exp.Identifier)} if query.find(exp.Pivot) else ()
    named = {column.ref for column in columns if column.name in by_name or column.header.lower() in by_name}
    return used | named | lineage.origins(query)


def _measures(query: exp.Query, lineage: Lineage, schema: Schema) -> Iterator[tuple[set[str], set[str]]]:
    """For each thing that takes in many rows: the tables whose rows they are, and the columns measured."""
    selects = list(query.find_all(exp.Select))
    for select in selects:
        measures = [
            *aggregates(select),
            *(each for each in own_nodes(select) if isinstance(each, exp.Window)),
        ]
        if order := select.args.get("order"):
            measures += [output_meant(ordered.this, select) for ordered in order.expressions]
        if select is query and not measures and not any(map(filters, selects)):
            measures = select.expressions
        tables = _grain(select, lineage, schema)
        for measure in measures:
            counts_all = isinstance(measure, exp.Count) and not measure.find(exp.Column)
            yield tables, set() if counts_all else lineage.origins(measure)


def _grain(select: exp.Select, lineage: Lineage, schema: Schema) -> set[str]:
    """The tables that it reads, less those in which it only looks something up."""
    around = sources(select)
    finest = [source for source in around if not repeating(source, select, lineage, schema)]
    nodes = (node for source in finest or around for node in tables_read(source))
    return {table.name for node in nodes if (table := lineage.table(node))}


def _holds_number(query: exp.Query, numbers: Collection[Decimal]) -> bool:
    # A sign is no part of a literal, and a claim may give it in words.
    sizes = {abs(number) for number in numbers if number.is_finite()}
    for literal in query.find_all(exp.Literal):
        number = number_in(literal)
        is_limit = isinstance(literal.parent, exp.Limit | exp.Offset | exp.Fetch)
        if number is not None and abs(number) in sizes and not is_limit and not _is_everyday(abs(number)):
            return True
    lineage = Lineage()
    rigged = (_fixed_field(field, lineage) for field in lineage.fields(query))
    return any(number is not None and abs(number) in sizes for number in rigged)


def _holds_text(query: exp.Query, texts: Collection[str]) -> bool:
    lineage = Lineage()
    return any(
        _is_pinned(field, field.name, _plain(text), lineage)
        for field in lineage.fields(query)
        for text in texts
    )


def number_in(literal: exp.Expr) -> Decimal | None:
    try:
        number = Decimal(literal.name)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _is_everyday(number: Decimal) -> bool:
    return number in _EVERYDAY or number.normalize().as_tuple().digits == (1,)


def _one(values: list[Decimal | None]) -> Decimal | None:
    return values[0] if len(set(values)) == 1 else None


def _fixed_field(field: QueryColumn | None, lineage: Lineage) -> Decimal | None:
    if field is None:
        return None
    computed = [_fixed(node, lineage) for node in field.expressions]
    return _one([*computed, *(_fixed_field(each, lineage) for each in field.inputs)])


def _fixed(node: exp.Expr, lineage: Lineage) -> Decimal | None:
    """The number that it gives whatever the data, as `x * 0 + 5` gives 5."""
    if isinstance(node, exp.Literal):
        return number_in(node)
    if isinstance(node, exp.Column):
        return _fixed_field(lineage.resolve(node), lineage)
    if isinstance(node, exp.Query):
        return _one([_fixed_field(field, lineage) for field in lineage.fields(node)])
    if isinstance(node, exp.Case | exp.If):
        branches = [each.args["true"] for each in node.args.get("ifs") or [node]]
        otherwise = node.args.get("default") or node.args.get("false")
        return _one([_fixed(each, lineage) for each in [*branches, *filter(None, [otherwise])]])
    if isinstance(node, (*_KEEPS_A_NUMBER, exp.Sum, exp.Neg)):
        inner = _fixed(node.this, lineage)
        if isinstance(node, exp.Sum):
            return inner if inner == 0 else None
        return -inner if inner and isinstance(node, exp.Neg) else inner
    return _fixed_arithmetic(node, lineage) if type(node) in _OPERATORS else None


def _fixed_arithmetic(node: exp.Expr, lineage: Lineage) -> Decimal | None:
    left, right = _fixed(node.this, lineage), _fixed(node.expression, lineage)
    cancels = isinstance(node, exp.Sub) and node.this == node.expression
    if cancels or (isinstance(node, exp.Mul) and 0 in (left, right)):
        return Decimal(0)
    if left is None or right is None or (isinstance(node, exp.Div) and not right):
        return None
    return _OPERATORS[type(node)](left, right)


def _plain(text: str) -> str:
    return clean(text).casefold()


def _bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, _KEEPS_A_TEXT):
        node = node.this
    return node


def _is_pinned(field: QueryColumn, name: str, text: str, lineage: Lineage) -> bool:
    """Whether the field's values are filtered to the text, on every way by which it gets them."""
    name = name if field.name == ANY else field.name
    inputs = list(field.inputs)
    for node in map(_bare, field.expressions):
        if isinstance(node, exp.Query):
            inputs += lineage.fields(node)
        elif isinstance(node, exp.Column) and (found := lineage.resolve(node)):
            inputs.append(found)
        else:
            return False
    if isinstance(select := field.owner, exp.Select):
        later = [test for clause in ("having", "qualify") for test in conjuncts(select.args.get(clause))]
        columns = (_column_held_to(test, text) for test in [*filters(select), *later])
        for pinned in filter(None, (lineage.resolve(column) for column in columns if column)):
            wanted = {(id(each.owner), name if each.name == ANY else each.name) for each in [field, *inputs]}
            if wanted & {(id(pinned.owner), pinned.name), (id(pinned.owner), ANY)}:
                return True
    return bool(inputs) and all(_is_pinned(each, name, text, lineage) for each in inputs)


def _column_held_to(test: exp.Expr, text: str) -> exp.Column | None:
    if isinstance(test, exp.In) and len(test.expressions) == 1:
        sides = [test.this, test.expressions[0]]
    elif isinstance(test, exp.EQ | exp.NullSafeEQ | exp.Like | exp.ILike) and not test.args.get("negate"):
        sides = [test.this, test.expression]
    else:
        return None
    column, value = sorted(map(_bare, sides), key=lambda side: isinstance(side, exp.Literal))
    said = value.name.strip("%") if isinstance(test, exp.Like | exp.ILike) else value.name
    is_held = isinstance(value, exp.Literal) and _plain(said) == text
    return column if is_held and isinstance(column, exp.Column) else None
