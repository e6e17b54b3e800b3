"""The dates that pages give, taken only as far as they are certain."""

from datetime import date

from secondsource.tools.values.dates import Period, find_dates, parse_date, readings


def iso(period: Period) -> str:
    """A date as precise as it is certain: 03/04/2024 gives only its year."""
    length = 4 if period.ambiguous else {"day": 10, "month": 7}.get(period.precision, 4)
    return period.first.isoformat()[:length] if period.year_given and not period.relative else ""


def is_over(until: str, today: date) -> bool:
    """A role that ends "2026" counts as over in 2026: a page records an end once it is known."""
    period = parse_date(until, today) if until else None
    return period is not None and period.first <= today


def note_on_ambiguity(text: str, today: date) -> str:
    """What to tell the user if a page's text has a date that can be read two ways."""
    for period in find_dates(text, today):
        if len(readings(period)) > 1:
            written = text[period.start : period.end]
            return f"The page's {written} may have the day or the month first. Write it as YYYY-MM-DD."
    return ""
