"""Where the table is among titles, notes and totals."""

from datetime import date
from decimal import Decimal

import pytest

HEADER = "Shop,Opened,Takings\n"
BODY = "Café Nord,2024-03-25,10.50\nQuayside,2024-04-01,1200.25\n"
ROWS = [
    ("Café Nord", date(2024, 3, 25), Decimal("10.50")),
    ("Quayside", date(2024, 4, 1), Decimal("1200.25")),
]


@pytest.mark.parametrize(
    ("above", "below", "skipped"),
    [
        ("Spring takings\n", "", "Spring takings"),
        ("Spring takings,,\nExported:,2024-05-01,\n,,\n", "", "Exported"),
        ("", "Total,,1210.75\n", "Total"),
        ("", "Grand total,,1300\nAverage,,605.38\n", "Average"),
        ("", ",,1210.75\n", "1210.75"),
        ("", "Total,,1210.75\n\nSource: the tills\n", "Source"),
        ("", HEADER, "repeat"),
        ("# Tills, all shops, v2, final\n# Spring\n", "", "Tills"),
        ("Account,12345,\nCurrency,EUR,\n", "", "Account"),
        ("", "Average,,605.38\n", "Average"),
        ("", ",Total:,1210.75\n", "Total"),
        ("", "Source: tills, ledger, bank, and post\n", "Source"),
    ],
)
def test_rows_that_are_not_data_are_skipped_aloud(inline, above, below, skipped):
    store = inline(t=above + HEADER + BODY + below)
    assert store.rows("SELECT shop, opened, takings FROM t") == ROWS
    assert skipped in " ".join(store.schema.warnings)


def test_a_row_of_units_joins_the_header(inline):
    store = inline(t="Crop,Yield,Sales,Plots\n,(kg),$000,-\nRye,5,1.5,2\n")
    assert [column.unit for column in store.schema.tables[0].columns] == ["", "kg", "USD", ""]
    assert store.rows("SELECT * FROM t") == [("Rye", 5, 1500, 2)]


def test_subtotals_are_skipped(inline):
    store = inline(t="area,shop,n\nEast,a,1\nEast,b,2\nEast Total,,3\nWest,c,5\nWest Total,,5\nTotal,,8\n")
    assert store.rows("SELECT count(*), sum(n) FROM t") == [(3, 8)]


@pytest.mark.parametrize(
    "csv",
    [
        "firm,wells\nKestrel,40\nOsprey,25\nTotal,31\n",
        "id,gym,members\n1,Lift,40\n2,Pulse,25\n3,Total Fitness,31\n",
        "name,age,town\nAda,31,Leeds\nBo,40,York\nCy Marsh,,\n",
        "name,town,n\nAda,Leeds,1\nBo,York,1\nCy,,2\n",
        "name,kind,town\nReport: one,a,x\nReport: two,b,y\nReport: three,c,z\n",
        "name,score\n\nAda,absent\n\nBo,4\n\nCy,5\n",
        "grade,n\nGood,30\nPoor,10\nAverage,25\n",
        ",x,y\na,1,2\nb,3,4\nc,5,6\n",
        "name,,town\nAda,x,Leeds\nBo,y,York\nCy,z,Hull\n",
    ],
)
def test_rows_that_are_data_are_kept(inline, csv):
    assert inline(t=csv).schema.tables[0].rows == 3


GROUPED = [("East", "a", 10), ("East", "b", 30), ("West", "c", 50), ("West", "d", 5)]


@pytest.mark.parametrize(
    "rows",
    [
        "East,a,10\nEast,b,30\n,,40\nWest,c,50\nWest,d,5\n,,55\n,,95\n",
        "East,a,10\nEast,b,30\nEast,,40\nWest,c,50\nWest,d,5\nWest,,55\nTotal,,95\n",
        "East,Total,40\nEast,a,10\nEast,b,30\nWest,Total,55\nWest,c,50\nWest,d,5\n",
        "East,a,10\n,b,30\nEast Total,,40\nWest,c,50\n,d,5\nWest Total,,55\nGrand Total,,95\n",
        "Total,,95\nEast,a,10\nEast,b,30\nWest,c,50\nWest,d,5\n",
        "East,a,10\nEast,b,30\nPage 1 of 2,,\narea,shop,n\nWest,c,50\nWest,d,5\nPage 2 of 2,,\n",
        "----,----,-\nEast,a,10\nEast,b,30\nWest,c,50\nWest,d,5\n\n(4 rows affected)\n\x1a",
    ],
)
def test_reports_give_their_plain_rows(inline, rows):
    assert inline(t="area,shop,n\n" + rows).rows("SELECT * FROM t") == GROUPED


def test_headings_become_a_column(inline):
    store = inline(t="shop,n\nEast,\na,10\nb,30\nTotal East,40\n,\nWest,\nc,50\nd,5\nTotal West,55\n")
    assert store.rows("SELECT section, shop, n FROM t") == GROUPED


@pytest.mark.parametrize(
    ("csv", "said"),
    [
        ("area,shop,n\nEast,a,10\n,b,30\nWest,c,50\n,d,5\n", "fill them down"),
        ("area,shop,n\nEast,a,10\nb,30\nWest,c,50\n", "row 3 ('b 30') has fewer cells"),
        ("Ada,2024-01-02\nBo,2024-01-03\n", "is read as the header"),
        ("shop,n\na,10\nb,30\nTotal,100\n", "no sum of the rows above"),
    ],
)
def test_a_doubtful_layout_is_pointed_out(inline, csv, said):
    assert said in " ".join(inline(t=csv).schema.warnings)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Shop,Web,,Till,\n,Units,Fee,Units,Fee", ["Web Units", "Web Fee", "Till Units", "Till Fee"]),
        ("Shop,Units,,Fee,\n,2023,2024,2023,2024", ["Units 2023", "Units 2024", "Fee 2023", "Fee 2024"]),
        ("Shop,Web,,Till,\nShop,A,B,A,B", ["Web A", "Web B", "Till A", "Till B"]),
        ("About,Web,Web,Till,Till\nShop,A,B,C,D", ["A", "B", "C", "D"]),
    ],
)
def test_a_header_of_two_rows(inline, header, names):
    store = inline(t=f"{header}\na,1,2,3,4\nb,5,6,7,8\n")
    assert [column.header for column in store.schema.tables[0].columns] == ["Shop", *names]
    assert store.schema.tables[0].rows == 2


def test_a_table_beneath_another_is_read_on_its_own(inline):
    store = inline(t="shop,n\na,1\nb,2\n\nStock\nitem,left\ntea,5\n\nExported by,Ann\nRows,3\n")
    assert [store.rows(f"FROM {name}") for name in ("t", "t_2")] == [[("a", 1), ("b", 2)], [("tea", 5)]]


def test_one_column_of_decimal_commas(inline):
    assert inline(t="fee\n10,5\n3,25\n").rows("SELECT sum(fee) FROM t") == [(Decimal("13.75"),)]


@pytest.mark.parametrize(
    ("csv", "row"),
    [
        ("Shops (in $ thousands)\nshop,rent\na,5\n", ("a", 5000)),
        ("shop,2023,2024\na,5,6\n\nNote: figures in millions\n", ("a", 5_000_000, 6_000_000)),
        ("Shops, £000\nshop,year,sales,staff,margin\na,2024,5,6,7%\n", ("a", 2024, 5000, "6", 7)),
        ("Shops ($000)\nshop,sales ($000),staff\na,5,6\n", ("a", 5000, 6)),
        ("One in a million\nshop,rent\na,5\n", ("a", 5)),
    ],
)
def test_a_scale_that_is_stated_for_the_table(inline, csv, row):
    assert inline(t=csv).rows("FROM t") == [row]
