"""A query means the same, and is held to the same limits, on files and on a server."""

import traceback
from datetime import date
from decimal import Decimal
from functools import partial

import duckdb
import psycopg
import pytest
from postgres import PASSWORD

from secondsource import Checker
from secondsource.graphstore.tables.profiling import cell_index, keys, measuring
from secondsource.graphstore.tables.schema import Join
from secondsource.graphstore.tables.servers.postgres_store import PostgresStore
from secondsource.graphstore.tables.store import Cell, run_untrusted
from secondsource.schemas.errors import InputError, StoreError

FARM = """
    CREATE TABLE "Barns" ("Tag" INT PRIMARY KEY, "Name" TEXT);
    CREATE TABLE "Milk Sales" (home INT REFERENCES "Barns" ("Tag"), "Price ($)" NUMERIC(9, 2), churns INT,
        fat FLOAT8, sold DATE, paid TIMESTAMP);
    INSERT INTO "Barns" VALUES (1, ' Höfn 5% '), (2, 'Low'), (3, 'Spare');
    INSERT INTO "Milk Sales" VALUES (1, 1.01, 3, 0.1, '2024-03-31', '2024-04-02 10:00'),
        (1, 1.02, 2000000, 0.2, '2024-04-01', NULL), (2, NULL, 4, NULL, '2023-12-30', NULL);
"""
ANSWERS = {
    "SELECT sum(price), count(price), min(sold), sum(fat)": (
        Decimal("2.03"),
        2,
        date(2023, 12, 30),
        Decimal("0.3"),
    ),
    "SELECT median(price * 1.0), median(churns), median(churns) FILTER (home = 1)": (
        Decimal("1.015"),
        4,
        1000001.5,
    ),
    "SELECT CAST(median(sold) AS DATE)": (date(2024, 3, 31),),
    "SELECT avg(churns) FILTER (churns < 5), min(churns) / 2, max(churns * churns)": (3.5, 1.5, 4 * 10**12),
    "SELECT round(min(churns) / 8, 1) * 10, count(DISTINCT home)": (4, 2),
    "SELECT min(year(sold)), max(month(sold)), min(quarter(sold)), min(dayofweek(sold))": (2023, 12, 1, 0),
    "SELECT max(sold) - min(sold), max(date_diff('day', sold, paid))": (93, 2),
    "SELECT max(CAST(paid AS DATE) - sold), max((month(sold) + 2) // 3)": (2, 4),
    "SELECT sum(CASE WHEN sold >= DATE '2024-01-01' THEN 1 ELSE 0 END)": (2,),
    "SELECT min(CAST(churns AS DOUBLE)), min(CAST(year(sold) AS VARCHAR))": (3, "2023"),
}
REFUSED = [
    "SELECT 1; SELECT 2",
    "DELETE FROM barns",
    "WITH gone AS (DELETE FROM barns RETURNING *) SELECT * FROM gone",
    "SELECT * INTO spare FROM barns",
    "COPY barns TO 'out.csv'",
    "SET threads = 1",
    "SELECT * FROM read_text('notes.txt')",
    "SELECT * FROM 'other.csv'",
    "SELECT * FROM information_schema.tables",
    "SELECT * FROM (WITH pg_class AS (SELECT 1) SELECT * FROM pg_class) AS a, pg_class",
    "SELECT (",
]
DISCONNECT = """SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()"""
ENDLESS = "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r{}) SELECT {} FROM r"


def run(url, sql):
    with psycopg.connect(url) as connection:
        connection.execute(sql)


@pytest.fixture(params=["duckdb", "postgres"])
def farm(request, tmp_path):
    if request.param == "postgres":
        run(url := request.getfixturevalue("postgres_url"), FARM)
        return url
    with duckdb.connect(tmp_path / "farm.duckdb") as connection:
        connection.execute(FARM)
    return tmp_path / "farm.duckdb"


def test_the_schema(farm, opened):
    store = opened(farm)
    price = store.schema.columns["milk_sales.price"]
    assert (price.header, price.unit, price.empty, price.high) == ("Price ($)", "USD", 1, Decimal("1.02"))
    assert store.schema.joins == (Join("milk_sales", "home", "barns", "tag"),)
    assert store.cells(["hofn 5", "none"]) == {"hofn 5": [Cell("barns.name", "Höfn 5%")]}


def test_tables_too_large_to_hold(postgres_url, opened, monkeypatch):
    for module in (keys, measuring):
        monkeypatch.setattr(module, "SAMPLE", 100)
    monkeypatch.setattr(measuring, "_FEW_ROWS", 10)
    monkeypatch.setattr(cell_index, "_MOST_HELD", 10)
    run(
        postgres_url,
        """CREATE TABLE t AS SELECT least(i, 199) AS id, -i AS t_id, 'Né-' || i AS a, 'No-' || i AS b
        FROM generate_series(1, 200) AS i""",
    )
    store = opened(postgres_url)
    assert store.schema.tables[0].key == ("t_id",)
    assert store.cells(["ne 7", "no 8", "n 7"]) == {
        "ne 7": [Cell("t.a", "Né-7")],
        "no 8": [Cell("t.b", "No-8")],
    }


def test_aggregates_and_dates(farm, opened):
    store = opened(farm)
    assert {sql: store.rows(f"{sql} FROM milk_sales")[0] for sql in ANSWERS} == ANSWERS


def test_joins_and_subqueries(farm, opened):
    query = """
        WITH barns AS (SELECT * FROM barns WHERE lower(name) LIKE '%ö%' OR contains(name, 'Sp')),
            "Sums" AS (SELECT home, sum(churns) AS n FROM milk_sales GROUP BY ALL)
        SELECT b.tag, n, EXISTS (SELECT 1 FROM milk_sales WHERE milk_sales.home = b.tag)
        FROM barns AS b LEFT JOIN sums ON sums.home = b.tag ORDER BY n DESC"""
    assert opened(farm).rows(query) == [(1, 2000003, True), (3, None, False)]


def test_untrusted_sql_may_use_either_spelling(farm, opened):
    query = """SELECT "Barns"."Name", sum("Price ($)") AS "Price ($)", count(price) -- why not
        FROM "Milk Sales" JOIN "Barns" ON "Milk Sales".home = barns.TAG
        GROUP BY 1 ORDER BY "Price ($)" LIMIT 1;"""
    assert run_untrusted(opened(farm), query) == [("Höfn 5%", Decimal("2.03"), 2)]


def test_only_one_select_over_the_tables_runs(farm, opened):
    store = opened(farm)
    for sql in REFUSED:
        with pytest.raises(StoreError, match="refused"):
            run_untrusted(store, sql)
    with pytest.raises(StoreError, match="10,000 rows"):
        run_untrusted(store, ENDLESS.format(" WHERE n < 200", "r.n") + ", r AS again")


@pytest.mark.slow
def test_a_slow_or_broken_query_leaves_the_store_usable(farm, opened):
    store = opened(farm, timeout=0.5)
    for query in (partial(run_untrusted, store), store.rows):
        with pytest.raises(StoreError, match=r"tables\.timeout"):
            query(ENDLESS.format("", "count(*)"))
        with pytest.raises(StoreError, match="nowhere"):
            query("SELECT nowhere FROM barns")
        assert query("SELECT count(*) FROM barns") == [(3,)]


def test_untrusted_sql_on_files(inline):
    store = inline(sales="Fee\n1.5\n")
    assert run_untrusted(store, "SELECT Fee FROM read_csv('out/sales.csv')") == [(1.5,)]
    with pytest.raises(StoreError, match=r"(?i)memory|alloc"):
        run_untrusted(store, "SELECT length(repeat('x', CAST(fee * 2e9 AS BIGINT))) FROM sales")


def test_a_server_runs_only_listed_functions(postgres_url, opened):
    run(postgres_url, FARM + "CREATE SEQUENCE tickets")
    store = opened(postgres_url)
    for part in (
        "pg_sleep(0)",
        "pg_catalog.lower(name)",
        "CAST(name AS regclass)",
        "(tag).abs",
        "unnest([1])",
    ):
        with pytest.raises(StoreError, match="refused"):
            run_untrusted(store, f"SELECT {part} FROM barns")
    with pytest.raises(StoreError, match="read-only"):
        store.rows("SELECT nextval('public.tickets')")


def test_a_check_sees_one_snapshot(postgres_url, opened):
    run(postgres_url, FARM)
    store = opened(postgres_url)
    assert not store.refresh()
    store.rows("SELECT count(*) FROM barns")
    run(
        postgres_url,
        """SET lock_timeout = 2000; ALTER TABLE "Barns" ADD roof INT; INSERT INTO "Barns" VALUES (4)""",
    )
    assert store.rows("SELECT count(*) FROM barns") == [(3,)]
    assert store.refresh()
    assert store.rows("SELECT count(*), count(roof) FROM barns") == [(4, 0)]


def test_a_lost_connection_fails_queries_until_the_next_refresh(postgres_url, opened):
    run(postgres_url, FARM)
    store = opened(postgres_url)
    run(postgres_url, DISCONNECT)
    with pytest.raises(StoreError):
        store.rows("SELECT count(*) FROM barns")
    store.refresh()
    assert store.rows("SELECT count(*) FROM barns") == [(3,)]


def test_a_check_that_loses_its_server_does_not_ship(postgres_url, monkeypatch):
    run(postgres_url, FARM)
    with Checker(db=postgres_url, engine="local") as checker, monkeypatch.context() as patch:
        assert checker.check("There are 3 barns.").decision == "ship"
        refresh = PostgresStore.refresh
        patch.setattr(
            PostgresStore, "refresh", lambda store: (refresh(store), run(postgres_url, DISCONNECT))[0]
        )
        assert checker.check("There are 3 barns.").decision == "incomplete"
        patch.undo()
        assert checker.check("There are 3 barns.").decision == "ship"


def test_types_that_only_a_server_has(postgres_url, opened):
    run(
        postgres_url,
        """CREATE TYPE mood AS ENUM ('calm');
        CREATE TABLE t (first_name CHAR(9), last_name TEXT, m mood, fee MONEY, until DATE, r REAL, j JSONB);
        INSERT INTO t VALUES ('Ada', 'Quill', 'calm', 1.5, 'infinity', 12345.67, '{}')""",
    )
    store = opened(postgres_url)
    row = ("Ada Quill", "calm", Decimal("1.5"), date.max, Decimal("12345.67"))
    assert store.rows("SELECT full_name, m, fee, until, r FROM t") == [row]
    assert "'j'" in store.schema.warnings[0]


def test_a_password_is_never_shown(postgres_url, opened):
    bare = postgres_url.replace(f":{PASSWORD}", "")
    bad = [
        postgres_url,  # It has no tables yet.
        postgres_url + "_missing",
        postgres_url.replace(PASSWORD, PASSWORD + "x"),
        postgres_url.replace(PASSWORD, PASSWORD + "%zz"),
        postgres_url.replace(PASSWORD, f"a@{PASSWORD}"),
        postgres_url.replace(PASSWORD, f"1/{PASSWORD}"),
        postgres_url.replace("postgresql", "otherbase"),
        postgres_url.replace("postgresql://", ""),
        f"{bare}?password={PASSWORD}&sslmode=wrong",
        f"{bare}?password={PASSWORD}&wrong=1",
        f"host=127.0.0.1 password={PASSWORD}",
    ]
    for url in bad:
        with pytest.raises(InputError) as raised:
            opened(url)
        assert PASSWORD not in "".join(traceback.format_exception(raised.value))
    run(postgres_url, FARM)
    assert opened(postgres_url).name == opened(f"{bare}?password={PASSWORD}").name == bare
