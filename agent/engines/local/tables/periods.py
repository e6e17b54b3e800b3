"""A period of the text as conditions on a column of dates or of years."""

import re
from calendar import monthrange
from datetime import date, timedelta

from secondsource.agent.engines.local.tables.columns import Field
from secondsource.agent.engines.local.tables.terms import Term
from secondsource.graphstore.tables.schema import Schema
from secondsource.schemas.table_assertion import Condition, Operator
from secondsource.tools.values.calendar_names import months as month_names
from secondsource.tools.values.dates import Period, find_dates

BOUNDS: dict[str, Operator] = {"since": "at_least", "after": "over", "before": "under", "until": "at_most"}
_BETWEEN = re.compile(r"\s(?:to|and|through)\s|\s?[–—]\s?|(?<=\d{4})-(?=\d{4})")


def has_year(period: Period) -> bool:
    return period.year_given or period.relative


def conditions_for(term: Term, field: Field, schema: Schema, op: Operator) -> tuple[Condition, ...]:
    """Empty if the column cannot tell that period."""
    period, ref = term.period, field.ref
    assert period is not None
    is_dated = field.column.kind == "date"
    if not has_year(period):
        if is_dated and period.precision in ("month", "quarter") and op == "is":
            return (Condition(of=f"{period.precision}_of_year({ref})", values=(term.text,)),)
        return _in_month(field, schema, period) if op == "is" and not is_dated else ()
    first, last = period.first, period.last
    if ("fy" in term.lower or "fiscal" in term.lower) and schema.fiscal_year_starts > 1:
        # A fiscal year is named for the year in which it ends.
        first = _months_back(first, 13 - schema.fiscal_year_starts)
        last = _months_back(last + timedelta(1), 13 - schema.fiscal_year_starts) - timedelta(1)
    is_whole_years = (first.month, first.day, last.month, last.day) == (1, 1, 12, 31)
    if is_dated or is_whole_years:
        ends = (str(first.year), str(last.year)) if is_whole_years else (first.isoformat(), last.isoformat())
        return (Condition(of=ref, op=op, values=("..".join(dict.fromkeys(ends)),)),)
    month = _in_month(field, schema, period) if op == "is" else ()
    return (Condition(of=ref, values=(str(first.year),)), *month) if month else ()


def ends_of(term: Term, today: date) -> list[Term]:
    """The two periods of "from 2023 to 2024", or else the term itself."""
    joint = _BETWEEN.search(term.text) if term.period and term.period.precision == "range" else None
    if joint is None:
        return [term]
    found = []
    for start, end in ((0, joint.start()), (joint.end(), len(term.text))):
        periods = find_dates(f"in {term.text[start:end]}", today)
        if len(periods) != 1:
            return [term]
        found.append(Term(term.text[start:end], term.start + start, term.start + end, period=periods[0]))
    return found


def _in_month(years: Field, schema: Schema, period: Period) -> tuple[Condition, ...]:
    """Where the month has a column of its own, beside that of the year."""
    months = schema.columns.get(f"{years.column.table}.month")
    if months is None or period.precision != "month":
        return ()
    number = period.first.month
    names = [each for each in months.values if each.lower() in month_names("en")[number - 1]]
    values = (str(number),) if months.kind == "number" else tuple(names)
    return (Condition(of=months.ref, values=values),) if values else ()


def _months_back(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
