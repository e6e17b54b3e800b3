"""Rows and cells that could be misread are understood by their shape, or else put in doubt."""

from decimal import Decimal

import pytest

from secondsource.tools.documents.sheets.headers import unit_and_scale

HEADER = "Bill No,Shop,Area,Day,Boxes,Amount\n"
FIRST = (
    "B-1,Quay,East,2024-01-14,12,1250.50\nB-2,Mill,East,2024-02-03,7,980\nB-3,Dock,East,2024-03-02,3,31.25\n"
)
SECOND = "B-4,Quay,West,2024-04-21,5,410\nB-5,Mill,West,2024-05-28,18,2200\n"
BILLS = HEADER + FIRST + SECOND
SHOPS = "Shop,Area,Day,Amount\n"
SHOPS += "Quay,East,2024-01-14,1250.50\nMill,East,2024-02-03,980\nDock,West,2024-03-02,31.25\n"


@pytest.mark.parametrize(
    "csv",
    [
        BILLS + "YTD,,,,45,4871.75\n",
        BILLS + "2024,,,,45,4871.75\n",
        BILLS + "TRAILER,5,,,,4871.75\n",
        BILLS + "Subtotal,,,,,4871.75\nVAT 20%,,,,,974.35\nTotal due,,,,,5846.10\n",
        BILLS + "Run,2024-06-01,by,admin,,\n",
        BILLS + "Row count,5\n",
        BILLS + ",,,,=SUM(E2:E6),=SUM(F2:F6)\n",
        HEADER + FIRST + "Carried forward,,,,22,2261.75\nBrought forward,,,,22,2261.75\n" + SECOND,
        HEADER + FIRST + "Q1,,,,22,2261.75\n" + SECOND + "Q2,,,,23,2610\nH1,,,,45,4871.75\n",
        HEADER + "Firm,,,,45,4871.75\n" + FIRST + SECOND,
        "Firm,Quay Ltd,Period,2024,Basis,Cash\n\n" + BILLS,
        "Quay Ltd,,,,,Page 1\n,,,Total,45,4871.75\n" + BILLS,
    ],
)
def test_what_its_shape_gives_away_is_skipped(inline, csv):
    store = inline(t=csv)
    assert store.rows("SELECT count(*), sum(amount) FROM t") == [(5, Decimal("4871.75"))]
    assert "skipped row" in store.schema.warnings[0]
    assert not store.schema.tables[0].doubts


@pytest.mark.parametrize(
    ("csv", "said"),
    [
        (BILLS + "Total (filtered),,,,90,9000\n", "row 7"),
        (BILLS + "Total,All,All,2024,90,9000\n", "row 7"),
        (BILLS + "Deposit held,,,,,500\n", "row 7"),
        (SHOPS + "Row count,7\n", "row 5"),
        (SHOPS + "Closing balance,East,2024-03-31,500\n", "row 5"),
        ("shop,n\na,10\nb,30\nTotal,100\n", "row 4"),
        ("shop,n\na,10\nb,30\nSubtotal,40\nTax,8\nTotal,48\n", "row 5"),
        ("shop,n\na,101.5\nb,302\nc,77\nFirm,480.5\n", "row 5"),
        ("month,n\nJan,100\nFeb,200\nMar,300\nQ1,600\nApr,200\nMay,300\nJun,400\nQ2,900\n", "row 5"),
        ("shop,n,,shop,n\na,1,,c,3\nb,2,,d,4\n", "another table"),
        ("shop,n,,item,left\na,1,,tea,3\nb,2,,,\n", "another table"),
        (BILLS.replace("980", "#REF!"), "row 3 has '#REF!'"),
        (BILLS.replace("Mill,East", 'Mill,""""'), "row 3 has '\"'"),
        (
            BILLS.replace("Mill,East", "Mill,").replace("Dock,East", "Dock,").replace("Mill,West", "Mill,"),
            "row 3",
        ),
        ("shop,sales_m\na,1\n", "may state a scale"),
    ],
)
def test_what_stays_unclear_is_a_doubt(inline, csv, said):
    schema = inline(t=csv).schema
    assert said in schema.tables[0].doubts[0].cause
    assert f"t: {schema.tables[0].doubts[0]}" in schema.warnings


@pytest.mark.parametrize(
    "csv",
    [
        BILLS + "B-6,Dock,West,2024-06-01,45,4871.75\n",
        BILLS + "B-6,Dock,,2024-06-01,45,4871.75\n",
        BILLS + "B-6,,,,,75\n",
        BILLS + "Draft,Dock,West,,,\n",
        SHOPS + "Pier,,,75\n",
        SHOPS + "Pier,,pending,\n",
        SHOPS + "1917,,,\n",
        SHOPS + "Total,West,2024-04-01,75\n",
        "shop,n\na,10\nb,20\nc,30\nd,60\n",
        "year,n\n2021,125\n2022,250\n2023,312\n2024,687\n",
        "week,host,ground,crowd\n1,Quay,Park,700\n2,Mill,Lane,650\n3,-,-,\n4,Dock,Road,810\n",
        "shop,note,n\na,late,1\nb,,5\nc,rush,2\nd,,9\n",
        "shop,jan,feb,,year\na,1,2,,3\nb,4,5,,9\n",
    ],
)
def test_plain_rows_raise_no_doubt(inline, csv):
    [table] = inline(t=csv).schema.tables
    assert (table.rows, table.doubts) == (csv.count("\n") - 1, ())


@pytest.mark.parametrize(
    ("header", "read"),
    [
        ("Amount (k$)", ("USD", 3)),
        ("Amount (kUSD)", ("USD", 3)),
        ("Umsatz TEUR", ("EUR", 3)),
        ("Sales (MEUR)", ("EUR", 6)),
        ("Boxes (x1000)", ("", 3)),
        ("Amount (in 1,000 USD)", ("USD", 3)),
        ("Amount (€ 1.000.000)", ("EUR", 6)),
        ("amount_k", ("", 3)),
        ("Revenue (M)", ("", 6)),
        ("amount_cents", ("cent", 0)),
        ("Fare (pence)", ("GBP cent", 0)),
        ("vitamin_k", ("", 0)),
        ("Cost per 1,000", ("", 0)),
        ("Orders (over 1,000)", ("", 0)),
        ("Cost (per cent)", ("%", 0)),
    ],
)
def test_scales_in_headers(header, read):
    assert unit_and_scale(header) == read


@pytest.mark.parametrize(
    ("title", "unit", "most"),
    [
        ("All amounts in EUR", "EUR", 2200),
        ("Currency: GBP", "GBP", 2200),
        ("USD 000", "USD", 2_200_000),
        ('"Figures in 1,000 USD"', "USD", 2_200_000),
        ("in TEUR", "EUR", 2_200_000),
        ("Bills in spring", "", 2200),
    ],
)
def test_a_title_gives_the_amounts_their_unit(inline, title, unit, most):
    columns = inline(t=f"{title}\n{BILLS}").schema.columns
    assert (columns["t.amount"].unit, columns["t.amount"].high, columns["t.boxes"].unit) == (unit, most, "")


def test_a_column_says_why_it_is_text(inline):
    assert "tables.day_first" in inline(t="day,n\n01/02/2024,1\n").schema.columns["t.day"].why_text
