"""How headers and cells are read."""

import csv
import io
from datetime import date, datetime
from decimal import Decimal

import pytest

from secondsource.graphstore.tables.column_names import identifiers
from secondsource.tools.documents.sheets.headers import unit_and_scale


@pytest.fixture
def column(inline):
    def read(cells, header="value", separator=",", **options):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([("row", header), *enumerate(cells)])
        store = inline(options, t=text.getvalue())
        values = [row[1] for row in store.rows("SELECT * FROM t")]
        return values, store.schema.tables[0].columns[1], " ".join(store.schema.warnings)

    return read


def test_names_are_plain_and_distinct():
    headers = ["Price ($)", "price", "Año", "class", "2024", "", "unitCost", "Growth %", "名前"]
    names = [
        "price_2",
        "price",
        "ano",
        "class_",
        "column_2024",
        "column",
        "unit_cost",
        "growth_pct",
        "column_2",
    ]
    assert identifiers(headers) == names


@pytest.mark.parametrize(
    ("header", "unit", "scale"),
    [
        ("fee_eur", "EUR", 0),
        ("Weight (kg)", "kg", 0),
        ("wait_minutes", "minute", 0),
        ("Hours worked", "hour", 0),
        ("Height (m)", "m", 0),
        ("Width (mm)", "mm", 0),
        ("margin_pct", "%", 0),
        ("Sales ($000)", "USD", 3),
        ("Sales, USD m", "USD", 6),
        ("Sales (£'000)", "GBP", 3),
        ("Visitors (thousands)", "", 3),
        ("Output (million tonnes)", "tonne", 6),
        ("Cases per million", "", 0),
        ("Cases (per 100 000)", "", 0),
        ("Fare ($ per km)", "USD", 0),
        ("Rent ($/m)", "USD", 0),
        ("litres_per_km", "litre", 0),
        ("Year", "", 0),
        ("price_min", "", 0),
        ("plan_b", "", 0),
    ],
)
def test_a_header_gives_unit_and_scale(header, unit, scale):
    assert unit_and_scale(header) == (unit, scale)


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["0.1", "0.20", "N/A", ""], ["0.1", "0.2", None, None], ""),
        (["$1,200.50", "($300)", "-$4", "$-"], ["1200.5", "-300", "-4", "0"], "USD"),
        (["1.200,50 €", "3,00 €", " -   € ", "12,- €"], ["1200.5", "3", "0", "12"], "EUR"),
        (["１０．５", "\u200e7"], ["10.5", "7"], ""),
        (["1\u202f200", "1'000'000", "12,34,567", "−5", "7-"], ["1200", "1e6", "1234567", "-5", "-7"], ""),
        (["12.5%", "3 %", "0"], ["12.5", "3", "0"], "%"),
        (["$1.5M", "$20k"], ["1500000", "20000"], "USD"),
        (["12 kg", "7.5kg"], ["12", "7.5"], "kg"),
        (["0.30000000000000004", "1.5E+3"], ["0.3", "1500"], ""),
    ],
)
def test_numbers_are_exact(column, cells, values, unit):
    found, described, warnings = column(cells)
    assert found == [value and Decimal(value) for value in values]
    assert (described.kind, described.unit, warnings) == ("number", unit, "")


def test_a_scale_is_multiplied_in_once(column):
    assert column(["1.25", "3"], "Sales ($000)")[0] == [1250, 3000]
    assert column(["$1.25m", "$3m"], "Sales ($m)")[0] == [1_250_000, 3_000_000]


@pytest.mark.parametrize(
    "cells", [["01234", "98765"], ["NA", "NO"], ["1.2.10", "1.3.11"], ["2010-11"], ["F"]]
)
def test_codes_stay_text(column, cells):
    assert column(cells)[::2] == (cells, "")


@pytest.mark.parametrize(
    ("cells", "separator", "said"),
    [
        (["$5", "€6"], ",", "mixes units"),
        (["0.5", "50%"], ",", "mixes units"),
        (["1.5", "2,5"], ",", "mixes decimal"),
        (["1", "2", "about 3"], ",", "'about 3' is not a number"),
        (["12.500", "1.250"], ";", "decimals or thousands"),
        (["12.500", "987"], ",", "decimals or thousands"),
        (["1.234 €", "2.345 €"], "\t", "decimals or thousands"),
        (["01/02/2024", "03/04/2024"], ",", "tables.day_first"),
        (["24-03-25", "24-04-01"], ",", "year first or last"),
        (["13/02/2024", "02/13/2024"], ",", "mixes day-first"),
    ],
)
def test_a_doubtful_column_is_text_with_a_warning(column, cells, separator, said):
    values, _, warnings = column(cells, separator=separator)
    assert values == cells
    assert said in warnings


def test_a_setting_settles_the_decimal_mark(column):
    assert "tables.decimal_mark" in column(["1.234"], separator=";")[2]
    assert column(["1.234"], separator=";", decimal_mark=",")[::2] == ([1234], "")
    assert column(["1.234"], decimal_mark=".")[::2] == ([Decimal("1.234")], "")


def test_one_column_shows_the_decimal_mark_of_another(inline):
    assert inline(t="a;b\n12.500;0,5\n").rows("SELECT * FROM t") == [(12500, Decimal("0.5"))]


@pytest.mark.parametrize(("cell", "separator", "value"), [("1.234", ",", "1.234"), ("1,234", "\t", "1234")])
def test_the_likelier_decimal_mark_is_taken_aloud(column, cell, separator, value):
    values, _, warnings = column([cell], separator=separator)
    assert values == [Decimal(value)]
    assert f"{cell!r}, which is read as {value}" in warnings


def test_leading_zeros_pad_an_amount_but_belong_to_a_code(column):
    assert column(["007", "0012.50"], "Amount")[0] == [7, Decimal("12.5")]
    assert column(['="007"', '="012"'], "Agent")[0] == ["007", "012"]
    assert "lost digits" in column(["1.23457E+15"], "Order ID")[2]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", "2024/3/25", "25/03/2024", "3/25/24", "25.03.2024", "25-Mar-24", "20240325"),
        *("March 25th, 2024", "Mon, 25 Mar 2024", "25 de marzo de 2024", "2024-03-25T00:00:00Z"),
        *("25. März 2024", "25 mars 2024", "2024-03-25 00:00 CET"),
    ],
)
def test_spellings_of_a_date(column, cell):
    assert column([cell], "Due date")[0] == [date(2024, 3, 25)]


def test_the_order_of_day_and_month(column):
    assert column(["01/02/2024", "13/02/2024"], day_first=False)[0][0] == date(2024, 2, 1)
    assert column(["01/02/2024"], day_first=True)[0] == [date(2024, 2, 1)]
    assert column(["01/02/2024 12:30 AM"], day_first=False)[0] == [datetime(2024, 1, 2, 0, 30)]


def test_one_column_shows_the_order_of_another(inline):
    store = inline(t="start,end\n01/02/2024,13/02/2024\n")
    assert store.rows("SELECT * FROM t") == [(date(2024, 2, 1), date(2024, 2, 13))]


@pytest.mark.parametrize("cell", ["2024-03", "2024/03", "03/2024", "Mar 2024"])
def test_a_month_is_its_first_day(column, cell):
    assert column([cell])[0] == [date(2024, 3, 1)]


def test_serial_days_are_pointed_out(column):
    assert "format them as dates" in column(["45376", "45383"], "Start date")[2]


def test_booleans_and_text(column):
    assert column(["Yes", "no", "n/a"])[0] == [True, False, None]
    assert column([" Cafe\u0301\u00a0Noir ", "it’s", "two\r\n lines"])[0] == [
        "Café Noir",
        "it's",
        "two\n lines",
    ]
