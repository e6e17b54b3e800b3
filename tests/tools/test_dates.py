from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from secondsource.tools.values.dates import Period, find_dates, find_figures, parse_date

TODAY = date(2026, 7, 10)
# Language, text with the date in brackets, first day, last day, precision.
CASES = """
en | in [2021-04] | 2021-04-01 | 2021-04-30 | month
en | on [May 28th, 2026] | 2026-05-28 | 2026-05-28 | day
en | on [18 December] | 2025-12-18 | 2025-12-18 | day
en | on [29 February] | 2024-02-29 | 2024-02-29 | day
en | at [the end of March] | 2026-03-01 | 2026-03-31 | month
en | [last July] | 2025-07-01 | 2025-07-31 | month
en | in [2024] sales rose | 2024-01-01 | 2024-12-31 | year
en | [Q3 2025] | 2025-07-01 | 2025-09-30 | quarter
en | [H1] | 2026-01-01 | 2026-06-30 | season
en | [mid-2026] | 2026-04-01 | 2026-09-30 | season
en | [spring 2024] | 2024-03-01 | 2024-05-31 | season
en | in [the sixties] | 1960-01-01 | 1969-12-31 | decade
en | in [the 1990s] | 1990-01-01 | 1999-12-31 | decade
en | between [3 and 9 April] | 2026-04-03 | 2026-04-09 | range
en | [April 3–9, 2025] | 2025-04-03 | 2025-04-09 | range
en | from [2009 to 2020] | 2009-01-01 | 2020-12-31 | range
en | [2019–21] | 2019-01-01 | 2021-12-31 | range
en | [November to February 2024] | 2023-11-01 | 2024-02-29 | range
en | [last year] | 2025-01-01 | 2025-12-31 | year
en | [last week] | 2026-06-29 | 2026-07-05 | range
en | [yesterday] | 2026-07-09 | 2026-07-09 | day
es | el [3 de mayo de 2021] | 2021-05-03 | 2021-05-03 | day
es | entre el [3 y el 9 de abril] | 2026-04-03 | 2026-04-09 | range
es | Julio Pérez llegó [el año pasado] | 2025-01-01 | 2025-12-31 | year
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_periods(case):
    lang, marked, *expected = case.split(" | ")
    [found] = find_dates(marked.replace("[", "").replace("]", ""), TODAY, lang)
    assert (found.start, found.end) == (marked.index("["), marked.index("]") - 1)
    assert [str(found.first), str(found.last), found.precision] == expected


@pytest.mark.parametrize(
    "text", ["they may march", "April Jones", "May I ask", "2024 units", "$2020", "2000 km", "in her sixties"]
)
def test_what_is_no_date(text):
    assert find_dates(text, TODAY) == []


def test_a_period_says_what_was_assumed():
    assert not parse_date("March", TODAY).year_given
    assert parse_date("last year", TODAY).relative
    assert parse_date("01/02/2024", TODAY).ambiguous
    assert not parse_date("02/13/2024", TODAY).ambiguous


def test_a_move_is_two_dates_and_a_list_shares_its_year():
    assert len(find_dates("It moved from March to May.", TODAY)) == 2
    assert [found.first.year for found in find_dates("in March and April 2021", TODAY)] == [2021, 2021]


def test_a_stored_value_must_be_one_whole_date():
    assert parse_date("2021-04-05T10:00:00Z", TODAY).first == date(2021, 4, 5)
    assert [parse_date(text, TODAY) for text in ("", "2021-02-30", "since 2020")] == [None] * 3


def test_dates_win_over_quantities():
    text = "On 28 May 2026 it sold 2024 units for $5."
    found = [
        (text[figure.start : figure.end], isinstance(figure, Period)) for figure in find_figures(text, TODAY)
    ]
    assert found == [("28 May 2026", True), ("2024", False), ("$5", False)]


@seed(1)
@settings(deadline=None, database=None)
@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]))
def test_a_written_day_reads_back(day, form):
    [found] = find_dates(f"It opened on {day.strftime(form)}.", TODAY)
    assert found.first == found.last == day


PIECES = (
    "0 1 5 29 31 2020 1,200 0000 - – / . , : % $ M ½ İ ſ one a half third million hundred and to between "
    "over about February May last next Q1 winter 60s the year mil de un y mayo entre"
)


@seed(2)
@settings(deadline=None, database=None, max_examples=500)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from([" ", " ", ""])), max_size=12),
    st.sampled_from(["en", "es"]),
)
def test_figures_are_in_order_and_never_overlap(pieces, lang):
    text = "".join(piece + gap for piece, gap in pieces)
    figures = find_figures(text, TODAY, lang)
    assert all(0 <= figure.start < figure.end <= len(text) for figure in figures)
    assert all(before.end <= after.start for before, after in pairwise(figures))
    assert all(figure.first <= figure.last for figure in figures if isinstance(figure, Period))
