from datetime import date

import pytest

from secondsource.tools.values.cell_dates import iso_date, read_iso


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("2024", (date(2024, 1, 1), date(2024, 12, 31), "year")),
        ("2024-Q3", (date(2024, 7, 1), date(2024, 9, 30), "quarter")),
        ("2024-02", (date(2024, 2, 1), date(2024, 2, 29), "month")),
        ("2023..2024-02-03", (date(2023, 1, 1), date(2024, 2, 3), "range")),
        ("2024..2023", None),
        ("May 2024", None),
    ],
)
def test_iso_forms(text, days):
    assert read_iso(text) == days


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("[2024/3/9]", "2024-03-09"),
        ("2024-03-09T10:30:00Z", "2024-03-09"),
        ("March 9, 2024", "2024-03-09"),
        ("Sept 2024", "2024-09"),
        ("2024", "2024"),
        ("2023-02-29", ""),
        ("03/09/2024", ""),
        ("Mars 2020", ""),
    ],
)
def test_a_date_of_a_page_is_as_precise_as_it_is_written(text, iso):
    assert iso_date(text) == iso
