"""What analysts write in DuckDB's dialect gives the same rows on files and on a server."""

from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal

import duckdb
import psycopg
import sqlglot
from maria import run_on

from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.errors import QueryRefused, StoreError
from secondsource.schemas.settings import TableSettings

TRIPS = """
    CREATE TABLE trips (id INT PRIMARY KEY, boat TEXT, fare NUMERIC(9, 2), seats INT, day DATE, t TIMESTAMPTZ,
        late BOOLEAN);
    INSERT INTO trips VALUES (1, 'Tern 1', 10.50, 3, '2024-01-31', '2024-04-01 01:30+00', true),
        (2, 'Tern 1', 20.00, 4, '2024-02-01', '2024-04-01 12:00+02', false),
        (3, 'Auk 22', 7.25, 9, '2024-12-31', '2024-12-31 23:59+00', false),
        (4, 'Auk 22', NULL, 2, '2025-01-01', '2025-01-01 00:01+00', NULL);
"""
EXPRESSIONS = [
    "(t AT TIME ZONE 'UTC') AT TIME ZONE 'America/New_York'",
    "CAST(timezone('Asia/Tokyo', timezone('UTC', t)) AS DATE)",
    "power(seats, 1 / 3), pow(fare, 2), seats ** 2, seats ^ 2, log10(seats), log2(seats), ln(seats)",
    "date_trunc('month', day), date_trunc('quarter', t), date_trunc('week', day)",
    "CAST(date_trunc('year', day) AS DATE) - day",
    *(
        f"date_diff('{part}', lag(day) OVER (ORDER BY id), day), "
        f"datediff('{part}', lag(t) OVER (ORDER BY id), t)"
        for part in ("year", "quarter", "month", "week", "day", "hour", "minute", "second")
    ),
    "date_diff('day', DATE '2024-01-01', t), date_diff('months', '2023-12-31'::DATE, day)",
    "day + INTERVAL 1 MONTH, day - INTERVAL '3 days', day + 1, last_day(day), make_date(2024, seats, 1)",
    "day + INTERVAL (seats) DAY",
    "strftime(day, '%Y-%m'), strftime(t, '%Y-%m-%d %H'), date_part('year', day), extract(dow FROM day)",
    "strftime(day, '%d %B %y, %a'), strftime(t, '%b %A %H:%M:%S'), year(day) // 10 * 10, -seats // 2",
    "epoch(t), epoch(t - TIMESTAMP '2024-01-01'), isodow(day), second(t)",
    "CASE WHEN late THEN 'a' ELSE 'b' END, if(seats > 3, 1, 0), ifnull(fare, 0), late IS TRUE, late::INT",
    "regexp_matches(boat, '[0-9]{2}'), regexp_matches(boat, '^tern', 'i'), regexp_full_match(boat, 'Tern')",
    "regexp_replace(boat, '[a-z]', '', 'g'), regexp_replace(boat, '[a-z]', '')",
    r"regexp_extract(boat, '\d+'), regexp_extract(boat, '(\w+) (\d\d)', 2), regexp_extract(boat, 'z')",
    r"regexp_matches(boat, '\bAuk\b'), boat ~ 'Auk', boat ~ 'Auk.*', boat !~ 'Auk'",
    "starts_with(boat, 'T'), ends_with(boat, '2'), split_part(boat, ' ', 2), boat ILIKE '%TERN%'",
    "sum(fare) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), seats / sum(seats) OVER ()",
    "rank() OVER (ORDER BY fare DESC), nth_value(seats, 2) OVER (ORDER BY id)",
]
AGGREGATES = [
    "quantile_cont(fare, 0.9), quantile_disc(seats, 0.5), median(seats), quantile_cont(seats, 0.5)",
    "quantile_cont(seats, 0.25) FILTER (WHERE seats > 3), percentile_cont(0.5) WITHIN GROUP (ORDER BY seats)",
    "bool_and(late), bool_or(late), count(*) FILTER (WHERE late), count_if(seats > 3), count()",
    "arg_max(boat, seats), arg_min(boat, fare), max_by(fare, day)",
    "arg_max(boat, seats) FILTER (WHERE id < 3)",
    "first(boat ORDER BY day), last(boat ORDER BY day), any_value(seats - seats)",
    "string_agg(boat, ', ' ORDER BY id), count(DISTINCT (boat, late)), round(avg(seats), 1), stddev(seats)",
    "corr(fare, seats), regr_slope(fare, seats), covar_samp(fare, seats), covar_pop(seats, fare)",
    "corr(fare, seats) FILTER (WHERE id > 1), corr(fare * 1000000, seats + 1000000000)",
    "quantile_cont(seats, 0), quantile_cont(seats, 1), quantile_disc(seats, 0), quantile_disc(seats, 0.75)",
    "quantile_disc(fare, 0.34), median(fare) FILTER (WHERE id > 9), median(seats - 5), arg_min(id, -fare)",
    "arg_max(day, seats), arg_min(t, seats), arg_max(late, day), arg_max(seats, boat || id) + 1",
    "arg_max(boat, seats) = 'auk 22', arg_max(day, seats) - arg_min(day, seats)",
]
QUERIES = [
    *(f"SELECT {listed} FROM trips ORDER BY id" for listed in EXPRESSIONS),
    *(f"SELECT {listed} FROM trips" for listed in AGGREGATES),
    "SELECT boat, seats FROM trips QUALIFY row_number() OVER (PARTITION BY boat ORDER BY day) = 1 ORDER BY 1",
    "SELECT boat, rank() OVER (ORDER BY seats DESC) AS r FROM trips QUALIFY r <= 2 ORDER BY r",
    "SELECT boat FROM trips GROUP BY boat QUALIFY rank() OVER (ORDER BY sum(seats) DESC) = 1",
    "SELECT id FROM trips QUALIFY rank() OVER (PARTITION BY boat ORDER BY seats) = 1 ORDER BY t LIMIT 1",
    "SELECT t.boat, sum(t.seats) FROM trips t GROUP BY 1 QUALIFY rank() OVER (ORDER BY sum(t.seats)) = 1",
    "WITH b AS (SELECT boat, sum(fare) AS s FROM trips GROUP BY ALL) SELECT * FROM b ORDER BY s LIMIT 1",
    "SELECT boat, sum(seats) AS n FROM trips GROUP BY boat HAVING n > 7",
    "SELECT seats * 2 AS d, d + 1 AS e FROM trips WHERE d > 6 ORDER BY e",
    "SELECT n, count(id) FROM (VALUES (3), (5)) AS v(n) LEFT JOIN trips ON seats = n GROUP BY n ORDER BY n",
    "SELECT min(seats) AS n FROM trips UNION ALL SELECT max(seats) FROM trips ORDER BY n",
    "SELECT DISTINCT ON (boat) boat, seats FROM trips ORDER BY boat, seats DESC",
    "SELECT boat, seats FROM trips ORDER BY ALL DESC",
    "SELECT * FROM trips QUALIFY row_number() OVER (ORDER BY seats) = 1",
    "SELECT DISTINCT boat FROM trips QUALIFY count(*) OVER (PARTITION BY boat) > 1 ORDER BY boat",
    "WITH a AS (SELECT * FROM trips QUALIFY rank() OVER (PARTITION BY boat ORDER BY day) = 1) "
    "SELECT sum(seats) FROM a",
    "SELECT boat, sum(seats) AS seats, sum(seats) / 2 AS h FROM trips GROUP BY ALL HAVING sum(seats) > 7",
    "SELECT boat, sum(seats) AS n FROM trips GROUP BY 1 ORDER BY -n",
    "SELECT sum(seats) FROM trips WHERE id IN (SELECT id FROM trips ORDER BY seats DESC LIMIT 2)",
    "SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY seats) FILTER (WHERE id > 1) FROM trips",
    "WITH y AS (SELECT year(day) AS y, sum(seats) AS n FROM trips GROUP BY 1) "
    "SELECT arg_max(y, n), 100 * (arg_max(n, y) / arg_min(n, y) - 1), median(n) - 1, corr(n, y) - 1 FROM y",
    "WITH d AS (SELECT day - DATE '2024-01-01' AS n, date_part('year', day) - 1 AS y FROM trips) "
    "SELECT avg(n), median(n), max(n - 1), arg_max(n, n), min(y) FROM d",
    "SELECT seats * 2 AS seats FROM trips WHERE seats > 3 ORDER BY 1",
]


def plain(rows):
    def one(value):
        if isinstance(value, Decimal | float):
            return round(float(value), 6)
        return datetime.combine(value, time()) if type(value) is date else value

    return [tuple(map(one, row)) for row in rows]


def test_a_server_gives_the_rows_that_duckdb_does(postgres_url, tmp_path):
    with psycopg.connect(postgres_url) as connection:
        connection.execute(TRIPS)
    with duckdb.connect(tmp_path / "trips.duckdb") as connection:
        connection.execute(TRIPS)
    with (
        closing(open_store(tmp_path / "trips.duckdb", TableSettings())) as file,
        closing(open_store(postgres_url, TableSettings())) as server,
    ):
        results = zip(QUERIES, server.untrusted_results(QUERIES), strict=True)
        found = {sql: str(rows) if isinstance(rows, StoreError) else plain(rows) for sql, rows in results}
        expected = {sql: plain(file.rows(sql)) for sql in QUERIES}
    assert [(sql, found[sql], expected[sql]) for sql in QUERIES if found[sql] != expected[sql]] == []


ON_A_WAREHOUSE = {
    "SELECT sum(late), sum(seats > 2), sum(seats > 2) FILTER (WHERE id > 1) * 2 FROM trips": "",
    "SELECT log(seats), TRY_CAST(day AS TIMESTAMP) FROM trips ORDER BY id": "",
    "SELECT count(*) FROM trips a FULL JOIN trips b ON a.id = b.seats": "LEFT JOIN each side",
    "SELECT substring(boat, 0, 3) FROM trips": "counts from 1",
    "SELECT left(boat, -2) FROM trips": "subtract it",
    "SELECT TRY_CAST(boat AS INT) FROM trips": "regexp_matches",
    "SELECT lag(seats, 1, 0) OVER (ORDER BY id) FROM trips": "coalesce",
    "SELECT count(DISTINCT (boat, late)) FROM trips": "SELECT DISTINCT",
    "SELECT median(seats) OVER () FROM trips": "subquery with GROUP BY",
    "SELECT strftime(day, '%G-W%V') FROM trips": "may use only %Y",
    "SELECT mode(seats) FROM trips": "GROUP BY with rank()",
}
"""With the advice that a refusal must give. Without any, the query must give DuckDB's rows."""


def test_a_warehouse_gives_those_rows_or_fails(mariadb_url, tmp_path, opened):
    in_utc = TRIPS.replace("TIMESTAMPTZ", "TIMESTAMP NULL").replace("12:00+02", "10:00").replace("+00", "")
    run_on(mariadb_url, "SET time_zone = '+00:00'", *in_utc.split(";")[:2])
    with duckdb.connect(tmp_path / "trips.duckdb") as connection:
        connection.execute(TRIPS)
    file, server = opened(tmp_path / "trips.duckdb"), opened(mariadb_url)
    listed = len(EXPRESSIONS) + len(AGGREGATES)
    whole = QUERIES[listed:]
    single = [
        query.select(output.copy(), append=False).sql("duckdb")
        for query in (sqlglot.parse_one(sql, read="duckdb") for sql in QUERIES[:listed])
        for output in query.selects
    ]
    results = zip(single + whole, server.untrusted_results(single + whole), strict=True)
    found = {sql: plain(rows) for sql, rows in results if not isinstance(rows, StoreError)}

    assert found == {sql: plain(file.rows(sql)) for sql in found}
    assert found.keys() >= set(whole) and len(found) >= 115
    for (sql, advice), rows in zip(
        ON_A_WAREHOUSE.items(), server.untrusted_results([*ON_A_WAREHOUSE]), strict=True
    ):
        if advice:
            assert isinstance(rows, QueryRefused) and advice in str(rows)
        else:
            assert plain(rows) == plain(file.rows(sql))
