"""The user's definitions, such as "sum of orders.total where orders.status is not void"."""

import re
from collections.abc import Mapping

from secondsource.graphstore.tables.schema import Schema
from secondsource.schemas.errors import InputError
from secondsource.schemas.table_assertion import Condition, Figure

_METRIC = re.compile(
    r"(?:the )?(?P<function>sum|average|median|min|max|count|number) of (?P<distinct>distinct )?(?P<of>.+?)"
    r"(?: where (?P<where>.+))?",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"(?P<of>\S+) (?:is )?(?P<op>not empty|empty|not|under|at most|over|at least|contains|)\s*(?P<values>.*)"
)
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_FORM = 'Write it like "sum of orders.total where orders.status is not void".'


def read_metrics(definitions: Mapping[str, str], schema: Schema) -> dict[str, Figure]:
    """Those that are about this store. One set of definitions may serve several stores."""
    found = {}
    for name, definition in definitions.items():
        try:
            if figure := _figure(" ".join(definition.split()), schema):
                found[name] = figure
        except ValueError as error:
            raise InputError(f'The metric "{name}" in the settings {error}') from None
    return found


def written_metric(figure: Figure, schema: Schema) -> str:
    """The definition that reads back as this figure. Empty if there is none."""
    function = "count of distinct" if figure.function == "distinct" else f"{figure.function} of"
    clauses = " and ".join(map(_written_condition, figure.where))
    written = f"{function} {figure.of or figure.table}" + f" where {clauses}" * bool(clauses)
    try:
        return written if _figure(" ".join(written.split()), schema) == figure else ""
    except ValueError:
        return ""


def _written_condition(condition: Condition) -> str:
    op = condition.op.replace("_", " ")
    verb = op if op in ("is", "is not", "contains") else f"is {op}"
    return f"{condition.of} {verb} {' or '.join(condition.values)}".strip()


def _figure(definition: str, schema: Schema) -> Figure | None:
    if not (parts := _METRIC.fullmatch(definition)):
        raise ValueError(f"cannot be read. {_FORM}")
    first = next(iter(_NAME.findall(parts["of"])), "").lower()
    table = first.partition(".")[0] if "." in first or first in schema.by_name else _owner(first, schema)
    if table not in schema.by_name:
        return None
    function = parts["function"].lower().replace("number", "count")
    clauses = re.split(r" and (?=\S+ (?:is|contains) )", parts["where"]) if parts["where"] else []
    return Figure.model_validate(
        {
            "function": "distinct" if parts["distinct"] else function,
            "table": table,
            "of": "" if parts["of"].lower() == table else _qualified(parts["of"], table, schema),
            "where": [_condition(clause, table, schema) for clause in clauses],
        }
    )


def _condition(clause: str, table: str, schema: Schema) -> Condition:
    parts = _CONDITION.fullmatch(clause)
    if not parts or bool(parts["values"]) == parts["op"].endswith("empty"):
        raise ValueError(f'has a condition that cannot be read: "{clause}". {_FORM}')
    op = {"": "is", "not": "is_not"}.get(parts["op"], parts["op"].replace(" ", "_"))
    values = [value.strip("'\"") for value in re.split(r", (?:or )?| or ", parts["values"]) if value]
    return Condition.model_validate(
        {"of": _qualified(parts["of"], table, schema), "op": op, "values": values}
    )


def _owner(column: str, schema: Schema) -> str:
    owners = [table.name for table in schema.tables if f"{table.name}.{column}" in schema.columns]
    if len(owners) > 1:
        raise ValueError(f"names a column that several tables have. Write it as {owners[0]}.{column}.")
    return owners[0] if owners else ""


def _qualified(expression: str, table: str, schema: Schema) -> str:
    def ref(found: re.Match[str]) -> str:
        name = found.group().lower()
        name = name if "." in name else f"{table}.{name}"
        if name not in schema.columns:
            known = ", ".join(column.name for column in schema.by_name[table].columns)
            raise ValueError(f"names {name}, which is no column. Those of {table} are {known}.")
        return name

    return _NAME.sub(ref, expression)
