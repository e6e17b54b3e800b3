"""Law 3: the producer's own query does not count."""

from datetime import date

import pytest

from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.query.equivalence import normalised

KENT = "value: sum orders total | placed is 2024 | growers.county is Kent"
JOINED = "FROM orders JOIN growers USING (grower_id) WHERE county = 'Kent'"


@pytest.mark.parametrize(
    "sql",
    [
        f"select sum(total) {JOINED} and year(placed) = 2024",
        f"SELECT ROUND(SUM(total), 2) AS x {JOINED} AND placed BETWEEN '2024-01-01' AND '2024-12-31';",
        f"WITH k AS (SELECT total AS t, placed {JOINED}) SELECT sum(t) FROM k WHERE year(placed) IN (2024)",
        f"SELECT s FROM (SELECT count(*) n, sum(total) s {JOINED} AND extract(year FROM placed) = 2024) q",
        f"SELECT sum(total) FILTER (WHERE strftime(placed, '%Y') = '2024') {JOINED}",
        """SELECT SUM(O."Total") FROM Growers G, Orders O
        WHERE '2025-01-01' > O.Placed AND 'Kent' = G.County AND G.grower_id = O.grower_id
        AND O.Placed >= DATE '2024-01-01'""",
        None,
        "SELEC sum(",
    ],
)
def test_the_same_query_leaves_one_path(deriver, asking, sql):
    right, wrong = (deriver.derive(asking(KENT, answer), [sql]) for answer in ("$505.75", "$9"))
    assert (right.level, wrong.level) == (2, 5)
    assert [(receipt.path, receipt.stance) for receipt in right.receipts] == [
        ("sql", "context"),
        ("fold", "confirms"),
    ]


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT sum(total) {JOINED}",
        f"SELECT avg(total) {JOINED} AND year(placed) = 2024",
        f"SELECT sum(total) {JOINED} AND year(placed) = 2025",
        "SELECT sum(total) FROM orders JOIN trays USING (order_id) JOIN growers USING (grower_id)"
        " WHERE county = 'Kent' AND year(placed) = 2024",
    ],
)
def test_another_query_excludes_nothing(deriver, asking, sql):
    assert deriver.derive(asking(KENT, "$505.75"), [sql]).level == 1


@pytest.mark.parametrize(
    ("question", "answer", "sql"),
    [
        (
            "rank: count orders | per status",
            "paid",
            "SELECT status FROM orders GROUP BY 1 ORDER BY count(1) DESC LIMIT 1",
        ),
        (
            "value: value growers county | grower_id is 5",
            "Fife",
            "SELECT county FROM growers WHERE grower_id = 5",
        ),
        ("value: sum orders total * stars", "$3,678.70", "SELECT sum(stars * total) FROM orders"),
        ("value: median orders total", "$120.50", "SELECT median(total) FROM orders"),
        ("value: distinct orders status", "3", "SELECT count(DISTINCT status) FROM orders"),
        (
            "share: count orders | status is paid vs count orders",
            "71%",
            "SELECT 100.0 * sum(CASE WHEN status = 'paid' THEN 1 ELSE 0 END) / count(*) FROM orders",
        ),
    ],
)
def test_each_kind_of_question_knows_its_own_query(deriver, asking, question, answer, sql):
    assert deriver.derive(asking(question, answer), [sql]).level == 2


@pytest.mark.parametrize("small_table", [0, 1000])
@pytest.mark.parametrize(
    ("question", "answer", "sql"),
    [
        ("rank: count orders | per status", "paid", "SELECT status, count(order_id) FROM orders GROUP BY 1"),
        ("value: sum orders total", "$1,337", "SELECT sum(total) FROM orders"),
        ("rank: max orders total | per order_id", "4", "SELECT order_id FROM orders ORDER BY total DESC"),
        (
            "rank: sum orders total | per growers.grower_id",
            "Otto",
            "SELECT grower_id FROM orders GROUP BY ALL ORDER BY sum(total) DESC LIMIT 1",
        ),
    ],
)
def test_partial_aggregates_are_never_the_plain_query(nursery, asking, question, answer, sql, small_table):
    deriver = TableDeriver(nursery, date(2026, 2, 1), small_table)
    assert deriver.derive(asking(question, answer), [sql]).level == 2


@pytest.mark.parametrize(
    "step",
    [
        "SELECT a.n + a.n AS n FROM {0} AS a",
        "SELECT a.n FROM {0} AS a JOIN {0} AS b USING (n)",
        "SELECT sum(a.n) AS n FROM {0} AS a, {0} AS b WHERE a.n > (SELECT min(n) FROM {0}) GROUP BY b.n",
    ],
)
def test_a_query_of_many_steps_that_each_use_the_last_twice_stays_small(nursery, step):
    steps = [f"s{at} AS ({step.format(f's{at - 1}')})" for at in range(1, 40)]
    sql = f"WITH s0 AS (SELECT total AS n FROM orders), {', '.join(steps)} SELECT max(n) FROM s39"
    shape = normalised(sql, nursery.schema)
    assert len(repr(shape)) < 1_000_000
    assert shape.repeats(normalised(sql.replace(" a", " z").replace("(a.", "(z."), nursery.schema))
