"""Tables and claims on which every kind of store must give the same verdicts.

The rows are chosen so that an engine's own habits would show: in time zones, the division of whole numbers,
case, accents and empty values.
"""

from collections.abc import Callable
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from secondsource.graphstore.tables.store import Store
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import Level

COLUMNS = {
    "boats": {"id": "INT", "name": "VARCHAR(40)", "harbour": "VARCHAR(40)"},
    "trips": {
        "id": "INT",
        "boat_id": "INT",
        "status": "VARCHAR(40)",
        "seats": "INT",
        "crew": "INT",
        "fare": "DECIMAL(9, 2)",
        "created_at": "ZONED",
        "chartered": "BOOLEAN",
    },
}
TODAY = date(2025, 6, 1)


def _at(month: int, day: int, hour: int) -> datetime:
    return datetime(2024, month, day, hour, 30, tzinfo=UTC)


ROWS: dict[str, list[tuple[Any, ...]]] = {
    "boats": [(1, "Tern", "Orta"), (2, "Auk", "ORTA"), (3, "Skua", "Sète"), (4, "Fulmar", "Sete")],
    "trips": [
        (1, 1, "paid", 7, 2, Decimal("10.50"), _at(3, 12, 9), True),
        (2, 1, "Paid", 4, 3, Decimal("20.00"), _at(3, 31, 23), False),
        (3, 2, "PAID", 9, 2, Decimal("7.25"), _at(4, 1, 0), False),
        (4, 2, "comped", 2, 1, None, _at(4, 15, 12), None),
        (5, 3, "", 5, 2, Decimal("31.10"), _at(4, 30, 22), True),
        (6, 1, None, 8, 3, None, _at(5, 2, 8), False),
        (7, 4, "comped", 3, 1, Decimal("12.00"), _at(5, 20, 16), True),
        (8, None, "paid", 1, 2, Decimal("4.15"), None, False),
    ],
}

SENTENCES = {
    "There were 8 trips.": True,
    "There were 4 paid trips.": True,
    "There were 2 paid trips.": False,
    "There are 2 boats in Orta.": True,
    "There is 1 boat in Orta.": False,
    "The average number of seats per trip was 4.875.": True,
    "The average number of seats per trip was 4.0.": False,
    "The total fare was 85.00.": True,
    "The average fare was 14.17.": True,
    "The average fare was 10.63.": False,
    "The median fare was 11.25.": True,
    "50% of trips were paid.": True,
    "There were 3 chartered trips.": True,
    "There were 2 trips in March 2024.": True,
    "There were 3 trips in April 2024.": True,
    "There were 9 trips in April 2024.": False,
    "Tern is the boat with the most trips.": True,
    "Auk is the boat with the most trips.": False,
}
"""For the local engine, with whether each is true."""

_IN_TOKYO = "(created_at AT TIME ZONE 'UTC') AT TIME ZONE 'Asia/Tokyo'"
QUERIES: dict[str, list[tuple[Any, ...]]] = {
    "SELECT sum(seats) / sum(crew) FROM trips": [(2.4375,)],
    "SELECT seats / crew, round(seats / crew), CAST(fare AS INT) FROM trips WHERE id = 5": [(2.5, 3, 31)],
    "SELECT count(*) FROM trips WHERE status = 'paid'": [(2,)],
    "SELECT count(*) FROM trips WHERE status LIKE 'P%'": [(2,)],
    "SELECT count(*) FROM trips WHERE status ILIKE 'P%'": [(4,)],
    "SELECT count(DISTINCT harbour), count(DISTINCT lower(harbour)) FROM boats": [(4, 3)],
    "SELECT count(*) FROM boats WHERE lower(harbour) = 'sete'": [(1,)],
    "SELECT count(*) FROM boats WHERE name = 'Auk '": [(0,)],
    "SELECT count(status), count(fare), count(*) FILTER (WHERE status <> 'comped') FROM trips": [(6, 6, 4)],
    "SELECT id FROM trips ORDER BY fare LIMIT 1": [(8,)],
    "SELECT id FROM trips ORDER BY fare DESC LIMIT 1": [(5,)],
    "SELECT greatest(fare, seats), concat(status, fare) FROM trips WHERE id = 4": [(2, "comped")],
    "SELECT concat_ws('-', status, 'a'), status || 'a' FROM trips WHERE id = 6": [("a", None)],
    "SELECT count(*) FROM trips WHERE month(created_at) = 3": [(2,)],
    "SELECT hour(created_at), isodow(created_at) FROM trips WHERE id = 2": [(23, 7)],
    f"SELECT count(*) FROM trips WHERE month({_IN_TOKYO}) = 3": [(1,)],
    "SELECT CAST(max(created_at) AS DATE) - CAST(min(created_at) AS DATE) FROM trips": [(69,)],
    "SELECT chartered, sum(seats) FROM trips GROUP BY 1 ORDER BY 1": [(False, 22), (True, 15), (None, 2)],
}
"""As a model would write them, with their rows."""


def statements(zoned: str, moment: str = "'{:%Y-%m-%d %H:%M:%S}+00:00'") -> list[str]:
    """SQL that makes the tables. `zoned` is the type of a zoned time, and `moment` writes one in UTC."""

    def cell(value: object) -> str:
        if isinstance(value, datetime):
            return moment.format(value)
        return "NULL" if value is None else f"'{value}'" if isinstance(value, str) else str(value)

    made = []
    for name, columns in COLUMNS.items():
        listed = ", ".join(f"{column} {kind.replace('ZONED', zoned)}" for column, kind in columns.items())
        values = ", ".join(f"({', '.join(map(cell, row))})" for row in ROWS[name])
        made += [f"CREATE TABLE {name} ({listed})", f"INSERT INTO {name} VALUES {values}"]
    return made


def wrong_rows(store: Store) -> dict[str, object]:
    """The queries that do not give their rows, with what they give."""
    results = zip(QUERIES, store.untrusted_results(list(QUERIES)), strict=True)
    return {sql: rows for sql, rows in results if rows != QUERIES[sql]}


def wrong_levels(check: Callable[[str], Report]) -> dict[str, list[Level | None]]:
    """The sentences that are not verified though true, or not refuted on two paths though false."""
    levels = {said: [claim.level for claim in check(said).claims] for said in SENTENCES}
    return {
        said: found
        for said, found in levels.items()
        if found != [Level.VERIFIED if SENTENCES[said] else Level.FALSE]
    }
