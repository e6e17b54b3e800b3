"""Finds the doubt about a table that could change the result of a written query."""

from collections.abc import Iterator

from sqlglot import exp

from secondsource.graphstore.query.doubts import doubt_touching
from secondsource.graphstore.query.fan_out import equalities, repeating
from secondsource.graphstore.query.lineage import (
    Field,
    Lineage,
    aggregates,
    filters,
    output_meant,
    own_nodes,
    sources,
    tables_read,
)
from secondsource.graphstore.tables.schema import Doubt, Schema, Table


def first_doubt(query: exp.Query, schema: Schema) -> tuple[Table, Doubt] | None:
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


def _refs(field: Field, lineage: Lineage) -> set[str]:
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
