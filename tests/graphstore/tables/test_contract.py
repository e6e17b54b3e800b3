"""What every `Store` must do, on the same small table."""

import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal

import duckdb
import pandas
import polars
import psycopg
import pyarrow
import pytest
from maria import run_on

from secondsource.extending import Cell, RowStore, Store, StoreError
from secondsource.graphstore.tables.store import HeldTables

COLUMNS = ("id", "hive", "kilos", "taken")
ROWS = [(1, "Élan", 2.5, date(2025, 6, 1)), (2, "Top, left", None, date(2025, 7, 9))]
ADDED = (3, "Low", 0.125, date(2025, 8, 2))
CREATE = "CREATE TABLE harvests (id INT, hive TEXT, kilos DECIMAL(9, 3), taken DATE)"

FRAMES = {
    "pandas": pandas.DataFrame,
    "polars": polars.DataFrame,
    "lazy": polars.LazyFrame,
    "arrow": pyarrow.Table.from_pylist,
}


def as_sql(rows):
    cell = lambda value: "NULL" if value is None else f"'{value}'"  # noqa: E731
    values = ", ".join(f"({', '.join(map(cell, row))})" for row in rows)
    return ["DROP TABLE IF EXISTS harvests", CREATE, f"INSERT INTO harvests VALUES {values}"]


def save_in(connection, rows):
    for sql in as_sql(rows):
        connection.execute(sql)


@pytest.fixture(
    params=["csv", "parquet", "duckdb", "sqlite", "postgres", "mariadb", "rows", *FRAMES, "connection"]
)
def save(request, tmp_path):
    """Stores the rows, and returns what names the store."""
    kind, held = request.param, {}
    given = RowStore("apiary", lambda: held)
    users = duckdb.connect()
    request.addfinalizer(users.close)

    def save(rows):
        path = tmp_path / f"harvests.{kind}"
        if kind == "rows":
            held["harvests"] = [dict(zip(COLUMNS, row, strict=True)) for row in rows]
            return given
        if kind in FRAMES:
            held["harvests"] = FRAMES[kind]([dict(zip(COLUMNS, row, strict=True)) for row in rows])
            return HeldTables(held)
        if kind == "connection":
            save_in(users, rows)
            return HeldTables(users)
        if kind == "postgres":
            with psycopg.connect(url := request.getfixturevalue("postgres_url")) as connection:
                save_in(connection, rows)
            return url
        if kind == "mariadb":
            run_on(url := request.getfixturevalue("mariadb_url"), *as_sql(rows))
            return url
        draft = tmp_path / f"draft.{kind}"
        if kind == "sqlite":
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                save_in(connection, rows)
        else:
            with duckdb.connect(draft if kind == "duckdb" else ":memory:") as connection:
                save_in(connection, rows)
                if kind != "duckdb":
                    connection.execute(f"COPY harvests TO '{draft}'")
        return draft.replace(path)

    return save


def test_it_describes_itself(save, opened):
    store = opened(save(ROWS))
    [table] = store.schema.tables

    assert isinstance(store, Store) and store.name
    assert (table.name, table.rows, table.key) == ("harvests", 2, ("id",))
    assert [column.kind for column in table.columns] == ["number", "text", "number", "date"]
    assert store.cells(["elan", "low"]) == {"elan": [Cell("harvests.hive", "Élan")]}


def test_it_answers_queries_and_refuses_all_but_a_select(save, opened):
    store = opened(save(ROWS))
    sql = "SELECT sum(kilos), count(kilos), max(taken), min(id) / 2 FROM harvests"
    expected = [(Decimal("2.5"), 1, date(2025, 7, 9), 0.5)]

    *failures, rows = store.untrusted_results(["DELETE FROM harvests", "SELECT wax FROM harvests", sql])

    assert store.rows(sql) == rows == expected
    assert all(isinstance(each, StoreError) for each in failures)
    with pytest.raises(StoreError):
        store.rows("SELECT wax FROM harvests")


def test_it_catches_up_with_its_data(save, opened):
    store = opened(save(ROWS))

    save([*ROWS, ADDED])

    assert store.refresh() and store.schema.tables[0].rows == 3
    assert store.rows("SELECT sum(kilos) FROM harvests") == [(Decimal("2.625"),)]
