"""The guards stop a query that proves nothing, and let the others through."""

from contextlib import closing
from decimal import Decimal

import pytest

from secondsource.graphstore.query.lifting import lifted
from secondsource.graphstore.query.query_guards import doubt, fan_out_probes, holds_answer, refusal
from secondsource.graphstore.tables.opening import open_store
from secondsource.graphstore.tables.store import run_untrusted
from secondsource.schemas.settings import TableSettings

TABLES = ("growers", "orders", "trays")
SIDES = (
    "SELECT 'paid' AS k, sum(total) AS v FROM orders WHERE status = 'paid' "
    "UNION ALL SELECT 'open', sum(total) FROM orders WHERE status = 'open'"
)
WITH_TRAYS = "FROM orders o JOIN trays t USING (order_id)"


@pytest.mark.parametrize(
    ("sql", "why"),
    [
        ("DROP TABLE orders", "not one SELECT"),
        ("SELECT total FROM orders; SELECT 1", "not one SELECT"),
        ("SELECT 1 + 1", "none of the store's"),
        ("WITH orders AS (SELECT 5 AS total) SELECT total FROM orders", "none of the store's"),
        ("WITH unused AS (SELECT * FROM orders) SELECT 5", "none of the store's"),
        ("SELECT 42 FROM orders", "Column 1"),
        ("SELECT 42 FROM orders WHERE total > 5 ORDER BY total", "Column 1"),
        ("SELECT max(5) FROM orders", "Column 1"),
        ("SELECT max(5) OVER () FROM orders", "Column 1"),
        ("SELECT sum(total), TRUE FROM orders", "Column 2"),
        ("SELECT (SELECT 42 FROM orders LIMIT 1)", "Column 1"),
        ("WITH c AS (SELECT 42 AS n, total FROM orders) SELECT max(n) FROM c WHERE total > 1", "Column 1"),
        ("WITH c(n) AS (SELECT 42) SELECT n FROM orders, c", "Column 1"),
        ("SELECT * FROM (SELECT count(*), 42 FROM orders)", "Column 2"),
        ("SELECT (SELECT count(*) FROM (VALUES (1), (2))) FROM orders", "Column 1"),
        ("SELECT 42 UNION ALL SELECT total FROM orders WHERE FALSE", "Column 1"),
        (f"SELECT k FROM ({SIDES}) LIMIT 1", "Column 1"),
        ("SELECT name FROM growers ORDER BY random() LIMIT 1", "not repeatable"),
        ("SELECT count(*) FROM orders WHERE placed < now()", "not repeatable"),
        ("SELECT current_date - max(placed) FROM orders", "not repeatable"),
        ("SELECT avg(total) FROM orders USING SAMPLE 3", "not repeatable"),
    ],
)
def test_a_query_that_proves_nothing_is_refused(sql, why):
    assert why in refusal(sql, TABLES)


@pytest.mark.parametrize(
    "sql",
    [
        "FROM orders;",
        "SELECT count(*), count(), sum(1), count(1) > 2 FROM Orders",
        f"SELECT k FROM ({SIDES}) ORDER BY v DESC LIMIT 1",
        f"{SIDES} ORDER BY 2 DESC LIMIT 1",
        f"{SIDES} ORDER BY v DESC",
        f"WITH s AS ({SIDES}) SELECT * FROM s QUALIFY rank() OVER (ORDER BY v DESC) = 1",
        f"WITH s AS ({SIDES}) SELECT * FROM s ORDER BY 2 DESC LIMIT 1",
        f"WITH s AS ({SIDES}) SELECT arg_max(k, v) FROM s",
        f"WITH s AS ({SIDES}) SELECT min(k) FROM s WHERE v > 300",
        f"WITH s AS ({SIDES}), r AS (SELECT *, rank() OVER (ORDER BY v) n FROM s) SELECT k FROM r WHERE n=1",
        "SELECT CASE WHEN sum(total) > sum(stars) THEN 'x' ELSE 'y' END FROM orders",
        "SELECT NOT EXISTS (SELECT 1 FROM orders WHERE total > 900)",
        "SELECT coalesce((SELECT TRUE FROM orders WHERE total > 900), FALSE)",
        "SELECT 'Fern' IN (SELECT plant FROM trays)",
        "SELECT k FROM (VALUES ('a', (SELECT max(total) FROM orders)), ('b', 2)) v(k, n) ORDER BY n LIMIT 1",
        "SELECT k FROM orders, LATERAL (VALUES ('a', total), ('b', stars)) v(k, n) ORDER BY n LIMIT 1",
        "SELECT k FROM orders UNPIVOT (v FOR k IN (total, stars)) ORDER BY v LIMIT 1",
        "WITH u AS (UNPIVOT orders ON total, stars INTO NAME k VALUE v) SELECT k, max(v) FROM u GROUP BY k",
        "SELECT k FROM (SELECT unnest(['a', 'b']) k, unnest([total, stars]) v FROM orders) ORDER BY v",
        "SELECT n FROM generate_series(1, 5) s(n) WHERE n NOT IN (SELECT stars FROM orders WHERE stars > 0)",
        "SELECT n FROM generate_series(1, 5) s(n) EXCEPT SELECT stars FROM orders",
        "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 5) "
        "SELECT n FROM s ANTI JOIN orders ON stars = n",
        "WITH c AS (SELECT 0 AS total) SELECT sum(o.total) AS total FROM orders o, c",
        "SELECT sum(total) AS s, s > 100 FROM orders",
    ],
)
def test_a_query_that_the_data_decides_is_not(sql, nursery):
    nursery.rows(sql)
    assert refusal(sql, TABLES) == ""


@pytest.mark.parametrize(
    ("sql", "answer", "holds"),
    [
        ("SELECT max(total) FROM orders WHERE total <= 412.750", "412.75", True),
        ("SELECT max(total) FROM orders WHERE total <= '412.75'", "412.75", True),
        ("SELECT min(total) - 37 FROM orders", "-37", True),
        ("SELECT count(*) FROM (SELECT * FROM orders LIMIT 25)", "25", False),
        ("SELECT round(100 * avg(stars) / 5, 2) FROM orders", "100", False),
        ("SELECT count(*) FROM orders WHERE stars = 5", "5", False),
        ("SELECT quantile_cont(spoilage, 0.25) FROM orders", "0.25", False),
        ("SELECT coalesce(sum(total), 0) FROM orders", "0", False),
        ("SELECT sum(CASE WHEN stars > 4 THEN 1 END) FROM orders", "1", False),
        ("SELECT max(stars) * 0 + 5 FROM orders", "5", True),
        ("WITH c AS (SELECT stars - stars AS z FROM orders) SELECT sum(z) + 5 FROM c", "5", True),
        ("SELECT CASE WHEN count(*) > 0 THEN 5 END FROM orders", "5", True),
    ],
)
def test_a_number_in_the_query(sql, answer, holds):
    assert holds_answer(sql, [Decimal(answer)], []) is holds


@pytest.mark.parametrize(
    ("sql", "holds"),
    [
        ("SELECT county FROM growers WHERE county = 'Kent'", True),
        ("SELECT max(g.county) FROM growers g WHERE lower(county) IN ('kent') AND grower_id > 0", True),
        ("WITH c AS (SELECT * FROM growers WHERE county LIKE '%Kent%') SELECT county FROM c", True),
        ("SELECT c FROM (SELECT county AS c FROM growers) WHERE 'Kent' = c", True),
        ("SELECT county FROM growers WHERE county IN ('Kent', 'Fife') ORDER BY grower_id LIMIT 1", False),
        ("SELECT county FROM growers WHERE county = 'Kent' OR county = 'Fife'", False),
        ("SELECT county FROM growers WHERE county NOT LIKE 'Kent'", False),
        ("SELECT name FROM growers WHERE county = 'Kent'", False),
        ("WITH c AS (FROM growers) SELECT b.county FROM c a, c b WHERE a.county = 'Kent'", False),
        (
            "SELECT county FROM growers WHERE name > (SELECT min(name) FROM growers WHERE county = 'Kent')",
            False,
        ),
        ("SELECT CASE WHEN count(*) > 2 THEN 'Kent' ELSE 'Fife' END FROM growers", False),
    ],
)
def test_a_text_in_the_query(sql, holds):
    assert holds_answer(sql, [], ["Kent"]) is holds


@pytest.mark.parametrize(
    ("sql", "repeats"),
    [
        (f"SELECT sum(total) {WITH_TRAYS}", [3]),
        (f"SELECT count(o.order_id) {WITH_TRAYS}", [3]),
        (f"SELECT plant AS p, avg(total) {WITH_TRAYS} GROUP BY p ORDER BY 2 LIMIT 1", [2]),
        (f"SELECT plant, sum(total) {WITH_TRAYS} WHERE order_id > 1 GROUP BY ALL", [1]),
        (f"SELECT plant, sum(sum(total)) OVER () {WITH_TRAYS} GROUP BY 1", [2]),
        (f"SELECT sum(total) FILTER (status = 'open') {WITH_TRAYS}", [1]),
        (f"SELECT sum(CASE WHEN status = 'open' THEN total ELSE 0 END) {WITH_TRAYS}", [1]),
        (
            "WITH f AS (FROM trays WHERE plant = 'Fern'), "
            "s AS (SELECT sum(total) AS n FROM orders JOIN f USING (order_id)) SELECT n FROM s",
            [2],
        ),
        ("SELECT sum(total) FROM growers g LEFT JOIN orders o ON o.grower_id = g.grower_id + 0", [1]),
        (f"SELECT sum(price) {WITH_TRAYS} JOIN growers g ON g.grower_id = o.grower_id", []),
        (
            f"SELECT sum(total * price), sum(DISTINCT total), max(total), count(stars) {WITH_TRAYS}",
            [],
        ),
        (f"SELECT sum(total) FILTER (plant = 'Sage') {WITH_TRAYS}", []),
        ("SELECT sum(total) FROM orders SEMI JOIN trays USING (order_id)", []),
        (f"SELECT (SELECT sum(total) {WITH_TRAYS} WHERE o.grower_id = g.grower_id) FROM growers g", []),
    ],
)
def test_a_probe_counts_the_repeats(sql, repeats, nursery):
    probes = fan_out_probes(sql, nursery.schema)
    assert [nursery.rows(probe)[0][0] for probe, _ in probes] == repeats


def test_a_probe_names_the_table_and_the_join(nursery):
    [(probe, sentence)] = fan_out_probes(f"SELECT sum(total) {WITH_TRAYS}", nursery.schema)
    assert run_untrusted(nursery, probe) == [(3,)]
    assert sentence.startswith("The join to trays repeats rows of orders")


@pytest.fixture(scope="module")
def doubtful():
    tables = [
        {"name": "stale", "csv": "shop,fee,staff\nQuay,10,2\nMill,30,3\nDock,5,4\nTotal,100,n/a\n"},
        {"name": "broken", "csv": "shop,fee,staff\nQuay,#REF!,2\nMill,30,3\n"},
    ]
    with closing(open_store(tables, TableSettings())) as store:
        yield store.schema


@pytest.mark.parametrize(
    ("sql", "table"),
    [
        ("SELECT sum(fee) FROM stale", "stale"),
        ("SELECT count(*) FROM stale", "stale"),
        ("SELECT shop FROM stale ORDER BY fee DESC LIMIT 1", "stale"),
        ("WITH c AS (SELECT fee AS f FROM stale) SELECT max(f) FROM c", "stale"),
        ("SELECT shop FROM stale QUALIFY rank() OVER (ORDER BY fee) = 1", "stale"),
        ("SELECT sum(v) FROM stale UNPIVOT (v FOR k IN (fee, staff))", "stale"),
        ("SELECT fee FROM stale WHERE shop = 'Mill'", None),
        ("SELECT sum(staff) FROM stale", None),
        ("SELECT count(*) FROM broken WHERE fee > 5", "broken"),
        ("SELECT * FROM broken WHERE shop = 'Mill'", "broken"),
        ("WITH c AS (SELECT * FROM broken) SELECT sum(staff) FROM c", None),
        ("SELECT s.fee FROM stale s JOIN broken b USING (shop) WHERE b.staff = 3", None),
    ],
)
def test_a_doubt_counts_where_it_could_change_the_result(sql, table, doubtful):
    found = doubt(sql, doubtful)
    assert (found and found[0].split(",")[0]) == (table and f"In {table}")


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "SELECT",
        "SELECT 'unclosed",
        "SELECT sum() FROM orders JOIN trays",
        "SELECT a AS b, b AS a FROM (SELECT total FROM orders) GROUP BY 9 ORDER BY 0 LIMIT 1",
        "SELECT 1e999999999 * 1e999999999 FROM orders",
        "WITH RECURSIVE c AS (SELECT * FROM c) SELECT x FROM c, orders",
        "SELECT sum(total) FROM (orders JOIN trays USING (order_id)) JOIN growers USING (nothing)",
        f"SELECT {'(' * 500}total{')' * 500} FROM orders",
        f"SELECT {' + '.join(['total'] * 600)} FROM orders",
    ],
    ids=lambda sql: sql[:30],
)
def test_odd_sql_raises_nothing(sql, nursery, doubtful):
    refusal(sql, TABLES)
    holds_answer(sql, [Decimal(5)], ["Kent"])
    fan_out_probes(sql, nursery.schema)
    lifted(sql, 0, nursery.schema)
    doubt(sql.replace("orders", "stale"), doubtful)
