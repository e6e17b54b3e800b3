"""Columns of written dates, and whether they have the day or the month first."""

import re
from collections.abc import Sequence
from datetime import time

from secondsource.graphstore.tables.headers import identifier, is_identifier, mentions
from secondsource.graphstore.tables.schema import MIXED_ZONES
from secondsource.graphstore.tables.typed import Typed
from secondsource.tools.values.cell_dates import Readings, has_short_year, is_season, read_date, read_zone

_COMPACT = re.compile(r"((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])")
_MAY_LEAD_WITH_YEAR = re.compile(r"[0-9]{2}-(?:0[1-9]|1[0-2])-(?:[0-2][0-9]|3[01])\b")
_DAY_FIRST, _MONTH_FIRST = 0, 1
_SETTING = "tables.day_first to true or false in secondsource.toml."

Dates = dict[str, Readings]


def as_dates(
    headers: Sequence[str], columns: Sequence[Sequence[str]], day_first: bool | None
) -> list[Typed | None]:
    """None for each column that is not all dates."""
    read = [_read(header, cells) for header, cells in zip(headers, columns, strict=True)]
    if day_first is not None:
        return [_typed(dates, _DAY_FIRST if day_first else _MONTH_FIRST) if dates else None for dates in read]
    shown = {orders[0] for dates in read if dates and len(orders := _orders(dates)) == 1}
    order = shown.pop() if len(shown) == 1 else None
    return [(_year_in_doubt(dates) or _typed(dates, order)) if dates else None for dates in read]


def _read(header: str, cells: Sequence[str]) -> Dates:
    may_be_compact = mentions(header, "dates") and not is_identifier(identifier(header))
    dates = {}
    for cell in cells:
        compact = _COMPACT.fullmatch(cell) if may_be_compact else None
        if not (readings := read_date("-".join(compact.groups()) if compact else cell)):
            return {}
        dates[cell] = readings
    return {} if all(map(is_season, cells)) else dates


def _orders(dates: Dates) -> list[int]:
    """Those under which every cell is a date."""
    return [order for order in (_DAY_FIRST, _MONTH_FIRST) if all(pair[order] for pair in dates.values())]


def _year_in_doubt(dates: Dates) -> Typed | None:
    if not all(map(_MAY_LEAD_WITH_YEAR.match, dates)):
        return None
    return Typed(
        warning=f"is read as text: {next(iter(dates))!r} may have the year first or last. "
        f"Write years in full or, if they come last, set {_SETTING}"
    )


def _typed(dates: Dates, usual_order: int | None) -> Typed:
    orders = _orders(dates)
    if not orders:
        return Typed(warning="mixes day-first and month-first dates, so it is read as text. Use one order.")
    order = orders[0]
    doubtful = next((cell for cell, pair in dates.items() if pair[0] != pair[1]), None)
    if len(orders) == 2 and doubtful:
        if usual_order is None:
            return Typed(
                warning=f"is read as text: {doubtful!r} may have the day or the month first. Set {_SETTING}"
            )
        order = usual_order
    moments = {cell: moment for cell, pair in dates.items() if (moment := pair[order])}
    warning = "has years of two digits, read as 1969 to 2068." if any(map(has_short_year, dates)) else ""
    if all(moment.time() == time() for moment in moments.values()):
        return Typed("DATE", {cell: str(moment.date()) for cell, moment in moments.items()}, warning=warning)
    spelling = {cell: str(moment) for cell, moment in moments.items()}
    zones = set(map(read_zone, moments))
    return Typed("TIMESTAMP", spelling, warning=warning, zone=zones.pop() if len(zones) == 1 else MIXED_ZONES)
