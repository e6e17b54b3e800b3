"""A doubt about a table withholds the figures that it could change, and no others."""

from contextlib import closing
from datetime import date

import pytest

from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import Level

TABLES = {
    "stale": "shop,fee,staff\nQuay,10,2\nMill,30,3\nDock,5,4\nTotal,100,n/a\n",
    "broken": "shop,fee_cents,staff\nQuay,#REF!,2\nMill,30,3\n",
    "small": "shop,fee_cents\nQuay,250\nMill,1025\n",
}


@pytest.fixture(scope="module")
def doubting():
    with closing(
        open_store([{"name": n, "csv": csv} for n, csv in TABLES.items()], TableSettings())
    ) as store:
        yield TableDeriver(store, date(2026, 2, 1))


@pytest.mark.parametrize(
    ("asked", "answer", "level"),
    [
        ("sum stale fee", "145", Level.UNVERIFIED),
        ("count stale", "4", Level.UNVERIFIED),
        ("value stale fee | shop is Mill", "30", Level.VERIFIED),
        ("sum stale staff", "9", Level.VERIFIED),
        ("sum broken fee_cents", "30", Level.UNVERIFIED),
        ("sum broken fee", "0.30", Level.UNVERIFIED),
        ("count broken | fee_cents over 5", "1", Level.UNVERIFIED),
        ("sum broken staff", "5", Level.VERIFIED),
        ("sum small fee", "$12.75", Level.VERIFIED),
        ("sum small fee_cents", "$12.75", Level.VERIFIED),
        ("sum small fee_cents", "$1,275", Level.FALSE),
    ],
)
def test_figures(doubting, asking, asked, answer, level):
    assert doubting.derive(asking(f"value: {asked}", answer)).level is level


def test_written_queries(doubting):
    queries = ("SELECT sum(fee) FROM stale", "SELECT avg(fee) * count(fee) FROM stale")
    verdict = doubting.derive(TableAssertion(ask="value", answer="145", queries=queries))
    assert verdict.level is Level.UNVERIFIED
    assert "row 5" in verdict.notes[0]
