"""Whatever is written reads back, and nothing that is given crashes a parser."""

import csv
import io
from contextlib import closing, suppress
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secondsource.graphstore.query.expressions import refs, resolve
from secondsource.graphstore.tables.column_names import identifiers
from secondsource.graphstore.tables.files.reading import read_delimited
from secondsource.graphstore.tables.opening import open_store
from secondsource.graphstore.tables.schema import Column, Schema, Table
from secondsource.graphstore.tables.sheets.column_types import type_columns
from secondsource.schemas.errors import InputError, Unanswerable
from secondsource.schemas.settings import TableSettings
from secondsource.tools.documents.sheets.cells import clean, clean_row, read_number
from secondsource.tools.values.cell_dates import read_date

pytestmark = pytest.mark.slow

seeded = settings(derandomize=True, deadline=None, database=None)


def mixtures(*pieces, most=12):
    return st.lists(st.sampled_from(pieces) | st.characters(), max_size=most).map("".join)


NUMBERS = mixtures(*"0159.,-+()$€%' eE²٣", "000", "bn", "kg", "e+99", most=8)
DATES = mixtures(*"0139-/.:, TZ", "2024", "31", "Feb", "pm", "+01", "th", most=10)
CELLS = st.sampled_from(
    [
        *("", "", "a", "b", "0", "1", "2", "3", "1.234", "1,5", "$5bn", "7%", "1e-300", "9" * 19, "2024"),
        *("01/02/2024", "Total", "Average", "(kg)", "Note: $000", "---", "#", "-", "=A1", "date", "id"),
    ]
)
SHEETS = st.lists(st.lists(CELLS, max_size=4).map(",".join), max_size=9).map("\n".join)


@seeded
@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["{}", "${}", "{} €", "{}%"]), st.booleans())
def test_a_formatted_number_reads_back(number, form, in_brackets):
    cell = form.format(f"{abs(number):,}")
    if number < 0:
        cell = f"({cell})" if in_brackets else f"-{cell}"
    assert read_number(cell).with_point == number
    assert read_number(cell.translate(str.maketrans(",.", ".,"))).with_comma == number


@seeded
@given(st.dates(date(1000, 1, 1)), st.sampled_from(["%d/%m/%Y", "%d %B %Y", "%b %d, %Y", "%Y.%m.%d"]))
def test_a_formatted_date_reads_back(day, form):
    assert read_date(day.strftime(form))[0].date() == day


@seeded
@given(st.lists(NUMBERS | DATES, max_size=3), st.sampled_from(["commas", "semicolons", "program"]))
def test_any_cells_get_a_type_that_keeps_their_digits(cells, origin):
    cells = clean_row(cells)
    [typed] = type_columns(["due"], [cells], origin, TableSettings())
    assert {cell for cell in cells if "1" in cell} <= set(typed.spelling)
    if typed.kind == "number":
        assert all(Decimal(number).is_finite() for number in typed.spelling.values())


@seeded
@given(st.lists(mixtures(*' \t\n"=’\u00a0\u200b\x1f\ud800', "e\u0301"), max_size=3))
def test_the_quick_cleaning_is_the_full_one(row):
    assert clean_row(row) == [clean(cell) for cell in row]
    assert "\x1f" not in "".join(clean_row(row))


@seeded
@given(st.lists(mixtures("a", "A", "_2", " ", "class", most=3), max_size=6))
def test_any_headers_get_distinct_names(headers):
    names = identifiers(headers)
    assert len(set(names)) == len(headers)
    assert all(name.isidentifier() for name in names)


@seeded
@given(
    st.lists(st.tuples(st.text('ab ,;|"é', max_size=6), st.integers(1, 999)), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "Spring takings\n\n"]),
    st.sampled_from(["", "\nSource: the tills\n"]),
)
def test_a_written_table_reads_back(cells, separator, line_end, quoting, above, below):
    rows = [[f"x{text}x", str(number), "open"] for text, number in cells]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([["shop", "n", "state"], *rows])
    [grid] = read_delimited("t", "t", above + text.getvalue() + ("\n" + below) * bool(below))
    assert (grid.headers, grid.rows) == (["shop", "n", "state"], [clean_row(row) for row in rows])


@settings(seeded, max_examples=150)
@given(SHEETS | mixtures(*',;\t"\n\r\0.-(%01²', "Total", "Source: ", "May ", "sep=", most=40))
def test_any_text_gives_rectangles_or_a_clear_error(text):
    try:
        grids = read_delimited("t", "t", text)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(len(row) == len(grid.headers) for grid in grids for row in grid.rows)


@settings(seeded, max_examples=15)
@given(SHEETS)
def test_any_sheet_that_is_read_can_be_queried(text):
    try:
        store = open_store([{"name": "t", "csv": text}], TableSettings())
    except InputError as error:
        assert "Cannot read" not in str(error)
        return
    with closing(store):
        assert all(len(store.rows(f"FROM {table.name}")) == table.rows for table in store.schema.tables)


@seeded
@given(mixtures(*"+-*/().0 ", "t.fee", "t.day", "fee", "month(", "t.", "1.5"))
def test_any_expression_reads_columns_or_is_refused(text):
    columns = (Column("t", "fee", "Fee", "number"), Column("t", "day", "Day", "date"))
    with suppress(Unanswerable):
        expression = resolve(text, Schema((Table("t", "t", 1, columns),)), "t")
        assert set() < {ref.column for ref in refs(expression)} <= set(columns)
