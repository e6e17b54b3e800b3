"""The rows behind a figure, from real stores."""

import csv
import io
import re
from contextlib import closing, contextmanager
from datetime import date

import duckdb
import httpx
import psycopg
import pytest
from browsing import served
from lxml import html

from secondsource import Checker, FactCheckTool, InputError, Settings
from secondsource.cli.options import EvidenceOptions
from secondsource.cli.rechecking import Rechecker
from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.tables.opening import open_store
from secondsource.review.page import render_html
from secondsource.review.reviewer import Reviewer
from secondsource.review.rows import row_samples, rows_as_csv
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import CheckedClaim, Receipt

pytestmark = pytest.mark.slow

TABLES = """
CREATE TABLE makers (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
INSERT INTO makers VALUES (1, 'Aldo', 'Tarn'), (2, 'Brit', 'Fenn');
CREATE TABLE kites (id INT PRIMARY KEY, maker_id INT REFERENCES makers (id), colour TEXT, price INT);
INSERT INTO kites VALUES (1, 1, 'red', 10), (2, 1, 'blue', 30), (3, 2, 'red', -5), (4, 2, 'red', NULL);
"""
RED = {"of": "kites.colour", "values": ["red"]}
COUNT = {"function": "count", "table": "kites"}


@pytest.fixture
def database(tmp_path):
    with duckdb.connect(tmp_path / "kites.duckdb") as connection:
        connection.execute(TABLES)
    return tmp_path / "kites.duckdb"


@pytest.fixture
def store(database):
    with closing(open_store(database, TableSettings())) as store:
        yield store


def typed(store, ask="value", answer="1", **figures):
    verdict = TableDeriver(store, date(2026, 6, 1)).derive(TableAssertion(ask=ask, answer=answer, **figures))
    return CheckedClaim(start=0, end=1, text="x", **dict(verdict))


def written(sql, source):
    receipt = Receipt(path="sql", stance="confirms", source=source, query=sql)
    assertion = TableAssertion(ask="value", queries=[sql])
    return CheckedClaim(start=0, end=1, text="x", receipts=[receipt], assertions=[assertion])


def ids(claim, store):
    samples = row_samples(claim, [store])
    assert [(each.problem, each.count) for each in samples] == [("", len(each.first)) for each in samples]
    return [[row[0] for row in each.first] for each in samples]


@pytest.mark.parametrize(
    ("assertion", "wanted"),
    [
        ({"figure": COUNT | {"where": [RED]}}, [[1, 3, 4]]),
        ({"figure": COUNT | {"function": "average", "of": "kites.price", "where": [RED]}}, [[1, 3]]),
        ({"figure": COUNT | {"where": [{"of": "makers.town", "values": ["Tarn"]}]}}, [[1, 2]]),
        ({"figure": COUNT | {"table": "makers", "where": [RED]}}, [[1, 2]]),
        ({"ask": "rank", "answer": "Aldo", "figure": COUNT | {"per": "makers.id"}}, [[1, 2, 3, 4]]),
        (
            {"ask": "rank", "answer": "red", "figure": COUNT | {"table": "makers", "per": "kites.colour"}},
            [[1, 1, 2]],
        ),
        (
            {"ask": "share", "answer": "75%", "figure": COUNT | {"where": [RED]}, "baseline": COUNT},
            [[1, 3, 4], [1, 2, 3, 4]],
        ),
    ],
)
def test_a_typed_assertion_gives_the_rows_that_count(store, assertion, wanted):
    assert ids(typed(store, **assertion), store) == wanted


WRITTEN = [
    ("SELECT sum(price) FROM kites WHERE colour = 'blue'", [[2]], False),
    ("SELECT count(*) FROM kites k JOIN makers m ON m.id = k.maker_id WHERE town = 'Fenn'", [[3, 4]], False),
    ("WITH red AS (SELECT * FROM kites WHERE colour = 'red') SELECT count(*) FROM red", [[1, 3, 4]], False),
    (
        "SELECT (SELECT max(price) FROM kites WHERE id < 3) / (SELECT count(*) FROM makers)",
        [[1, 2], [1, 2]],
        False,
    ),
    (
        "WITH m AS (SELECT avg(price) a FROM kites) SELECT id FROM kites WHERE price > (SELECT a FROM m)",
        [[2]],
        False,
    ),
    ("SELECT count(*) FILTER (WHERE colour = 'red') FROM kites", [[1, 2, 3, 4]], True),
    ("SELECT count(*) FROM (SELECT * FROM kites) k WHERE price > 20", [[1, 2, 3, 4]], True),
]


@pytest.mark.parametrize(("sql", "wanted", "is_narrowed"), WRITTEN)
def test_a_written_query_gives_the_rows_that_it_starts_from(store, sql, wanted, is_narrowed):
    claim = written(sql, store.name)
    assert ids(claim, store) == wanted
    assert row_samples(claim, [store])[0].query.is_narrowed == is_narrowed


def test_a_server_gives_the_same_rows(postgres_url):
    with psycopg.connect(postgres_url) as connection:
        connection.execute(TABLES)
    with closing(open_store(postgres_url, TableSettings())) as store:
        assert ids(typed(store, figure=COUNT | {"where": [RED]}), store) == [[1, 3, 4]]
        assert [ids(written(sql, store.name), store) for sql, _, _ in WRITTEN] == [
            each[1] for each in WRITTEN
        ]


@pytest.mark.parametrize(
    "sql", ["DELETE FROM kites", "SELECT 4", "WITH RECURSIVE r AS (SELECT id FROM kites) SELECT * FROM r"]
)
def test_rows_that_cannot_be_told_are_not_guessed(store, sql):
    with pytest.raises(Unanswerable, match="cannot be told"):
        row_samples(written(sql, store.name), [store])


def test_a_receipt_reaches_no_file_by_its_query_or_its_name(store, tmp_path):
    (other := tmp_path / "other.csv").write_text("id\n1\n")
    sql = f"SELECT count(*) FROM kites WHERE id IN (SELECT id FROM read_csv('{other}'))"
    assert "refused" in row_samples(written(sql, store.name), [store])[0].problem
    with pytest.raises(InputError, match="not among the tables"):
        row_samples(written("SELECT count(*) FROM other", str(other)), [store])


def test_the_csv_has_every_row_and_no_formula():
    notes = ["=1+1", "+A1", "-A1", "@A1", "a;=1+1", "a\n=1+1", "well-made café"]
    given = io.StringIO()
    csv.writer(given).writerows([["id", "=note", "gain"], *([n, notes[n % 7], -n] for n in range(10_500))])
    with closing(open_store([{"name": "log", "csv": given.getvalue()}], TableSettings())) as store:
        data = rows_as_csv(written("SELECT sum(gain) FROM log", "log"), [store], 1)
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")), quoting=csv.QUOTE_NONNUMERIC)
    assert [(row[0], row[2]) for row in rows] == [(n, -n) for n in range(10_500)]
    texts = {header[1], *(row[1] for row in rows)}
    assert {"'=note", "'=1+1", "well-made café"} <= texts
    assert not [each for each in texts if re.search(r"(^|[;\n])\s*[=+@-]", each)]


@contextmanager
def reviewed(run, state):
    with (
        closing(Rechecker(run, EvidenceOptions(state=state), None, None)) as subject,
        served(Reviewer(subject, state, "Ada")) as server,
        httpx.Client(follow_redirects=True, trust_env=False, timeout=120) as client,
    ):
        yield client, client.get(server.address)


def test_the_live_page_has_rows_before_and_after_a_check_and_the_file_has_none(
    database, tmp_path, monkeypatch
):
    text, state = "There are 5 red kites.", tmp_path / "state"
    monkeypatch.chdir(tmp_path)
    with Checker(db=database.name, engine="local", state=state, settings=Settings()) as checker:
        run = FactCheckTool(checker, reader=False).call("fact_check", {"text": text})["run"]
        shared = render_html(checker.check(text), text, "Kites")
    assert "left out of this file" in shared and "<table" not in shared
    assert "SELECT\n  COUNT(*)\nFROM" in shared and "computed twice" in shared

    monkeypatch.chdir(state)
    with reviewed(run, state) as (client, page):

        def rows_address(page):
            return page.url.join(html.fromstring(page.text).xpath('//*[@class="rows"]/a/@href')[0])

        def post(**form):
            seen = html.fromstring(page.text).xpath('//*[@name="seen"]/@value')[0]
            origin = {"Origin": f"http://{page.url.netloc.decode()}"}
            return client.post(page.url, data={"seen": seen, **form}, headers=origin)

        assert "3 rows" in client.get(rows_address(page)).text
        edited = post(action="edit", question="1", wording="There are 4 kites.")
        assert client.get(rows_address(page)).status_code == 409
        [link] = html.fromstring(client.get(rows_address(edited)).text).xpath('//a[@class="button"]/@href')
        assert len(client.get(page.url.join(link)).text.splitlines()) == 5
        client.cookies.clear()
        assert client.get(page.url.join(link)).status_code == 403
