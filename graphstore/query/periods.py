"""Periods and their names, as conditions and answers give them and as reports show them."""

import re
from datetime import date

from secondsource.schemas.errors import Unanswerable
from secondsource.tools.text.words import word_lists, words
from secondsource.tools.values.calendar_names import months, weekdays
from secondsource.tools.values.cell_dates import read_iso

Span = tuple[date, date]
"""Its first and last day."""
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|2[01])\d\d(?!\d)")
_SHORT_FISCAL_YEAR = re.compile(r"\bFY ?(\d\d)\b", re.I)


def span_of(text: str) -> Span | None:
    """The days of 2024, 2024-Q3, 2024-07, 2024-07-31, or of a range of those."""
    try:
        period = read_iso(text)
    except ValueError:
        raise Unanswerable(f'"{text}" is not a date.') from None
    return (period.first, period.last) if period else None


def year_in(text: str) -> int | None:
    if short := _SHORT_FISCAL_YEAR.search(text):
        return 2000 + int(short[1])
    years = _YEAR.findall(text)
    return int(years[0]) if len(years) == 1 else None


def place_in_cycle(text: str, part: str) -> int | None:
    """The number of the one month, quarter or weekday that the text names."""
    lists = word_lists(__package__, "answers")
    said = [word for word in words(_YEAR.sub(" ", text)) if word not in lists["period_fillers"]]
    said = [word for word in said if not re.fullmatch(r"fy\d\d", word)]
    names = _names(part)
    if len(said) != 1:
        return None
    if said[0].isdecimal():
        return int(said[0]) if 0 < int(said[0]) <= (len(names) or 31) else None
    spellings = {said[0], said[0].removesuffix("s")}
    return next((place for place, forms in enumerate(names, 1) if spellings & set(forms)), None)


def period_number(part: str, year: int, place: int) -> int:
    """A month is 202407, and a quarter 20243."""
    return year * (100 if part == "month" else 10) + place


def year_and_place(part: str, number: int) -> tuple[int, int]:
    return divmod(number, 100 if part == "month" else 10)


def period_name(part: str, number: int) -> str:
    if part == "month":
        return f"{period_name('month_of_year', number % 100)} {number // 100}"
    if part in ("quarter", "fiscal_quarter"):
        return f"Q{number % 10} {'FY' * (part != 'quarter')}{number // 10}"
    if names := _names(part):
        return names[number - 1][0].capitalize()
    return f"{'FY' * (part == 'fiscal_year')}{number}"


def day_name(day: date) -> str:
    return f"{day.day} {period_name('month_of_year', day.month)} {day.year}"


def span_name(span: Span) -> str:
    first, last = span
    month, quarter = period_number("month", first.year, first.month), (first.month + 2) // 3
    named = {
        f"{first.year:04}": str(first.year),
        f"{first.year:04}-Q{quarter}": f"Q{quarter} {first.year}",
        f"{first.year:04}-{first.month}": period_name("month", month),
        first.isoformat(): day_name(first),
    }
    whole = (name for code, name in named.items() if span_of(code) == span)
    return next(whole, f"{day_name(first)} to {day_name(last)}")


def _names(part: str) -> list[list[str]]:
    lists = word_lists(__package__, "answers")
    if part.startswith("month"):
        return months("en")
    return list(lists["quarters"] if "quarter" in part else weekdays("en") if part == "weekday" else [])
