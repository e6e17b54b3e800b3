"""Columns that are queried where they lie get the most exact type that all their values bear out."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from secondsource.graphstore.tables.column_names import identifier, is_identifier
from secondsource.graphstore.tables.profiling.measuring import SAMPLE, Ask
from secondsource.graphstore.tables.quoting import literal, quoted
from secondsource.graphstore.tables.schema import MIXED_ZONES, ColumnKind
from secondsource.graphstore.tables.views import Field
from secondsource.tools.text.words import STRAIGHT_QUOTES
from secondsource.tools.values.cell_dates import UTC

Family = Literal[
    "text",
    "text or date",
    "name",
    "integer",
    "decimal",
    "numeric",
    "money",
    "float",
    "double",
    "date",
    "timestamp",
    "zoned timestamp",
    "boolean",
    "flag",
]
"""A name is a value of some other type that reads as text, such as a UUID or a member of an enum.
A flag is a small number that stands in for a boolean."""

_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_EXACT_DIGITS = 15


class _Reading(NamedTuple):
    sql: str
    kind: ColumnKind
    holds: str = ""
    """What must be true of every value."""
    zone: str = ""


def typed_fields(source: str, columns: Sequence[tuple[str, Family]], ask: Ask) -> tuple[Field, ...]:
    options = [_readings(header, family) for header, family in columns]
    listed = ", ".join(quoted(header) for header, _ in columns)
    head = f"(SELECT {listed} FROM {source} LIMIT {SAMPLE // 10}) AS head"
    _drop_refuted(options, [reading for readings in options for reading in readings], head, ask, set())
    proven: set[_Reading] = set()
    while unproven := [
        readings[0] for readings in options if readings[0].holds and readings[0] not in proven
    ]:
        _drop_refuted(options, unproven, source, ask, proven)
    return tuple(
        Field(header, readings[0].sql, readings[0].kind, zone=readings[0].zone)
        for (header, _), readings in zip(columns, options, strict=True)
    )


def _drop_refuted(
    options: Sequence[list[_Reading]], tried: Sequence[_Reading], source: str, ask: Ask, proven: set[_Reading]
) -> None:
    tried = [reading for reading in tried if reading.holds]
    if tried:
        results = ask(f"SELECT {', '.join(f'bool_and({each.holds})' for each in tried)} FROM {source}")[0]
        proven.update(reading for reading, holds in zip(tried, results, strict=True) if holds)
        refuted = set(tried) - proven
        for readings in options:
            readings[:] = [reading for reading in readings if reading not in refuted]


def _readings(header: str, family: Family) -> list[_Reading]:
    """The best first. The last always holds."""
    name = quoted(header)
    text, double = f"CAST({name} AS TEXT)", f"CAST({name} AS DOUBLE)"
    tidy = _tidied(text)
    # Plain text is left bare, so that a filter on it can skip blocks and use indexes.
    texts = [_Reading(text, "text", f"{text} = coalesce({tidy}, '-')"), _Reading(tidy, "text")]
    match family:
        case "text":
            return texts
        case "text or date":
            moments = (
                _dated(name, "TIMESTAMP", f"{_DAY}[ T][0-9:.]+{ending}", zone)
                for ending, zone in (("", ""), ("Z", UTC), ("Z?", MIXED_ZONES))
            )
            return [_dated(name, "DATE", _DAY), *moments, *texts]
        case "name":
            return [_Reading(text, "text")]
        case "integer" if not is_identifier(identifier(header)):
            # A product of two narrow integers would overflow.
            return [_Reading(f"CAST({name} AS BIGINT)", "number")]
        case "float" | "double":
            exact = [
                _Reading(
                    f"CAST({double} AS {f'DECIMAL(18, {places})' if places else 'BIGINT'})",
                    "number",
                    f"CASE WHEN abs({name}) < 1e{_EXACT_DIGITS - places} "
                    f"THEN CAST(round({double}, {places}) AS {family}) = {name} "
                    f"WHEN {name} IS NOT NULL THEN false END",
                )
                for places in (0, 2, 4, 6)
            ]
            finite = f"CASE WHEN abs({name}) < CAST('Infinity' AS DOUBLE) THEN {double} END"
            return [*exact, _Reading(finite, "number")]
        case "timestamp" | "zoned timestamp":
            moment = f"CAST({name} AS TIMESTAMP)"
            day = f"CAST({moment} AS DATE)"
            # Every store's connection is in UTC, so that is the clock which the cast gives.
            zone = UTC if family == "zoned timestamp" else ""
            return [_Reading(day, "date", f"{day} = {moment}"), _Reading(moment, "date", zone=zone)]
        case "numeric":
            return [_Reading(f"nullif({name}, 'NaN')", "number")]
        case "money":
            return [_Reading(f"CAST({name} AS DECIMAL(38, 4))", "number")]
        case "date" | "boolean":
            return [_Reading(name, family)]
        case "flag":
            number = _Reading(f"CAST({name} AS BIGINT)", "number")
            return [_Reading(f"({name} <> 0)", "boolean", f"{name} IN (0, 1)"), number]
    return [_Reading(name, "number")]


def _tidied(text: str) -> str:
    for odd, plain in (str.maketrans("\N{NO-BREAK SPACE}", " ") | STRAIGHT_QUOTES).items():
        text = f"replace({text}, chr({odd}), {literal(chr(plain))})"
    return f"nullif(trim(nfc_normalize({text})), '')"


def _dated(name: str, sql_type: str, pattern: str, zone: str = "") -> _Reading:
    sql = f"TRY_CAST({name} AS {sql_type})"
    fits = f"regexp_full_match({name}, '{pattern}') AND {sql} IS NOT NULL"
    return _Reading(sql, "date", f"CASE WHEN {name} <> '' THEN {fits} END", zone)
