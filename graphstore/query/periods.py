"""Periods and their names, as conditions and answers give them and as reports show them."""

import re
from calendar import monthrange
from datetime import date

from secondsource.schemas.errors import Unanswerable
from secondsource.tools.text.words import word_lists, words

Span = tuple[date, date]
"""Its first and last day."""
_ISO = re.compile(r"(\d{4})(?:-?Q([1-4])|-(\d\d?)(?:-(\d\d?))?)?", re.I)
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|2[01])\d\d(?!\d)")
_SHORT_FISCAL_YEAR = re.compile(r"\bFY ?(\d\d)\b", re.I)


def span_of(text: str) -> Span | None:
    """The days of 2024, 2024-Q3, 2024-07, 2024-07-31, or of a range of those."""
    opening, dots, closing = text.partition("..")
    if dots:
        first, last = span_of(opening), span_of(closing)
        return (first[0], last[1]) if first and last and first[0] <= last[1] else None
    found = _ISO.fullmatch(text.strip())
    if not found:
        return None
    year, quarter, month, day = (int(part) if part else None for part in found.groups())
    months = (3 * quarter - 2, 3 * quarter) if quarter else (1, 12) if month is None else (month, month)
    try:
        start = date(year or 0, months[0], 1 if day is None else day)
        return start, start if day else date(start.year, months[1], monthrange(start.year, months[1])[1])
    except ValueError:
        raise Unanswerable(f'"{text}" is not a date.') from None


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
        return list(word_lists("secondsource.tools.values", "dates")["en"]["months"])
    return list(lists["quarters"] if "quarter" in part else lists["weekdays"] if part == "weekday" else [])
