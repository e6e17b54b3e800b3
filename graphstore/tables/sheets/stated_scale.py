"""A scale or a currency that a title or a note states for a whole table, such as "in $ thousands"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from secondsource.graphstore.tables.column_names import identifier, is_identifier, vocabulary
from secondsource.graphstore.tables.sheets.column_types import TypedColumn
from secondsource.tools.documents.sheets.cells import is_figure
from secondsource.tools.documents.sheets.headers import currencies, mentions, unit_and_scale

_PHRASE = re.compile(
    r"\([^()]{1,60}\)|\bin (?!an? )(?:\S+ ?){1,3}|[$€£¥]'? ?(?:000s?|[a-z]+)\b"
    r"|\b[a-z]{3} '?000s?\b|\b[kmt](?-i:[A-Z]{3})\b|(?<=\bcurrency):? \S+",
    re.IGNORECASE,
)


def with_stated_scale(said: str, headers: Sequence[str], columns: Sequence[TypedColumn]) -> list[TypedColumn]:
    """Scales the columns that it surely covers. One that it only may cover is left as text."""
    phrase = next((phrase for phrase in _phrases(said) if unit_and_scale(f"({phrase})")[1]), "")
    numbers = {at: headers[at] for at, column in enumerate(columns) if column.kind == "number"}
    # Where columns have scales of their own, the title speaks of those.
    if not phrase or any(columns[at].scaled or unit_and_scale(name)[1] for at, name in numbers.items()):
        return list(columns)
    unit, scale = unit_and_scale(f"({phrase})")
    units = {at: columns[at].unit or unit_and_scale(name)[0] for at, name in numbers.items()}
    covered = [at for at, name in numbers.items() if _is_measure(name) and _fits(units[at], unit)]
    is_sole = len(covered) == 1 and not any(column.warning for column in columns)
    found = list(columns)
    for at in covered:
        is_money = units[at] in currencies().values() or mentions(headers[at], "money")
        # A column that is headed by a period holds whatever the title says.
        if is_sole or is_figure(headers[at]) or (is_money and unit in currencies().values()):
            warning = f"is read in the scale {phrase!r}, which is stated for the table."
            found[at] = replace(columns[at], unit=units[at] or unit, scale=scale, warning=warning)
        else:
            warning = (
                f"is read as text: the scale {phrase!r} may or may not cover it. "
                "Put the scale in the header of each column that it covers."
            )
            found[at] = TypedColumn(spelling={cell: cell for cell in columns[at].spelling}, warning=warning)
    return found


def with_stated_currency(
    said: str, headers: Sequence[str], columns: Sequence[TypedColumn]
) -> list[TypedColumn]:
    """If just one is stated, it is the unit of the columns that look like money and have no other."""
    units = {unit_and_scale(f"({phrase})")[0] for phrase in _phrases(said) if not re.search("[1-9]", phrase)}
    stated = units.intersection(currencies().values())
    found = list(columns)
    if len(stated) != 1:
        return found
    unit = stated.pop()
    measures = [
        at for at, column in enumerate(columns) if column.kind == "number" and _is_measure(headers[at])
    ]
    for at in measures:
        header, column = headers[at], columns[at]
        is_named = mentions(header, "money") or mentions(header, "prices") or is_figure(header)
        is_money = is_named or column.sql_type.endswith(", 2)") or len(measures) == 1
        if is_money and not (column.unit or unit_and_scale(header)[0]):
            warning = column.warning or f"is read in {unit}, which is stated for the table."
            found[at] = replace(column, unit=unit, warning=warning)
    return found


def _phrases(said: str) -> list[str]:
    return [phrase.strip("(): ") for phrase in _PHRASE.findall(said)]


def _is_measure(header: str) -> bool:
    name = identifier(header)
    return not is_identifier(name) and name not in vocabulary("keys")["periods"]


def _fits(own_unit: str, stated_unit: str) -> bool:
    return own_unit != "%" and (not own_unit or not stated_unit or own_unit == stated_unit)
