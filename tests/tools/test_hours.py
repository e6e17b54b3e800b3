import pytest

from secondsource.tools.values.hours import find_days, find_hours, parse_hours


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("open friday to monday", [{4, 5, 6, 0}]),
        ("tues-thurs and sundays", [{1, 2, 3}, {6}]),
        ("de lunes a miercoles", [{0, 1, 2}]),
        ("los sabados", [{5}]),
        ("daily except weekends", [set(range(7)), {5, 6}]),
        ("we sat in the sun with the daily specials", []),
        ("the pool, sun deck and bar", []),
        ("sat, sun from noon", [{5}, {6}]),
        ("valid for 7 days", []),
    ],
)
def test_days(text, days):
    assert [each.days for each in find_days(text)] == days


@pytest.mark.parametrize(
    ("recorded", "stated", "end", "agrees"),
    [
        ("9:0-17:0", "9 am to 5 pm", None, True),
        ("9.30-17.00", "9:30 to 5:00", None, True),
        ("9-17", "between 9 am and 5 pm", None, True),
        ("17:00-21:00", "5 to 9 pm", None, True),
        ("11:00-21:00", "11 to 9 pm", None, True),
        ("12:00-24:00", "noon until midnight", None, True),
        ("17:00-21:00", "de las 5 a las 9 de la noche", None, True),
        ("21:00-23:00", "9:00 to 23:00", None, False),
        ("9:00-11:00", "9 pm to 11 pm", None, False),
        ("9am - 5pm", "5 pm", "closing", True),
        ("9am - 5pm", "5 pm", "opening", False),
        ("9am - 5pm", "5 pm", None, True),
    ],
)
def test_stated_hours_against_recorded_ones(recorded, stated, end, agrees):
    [hours] = find_hours(stated)
    assert hours.agrees_with(parse_hours(recorded), end) is agrees


@pytest.mark.parametrize("value", ["9:00", "9:00-12:00, 14:00-18:00", "9-5 by appointment", "closed"])
def test_a_value_that_is_not_one_range_is_not_read(value):
    assert parse_hours(value) is None
