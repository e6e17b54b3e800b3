from contextlib import closing
from dataclasses import replace
from datetime import date

import duckdb
import psycopg
import pytest

from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.query.expressions import route
from secondsource.graphstore.tables.opening import open_store
from secondsource.graphstore.tables.schema import Join, Schema, Table
from secondsource.graphstore.tables.store import run_untrusted
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import TableAssertion

TOTAL = "value: sum orders total"
YEARS = "change: sum orders total | placed is 2025 vs sum orders total | placed is 2024"
COUNTS = "change: count orders | status is void vs count orders | status is paid"
RATES = "change: value orders spoilage | order_id is 3 vs value orders spoilage | order_id is 2"
PAID = "share: count orders | status is paid vs count orders"
BEST = "rank: sum orders total | per growers.grower_id"
BUSIEST = "rank: count orders | per growers.grower_id"
PLANTS = "value: value trays plant | order_id is 4"
PACKING = "value: average orders packing_minutes"


@pytest.mark.parametrize(
    ("question", "answer", "outcome"),
    [
        (TOTAL, "$1,337", 1),
        (TOTAL, "about $1.3K", 1),
        (TOTAL, "$1,338", 6),
        (TOTAL, "about $1,350", 1),
        (TOTAL, "about $1,392", "ambiguous"),
        ("value: count orders | status is Vo-id", "none", "cannot_plan"),
        (TOTAL, "€1,337", 6),
        (TOTAL, "1,337%", "cannot_plan"),
        (TOTAL, "not $1,337", "cannot_plan"),
        (f"{TOTAL} | trays.plant is fern", "$630.25", 1),
        (f"{TOTAL} | placed is 2019", "$0", "not_covered"),
        ("value: count orders | placed is 2019", "none", 1),
        ("value: count orders", "seven", 1),
        ("value: count orders", "$7", "cannot_plan"),
        ("value: count growers | !orders.order_id not_empty", "one", 1),
        ("value: count orders | packing_minutes over 1 hour", "two", 1),
        ("value: average orders stars", "4", 1),
        ("value: average orders stars", "9 kg", "ambiguous"),
        ("value: sum orders total | per growers.grower_id | then average", "$267.40", 1),
        ("value: sum orders total | per grower_id | then average", "$334.25", 1),
        (PACKING, "about an hour", 1),
        (PACKING, "60 hours", 6),
        (PACKING, "60 kg", "cannot_plan"),
        ("value: average orders spoilage", "25%", 1),
        ("value: average orders spoilage", "a quarter", 1),
        ("value: average orders spoilage", "0.25%", "ambiguous"),
        ("value: average orders spoilage", "40%", 6),
        ("value: max orders placed", "November 2025", 1),
        ("value: max orders placed", "14 November 2025", 6),
        ("value: max orders placed", "before November 2025", "cannot_plan"),
        ("value: value orders placed | order_id is 1", "March 4, 2024", 1),
        ("value: value orders total | grower_id is 1", "$120.50", "ambiguous"),
        ("value: value orders total | grower_id is 1", "$99", 6),
        ("value: value orders grower_id | order_id is 5", "Petra Quill", 1),
        ("value: value growers county | grower_id is 4", "Devon", 6),
        ("value: value growers county | grower_id is 3", "North Devon", "ambiguous"),
        (PLANTS, "ferns, Sage and Onion and sage", 1),
        (PLANTS, "Fern; Sage", 6),
        (PLANTS, "Fern", "ambiguous"),
        (
            "value: sum orders total | per growers.grower_id | figure over 400",
            "Otto Brandvold and Ines Marlowe",
            1,
        ),
        ("value: sum orders trays.price", "$1", "cannot_plan"),
        ("value: sum orders weight", "$1", "cannot_plan"),
        ("value: sum orders __import__('os')", "$1", "cannot_plan"),
        ("value: count orders | status is x' OR '1'='1", "none", 1),
        ("exists: count orders | status is void", "", 1),
        ("exists: count orders | status is void | placed is 2025", "", 6),
        (PAID, "71%", 1),
        (PAID, "most", 1),
        (PAID, "five out of seven", 1),
        (PAID, "all", 6),
        (PAID, "two-thirds", 6),
        (f"{PAID} | placed is 2019", "half", "not_covered"),
        (YEARS, "up 64.4%", 1),
        (YEARS, "rose by about two-thirds", 1),
        (YEARS, "$325.50 more", 1),
        (YEARS, "higher", 1),
        (YEARS, "down 64.4%", 6),
        (YEARS, "-64.4%", 6),
        (YEARS, "the same", 6),
        (YEARS, "more than twice", 6),
        (YEARS, "rose to $831.25", "cannot_plan"),
        (YEARS, "no higher", "cannot_plan"),
        (YEARS, "up 64 percentage points", "cannot_plan"),
        (COUNTS, "four fewer", 1),
        (COUNTS, "less than half", 1),
        (COUNTS, "fell by a fifth", 6),
        (RATES, "up 10 points", 1),
        (RATES, "up 50%", 1),
        (RATES, "up 10%", "ambiguous"),
        (BEST, "Otto", 1),
        (BEST, "grower 2", 1),
        (BEST, "Ines Marlowe and Otto Brandvold", 1),
        (BEST, "Ines", "ambiguous"),
        (BEST, "Petra Quill", 6),
        (BEST, "Hugo Lindqvist", 6),
        (BUSIEST, "Petra Quill", "ambiguous"),
        ("rank: max orders total | per order_id", "order 4", 1),
        ("rank: sum orders total | per month(placed)", "March 2025", 1),
        ("rank: sum orders total | per month(placed)", "November", 1),
        ("rank: sum orders total | placed is 2025 | per quarter(placed)", "the first quarter", 1),
        ("rank: count orders | per weekday(placed)", "Mondays", 1),
    ],
)
def test_an_answer_gets_its_level(deriver, asking, question, answer, outcome):
    verdict = deriver.derive(asking(question, answer))
    assert (verdict.reason or verdict.level) == outcome, verdict.notes


@pytest.mark.parametrize(
    ("question", "answer", "fields", "level"),
    [
        (BUSIEST, "Petra Quill", {"allows_ties": True}, 1),
        (BUSIEST, "Ines Tarrow", {"position": 4}, 1),
        (BUSIEST, "Ines Tarrow", {"position": 2}, 6),
        (BUSIEST, "Wim", {"order": "lowest"}, 1),
        (BEST, "Petra", {"negated": True}, 1),
        (BEST, "Hugo", {"negated": True}, 3),
    ],
)
def test_ranks(deriver, asking, question, answer, fields, level):
    assert deriver.derive(asking(question, answer, **fields)).level == level


def test_a_verdict_explains_itself_and_can_be_replayed(deriver, asking, nursery):
    verdict = deriver.derive(asking(f"{TOTAL} | placed is 2024 | growers.county is Kent", "$1"))
    assert verdict.notes == ("The tables give $505.75.",)
    assert "Total" in verdict.question and "Placed is in 2024" in verdict.question
    sql, fold = verdict.receipts
    assert (sql.path, fold.path, sql.stance, fold.result) == ("sql", "fold", "contradicts", "$505.75")
    assert run_untrusted(nursery, sql.query) == [(505.75,)]


def test_a_join_that_breaks_its_promise_is_disputed(nursery, asking):
    class Misdeclared:
        name, rows = nursery.name, nursery.rows
        schema = replace(nursery.schema, joins=(Join("orders", "order_id", "trays", "order_id"),))

    verdict = TableDeriver(Misdeclared(), date(2026, 2, 1)).derive(
        asking(f"{TOTAL} | trays.plant is Fern", "$750.75")
    )
    assert verdict.level == 4


def test_a_server_does_the_work(postgres_url, asking):
    with psycopg.connect(postgres_url) as connection:
        connection.execute(
            'CREATE TABLE "Kilns" (id int PRIMARY KEY, "Glaze" text, fired timestamp, cost numeric)'
        )
        connection.execute(
            """INSERT INTO "Kilns" VALUES
            (1, '5% ash', '2025-03-31 23:00', 2.5), (2, 'Salt', '2025-04-01', 4)"""
        )
    store = open_store(postgres_url, TableSettings())
    deriver = TableDeriver(store, date(2026, 2, 1))
    asked = [
        ("value: median kilns cost", "3.25"),
        ("value: sum kilns cost | fired is 2025-Q1 | glaze contains %", "2.5"),
        ("value: distinct kilns glaze", "two"),
        ("rank: sum kilns cost | per quarter(fired)", "Q2"),
    ]
    verdicts = [deriver.derive(asking(*each)) for each in asked]
    store.close()
    assert [verdict.level for verdict in verdicts] == [1, 1, 1, 1]
    assert all("GROUP BY" in verdict.receipts[1].query for verdict in verdicts)


@pytest.mark.parametrize(
    ("second", "level"),
    [
        ("SELECT sum(price) FROM trays", 1),
        ("SELECT max(price) FROM trays", 4),
        ("WITH t AS (SELECT SUM(o.total) AS s FROM orders o) SELECT round(s, 2) FROM t", 3),
        ("SELECT 1337", 3),
        ("SELECT max(1337) FROM orders", 3),
        ("SELECT x FROM (SELECT 1337 AS x FROM orders)", 3),
        ("SELECT sum(price), 1 FROM trays", 3),
    ],
)
def test_written_queries(deriver, second, level):
    queries = ("SELECT sum(total) FROM orders", second)
    assert deriver.derive(TableAssertion(ask="value", queries=queries, answer="$1,337")).level == level


def schema_of(*joins):
    links = [Join(*join.split(), "id") for join in joins]
    names = {name for link in links for name in (link.table, link.target)}
    return Schema(tuple(Table(name, name, 0, (), ("id",)) for name in names), tuple(links))


def test_a_route_that_cannot_fan_out_beats_a_shorter_one():
    schema = schema_of("a b_id b", "b c_id c", "c a_id a")
    assert [(step.target, step.to_many) for step in route(schema, "a", "c")] == [("b", False), ("c", False)]


def test_a_tie_between_routes_names_them():
    with pytest.raises(Unanswerable, match=r"trip\.origin.*trip\.goal"):
        route(schema_of("trip origin port", "trip goal port"), "trip", "port")


@pytest.mark.parametrize("small_table", [0, 5000])
def test_more_groups_than_are_kept(asking, small_table):
    rows = "".join(f"{key},Lot {key},{key % 700}.5,2025-01-{1 + key % 28:02}\n" for key in range(1, 1301))
    store = open_store([{"name": "lots", "csv": f"id,name,mass,sown\n{rows}"}], TableSettings())
    deriver = TableDeriver(store, date(2026, 2, 1), small_table)
    asked = [
        asking("rank: max lots mass | per id", "Lot 699"),
        asking("rank: max lots mass | per id", "Lot 3"),
        asking("rank: sum lots mass | per name", "Lot 700", order="lowest"),
        asking("rank: min lots sown | per id", "Lot 28", order="lowest", allows_ties=True),
        asking("value: value lots mass", "3.5"),
    ]
    assert [deriver.derive(assertion).level for assertion in asked] == [1, 6, 1, 1, 3]
    store.close()


@pytest.mark.parametrize("small_table", [0, 1000])
def test_times_floats_and_sums_across_tables(tmp_path, asking, small_table):
    with duckdb.connect(tmp_path / "ferries.duckdb") as connection:
        connection.execute("""
            CREATE TABLE ports (id INT PRIMARY KEY, name TEXT, founded DATE);
            CREATE TABLE trips (origin_id INT REFERENCES ports, gone TIMESTAMP, back TIMESTAMP, fuel DOUBLE);
            INSERT INTO ports VALUES (1, 'Aby', '2020-01-01'), (2, 'Bex', '2021-01-01');
            INSERT INTO trips VALUES (1, '2024-01-01 10:00', '2024-01-01 15:00', 0.1),
                (1, '2024-02-01 23:30', '2024-02-03 00:30', 0.2), (2, '2024-02-01', NULL, 0.3);
        """)
    store = open_store(tmp_path / "ferries.duckdb", TableSettings())
    deriver = TableDeriver(store, date(2026, 2, 1), small_table)
    asked = [
        ("value: average trips back - gone", "15 hours"),
        ("value: sum trips fuel | per ports.id | figure is 0.3 | then count", "two"),
        ("value: count ports | trips.gone-ports.founded over 1200", "one"),
        ("value: value trips trips.origin_id.name | back empty", "Bex"),
        ("change: value ports founded | id is 1 vs value ports founded | id is 2", "a year earlier"),
    ]
    assert [deriver.derive(asking(*each)).level for each in asked] == [1] * len(asked)
    store.close()


@pytest.mark.parametrize("name", ["O'Dea", "O’Dea"])
def test_a_name_matches_with_either_apostrophe(asking, name):
    tables = [{"name": "t", "csv": "buyer,n\nO'Dea,1\nO’Dea,2\nQuill,3\n"}]
    theirs = "SELECT count(*) FROM t WHERE buyer = 'O’Dea'"
    with closing(open_store(tables, TableSettings())) as store:
        deriver = TableDeriver(store, date(2026, 2, 1))
        assertion = asking(f"value: count t | buyer is {name}", "2")
        assert [deriver.derive(assertion, produced).level for produced in ([], [theirs])] == [1, 2]
        assert run_untrusted(store, theirs) == [(2,)]


def test_claims_about_one_column_share_the_folds_scan(tmp_path, asking):
    rows = "".join(f"{n},{['Oak', 'oak', 'Elm', ''][n % 4]},{n % 7}\n" for n in range(100_004))
    (tmp_path / "logs.csv").write_text(f"id,wood,kilos\n{rows}")
    kilos = [sum(n % 7 for n in range(100_004) if n % 4 in own) for own in ((0, 1), (2,))]
    with closing(open_store(tmp_path, TableSettings())) as store:
        deriver = TableDeriver(store, date(2026, 2, 1))
        verdicts = [
            deriver.derive(asking(question, str(answer)))
            for question, answer in [
                ("value: sum logs kilos | wood is oak", kilos[0]),
                ("value: sum logs kilos | wood is elm", kilos[1]),
                ("value: count logs | wood is oak", 50_002),
                ("rank: count logs | per wood", "Oak"),
            ]
        ]

    assert [verdict.level for verdict in verdicts] == [1] * 4
    assert (
        len({each.query for verdict in verdicts[:3] for each in verdict.receipts if each.path == "fold"}) == 1
    )
