"""A lifted assertion, folded in Python, gives what its query gives in DuckDB."""

from contextlib import closing
from datetime import date
from decimal import Decimal

import pytest

from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.query.lifting import lifted
from secondsource.graphstore.query.results import scalar
from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import Condition

GROWN = "FROM orders o JOIN growers g USING (grower_id)"
NOW, THEN = (f"(SELECT sum(total) FROM orders WHERE year(placed) = {year})" for year in (2025, 2024))
BY_PLANT = "SELECT plant, count(*) AS n FROM trays GROUP BY plant"
LIFTED = {
    "value": [
        "SELECT count(*) FROM orders",
        "SELECT count(stars) FROM orders WHERE status <> 'void' AND 100 < total",
        "SELECT count(DISTINCT plant) FROM trays WHERE plant ILIKE '%sage%'",
        "SELECT count_if(stars IS NULL) FROM orders",
        "SELECT sum(CASE WHEN status IN ('paid', 'open') THEN 1 ELSE 0 END) FROM orders",
        "SELECT round(sum(total * (1 - spoilage))::DOUBLE, 6) FROM orders WHERE stars IS NOT NULL",
        "SELECT avg(CASE WHEN stars BETWEEN 3 AND 4 THEN total END) FROM orders",
        "SELECT median(stars) FROM orders WHERE status NOT IN ('void')",
        "SELECT max(placed) FROM orders WHERE EXTRACT(month FROM placed) = 3",
        "SELECT min(total) FROM orders WHERE placed > DATE '2024-11-20'",
        "SELECT total / stars FROM orders WHERE order_id = 1",
        "SELECT grower_id FROM orders WHERE status = 'open'",
        f"SELECT DISTINCT g.name {GROWN} WHERE total > 300",
        f"SELECT sum(price) {GROWN} JOIN trays t ON t.order_id = o.order_id WHERE lower(county) = 'kent'",
        "SELECT count(*) FROM orders o, growers g WHERE o.grower_id = g.grower_id AND county = 'Devon'",
        "WITH p AS (SELECT *, total * 2 AS twice FROM orders WHERE status = 'paid'), "
        "s AS (SELECT sum(twice) AS n FROM p WHERE stars > 4) SELECT * FROM s",
        "SELECT total FROM orders ORDER BY total DESC LIMIT 1",
        "SELECT sum(price) AS s FROM trays GROUP BY plant ORDER BY s LIMIT 1",
    ],
    "share": [
        "SELECT 100.0 * count(*) FILTER (WHERE status = 'paid') / count(*) FROM orders",
        "SELECT sum(CASE WHEN stars = 5 THEN total ELSE 0 END) / nullif(sum(total), 0) * 100 FROM orders",
        f"SELECT 100 * {NOW} / (SELECT sum(total) FROM orders)",
        f"SELECT 100 * sum(total) / (SELECT sum(total) FROM orders) {GROWN} WHERE county = 'Kent'",
        "SELECT 100 * avg(CASE WHEN status = 'paid' THEN 1 ELSE 0 END) FROM orders",
    ],
    "change": [
        f"SELECT {THEN} - {NOW}",
        f"SELECT 100 * ({NOW} / {THEN} - 1)",
        f"WITH a(v) AS {NOW}, b(v) AS {THEN} SELECT (b.v - a.v) * 100.0 / a.v FROM a, b",
        "SELECT (SELECT total FROM orders WHERE stars = 2) - (SELECT total FROM orders WHERE order_id = 1)",
        "SELECT max(placed) - min(placed) FROM orders",
    ],
    "rank": [
        "SELECT plant, sum(price) FROM trays GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
        f"SELECT g.name {GROWN} GROUP BY g.grower_id, g.name ORDER BY sum(total) LIMIT 1",
        f"SELECT county, count(*) AS n {GROWN} GROUP BY ALL ORDER BY n DESC LIMIT 1",
        f"SELECT name {GROWN} GROUP BY name QUALIFY rank() OVER (ORDER BY count(*) DESC) = 1",
        f"WITH c AS ({BY_PLANT}) SELECT plant FROM c ORDER BY n LIMIT 1",
        f"WITH c AS ({BY_PLANT}) SELECT plant FROM c WHERE n = (SELECT max(n) FROM c)",
        "WITH r AS (SELECT status, rank() OVER (ORDER BY count(*)) AS place FROM orders GROUP BY status) "
        "SELECT status FROM r WHERE place = 1",
        "SELECT date_trunc('month', placed) AS m FROM orders GROUP BY m ORDER BY sum(total) DESC LIMIT 1",
        "SELECT year(placed) FROM orders GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
        "SELECT plant FROM trays WHERE order_id > 4 ORDER BY price DESC LIMIT 1",
    ],
}


def _rounded(values):
    return {round(value, 6) if isinstance(value, Decimal) else value for value in values}


@pytest.mark.parametrize(("ask", "sql"), [(ask, sql) for ask, queries in LIFTED.items() for sql in queries])
def test_the_fold_gives_what_the_query_gives(ask, sql, nursery, deriver):
    assertion = lifted(sql, 0, nursery.schema)
    assert (assertion.ask, assertion.answer) == (ask, "")
    values, receipts = deriver.folded(assertion)
    assert _rounded(values) == _rounded(scalar(row[0]) for row in nursery.rows(sql))
    assert receipts == tuple(
        receipt.model_copy(update={"stance": "context"})
        for receipt in deriver.derive(assertion).receipts
        if receipt.path == "fold"
    )


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(total) FROM orders WHERE status = 'paid' OR stars = 2",
        "SELECT sum(total) FROM orders WHERE total > (SELECT avg(total) FROM orders)",
        "SELECT count(*) FROM growers LEFT JOIN orders USING (grower_id)",
        "SELECT count(*) FROM orders o JOIN trays t ON t.tray_id = o.stars",
        "SELECT count(*) FROM orders, growers",
        "SELECT count(*) FROM orders WHERE stars = grower_id",
        "SELECT sum(DISTINCT total) FROM orders",
        "SELECT avg(CASE WHEN stars = 5 THEN total ELSE 0 END) FROM orders",
        "SELECT sum(total) FROM (SELECT * FROM orders ORDER BY total LIMIT 3)",
        "SELECT sum(total) OVER () FROM orders",
        "SELECT sum(total) FROM orders GROUP BY status",
        "SELECT 100 * sum(total) / sum(stars) FROM orders",
        f"SELECT {NOW} + {THEN}",
        f"SELECT 100 * ({THEN} - {NOW}) / {THEN}",
        "SELECT plant FROM trays GROUP BY plant ORDER BY count(*) DESC LIMIT 2",
        "SELECT plant FROM trays GROUP BY plant ORDER BY count(*) DESC LIMIT 1 OFFSET 1",
        "SELECT plant FROM trays GROUP BY plant HAVING count(*) > 1 ORDER BY sum(price) LIMIT 1",
        "SELECT plant FROM trays GROUP BY plant, order_id ORDER BY count(*) DESC LIMIT 1",
        "SELECT plant FROM trays QUALIFY rank() OVER (PARTITION BY order_id ORDER BY price) = 1",
        f"WITH c AS ({BY_PLANT}) SELECT plant FROM c WHERE n > 1 ORDER BY n LIMIT 1",
        "SELECT grower_id FROM orders GROUP BY 1 ORDER BY sum(total) DESC LIMIT 1",
        "SELECT total FROM orders UNION SELECT price FROM trays",
        "SELECT sum(nothing) FROM orders",
    ],
)
def test_what_no_assertion_asks_is_not_lifted(sql, nursery):
    assert lifted(sql, 0, nursery.schema) is None


@pytest.mark.parametrize(
    ("test", "period"),
    [
        ("placed >= '2024-01-01' AND placed < '2025-01-01'", "2024"),
        ("placed >= DATE '2024-10-01' AND placed < DATE '2025-01-01'", "2024-Q4"),
        ("placed BETWEEN '2024-11-01' AND '2024-11-30'", "2024-11"),
        ("month(placed) = 11 AND date_part('year', placed) = 2024", "2024-11"),
        ("date_trunc('quarter', placed) = '2025-04-01'", "2025-Q2"),
        ("strftime(placed, '%Y-%m') = '2025-03'", "2025-03"),
        ("placed >= '2024-03-02' AND placed < '2024-11-21'", "2024-03-02..2024-11-20"),
    ],
)
def test_the_bounds_on_a_date_become_one_period(test, period, nursery):
    assertion = lifted(f"SELECT count(*) FROM orders WHERE {test}", 0, nursery.schema)
    assert assertion.figure.where == (Condition(of="orders.placed", values=(period,)),)


def test_each_output_is_lifted_apart(nursery):
    found = [
        lifted("SELECT count(*), stddev(total), max(total) FROM orders", n, nursery.schema) for n in range(4)
    ]
    assert [each and each.figure.function for each in found] == ["count", None, "max", None]


def test_the_figure_of_another_year_is_diagnosed(nursery, deriver):
    sql = "SELECT sum(total) FROM orders WHERE placed >= '2025-01-01' AND placed < '2026-01-01'"
    assertion = lifted(sql, 0, nursery.schema).model_copy(update={"answer": "$505.75"})
    assert "wrong_period" in repr(deriver.diagnose(assertion))


def test_a_figure_of_no_rows_is_not_folded(nursery, deriver):
    assert deriver.folded(lifted("SELECT max(total) FROM orders WHERE stars = 1", 0, nursery.schema)) is None


def test_a_table_that_is_joined_twice_is_reached_by_the_query_s_own_join():
    tables = [
        {"name": "ports", "csv": "port_id,name\n1,Leith\n2,Hull\n3,Cork\n"},
        {
            "name": "trips",
            "csv": "trip_id,from_port_id,to_port_id,tons\n1,1,2,5\n2,2,1,7\n3,1,3,11\n4,1,,13\n",
        },
    ]
    sql = (
        "SELECT sum(tons) FROM trips JOIN ports a ON a.port_id = from_port_id "
        "JOIN ports b ON b.port_id = to_port_id WHERE a.name = 'Leith'"
    )
    with closing(open_store(tables, TableSettings())) as store:
        values, _ = TableDeriver(store, date(2026, 2, 1)).folded(lifted(sql, 0, store.schema))
    assert values == [16]
