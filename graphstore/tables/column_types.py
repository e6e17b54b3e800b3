"""Gives a column of written cells its type. Every cell must fit, or the column stays text."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import time
from decimal import Context, Decimal
from typing import Literal, TypeVar

from secondsource.graphstore.tables.cell_dates import has_short_year, is_season, read_date
from secondsource.graphstore.tables.cell_numbers import EXACT, Mark, Written, read_number
from secondsource.graphstore.tables.headers import identifier, is_identifier, mentions, vocabulary

T = TypeVar("T")
Origin = Literal["program", "commas", "semicolons"]
"""What wrote the cells. Only between semicolons is a decimal comma as likely as a point."""

_SPACES = re.compile("[\u00a0\u2007\u2009\u202f]")
_UNSEEN = re.compile("[\u200b\ufeff\x00\x1f\ud800-\udfff]")
_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,17})(?:\.([0-9]{1,6}))?")
_COMPACT_DATE = re.compile(r"((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])")
_FLOAT_DIGITS = Context(prec=15)
_SERIAL_DAYS = range(20_000, 60_000)
_MOST_PLACES = 12
_MOST_DIGITS = 18


@dataclass(frozen=True)
class Typed:
    sql_type: str = "VARCHAR"
    spelling: dict[str, str] = field(default_factory=dict)
    """Each cell as SQL spells it. A cell that is missing here is empty."""
    unit: str = ""
    scaled: bool = False
    """Its cells carry their own scale, as "$2m" does."""
    warning: str = ""


def clean(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _UNSEEN.sub("", _SPACES.sub(" ", cell))).replace("\r\n", "\n")
    return cell.strip()


def decimal_type(whole_digits: int, places: int) -> str:
    """The narrow type is quicker, and has room for a product with a rate."""
    return f"DECIMAL({18 if whole_digits + places <= 12 else 38}, {places})"


def type_columns(
    headers: Sequence[str], columns: Sequence[Sequence[str]], origin: Origin, day_first: bool | None
) -> list[Typed]:
    nulls, blanks = (set(vocabulary("cells")[name]) for name in ("nulls", "blanks"))
    present = [[cell for cell in dict.fromkeys(column) if cell not in nulls] for column in columns]
    filled = [[cell for cell in cells if cell.lower() not in blanks] for cells in present]
    plain = [_as_plain_numbers(header, cells) for header, cells in zip(headers, filled, strict=True)]
    numbers = [
        None if settled or mentions(header, "spelled") else _read_all(cells, read_number)
        for header, cells, settled in zip(headers, filled, plain, strict=True)
    ]
    shown = {marks[0] for written in numbers if written and len(marks := _marks(written.values())) == 1}
    if any(settled and settled.sql_type != "BIGINT" for settled in plain):
        shown.add(".")
    mark: Mark | None = None if shown == {","} else "."
    if origin == "semicolons":
        mark = shown.pop() if len(shown) == 1 else None
    typed = []
    for header, cells, content, found, written in zip(headers, present, filled, plain, numbers, strict=True):
        found = found or _as_dates(header, content, day_first)
        found = found or (_as_numbers(header, written, mark) if written else _as_booleans(content))
        if found is None or found.sql_type == "VARCHAR":
            warning = found.warning if found else _strays(header, content)
            found = Typed(spelling={cell: cell for cell in cells}, warning=warning)
        typed.append(found)
    return typed


def _read_all(cells: Sequence[str], read: Callable[[str], T | None]) -> dict[str, T] | None:
    found = {}
    for cell in cells:
        if (value := read(cell)) is None:
            return None
        found[cell] = value
    return found


def _marks(numbers: Collection[Written]) -> list[Mark]:
    both: tuple[Mark, Mark] = (".", ",")
    return [mark for mark in both if all(number.value(mark) is not None for number in numbers)]


def _as_plain_numbers(header: str, cells: Sequence[str]) -> Typed | None:
    """A short cut for what most large files hold: bare numbers that can be read in only one way."""
    if not cells or mentions(header, "spelled") or mentions(header, "dates"):
        return None
    shapes = {
        (len(found[1]), len(found[2] or "")) if found else None for found in map(_PLAIN.fullmatch, cells)
    }
    digits, places = ({shape[at] for shape in shapes if shape} for at in (0, 1))
    if None in shapes or (max(places) and (places <= {0, 3} or is_identifier(identifier(header)))):
        return None
    sql_type = decimal_type(max(digits), max(places)) if max(places) else "BIGINT"
    return Typed(sql_type, dict(zip(cells, cells, strict=True)))


def _as_numbers(header: str, written: dict[str, Written], mark: Mark | None) -> Typed:
    marks = _marks(written.values())
    if not marks:
        return Typed(warning="mixes decimal points and decimal commas, so it is read as text. Use one.")
    doubtful = next((cell for cell, read in written.items() if read.with_point != read.with_comma), None)
    if len(marks) == 1 or doubtful is None:
        mark = marks[0]
    elif mark is None:
        return Typed(
            warning=f"is read as text: the mark in {doubtful!r} may set off decimals or thousands. "
            "Save it without thousands separators, in a comma-separated file."
        )
    units = {read.unit for read in written.values() if read.unit or read.value(mark)}
    if len(units - {""}) > 1 or units == {"%", ""}:
        listed = ", ".join(sorted(unit or "none" for unit in units))
        return Typed(warning=f"mixes units ({listed}), so it is read as text. Give it one unit.")
    values = {cell: _without_noise(read.value(mark) or Decimal(0)) for cell, read in written.items()}
    places = max(-min(int(value.as_tuple().exponent), 0) for value in values.values())
    digits = max(max(value.adjusted() + 1, 1) for value in values.values())
    if is_identifier(identifier(header)) and len(set(values.values())) < len(values):
        return Typed()  # Clause 1.10 is not clause 1.1.
    if places == 0 and digits > _MOST_DIGITS and all(cell.isdecimal() for cell in values):
        return Typed()
    if places > _MOST_PLACES or digits > _MOST_DIGITS:
        sql_type = "DOUBLE"
    else:
        sql_type = decimal_type(digits, places) if places else "BIGINT"
    spelling = {cell: f"{value:f}" for cell, value in values.items()}
    serials = mentions(header, "dates") and all(int(value) in _SERIAL_DAYS for value in values.values())
    warning = "is read as numbers. If they are a spreadsheet's days, format them as dates." * serials
    scaled = any(read.scaled for read in written.values())
    return Typed(sql_type, spelling, max(units, default=""), scaled, warning)


def _without_noise(value: Decimal) -> Decimal:
    """0.30000000000000004 is how a program prints 0.3."""
    _, digits, exponent = value.as_tuple()
    if int(exponent) < -6 and len(digits) <= 17:
        rounded = value.normalize(_FLOAT_DIGITS)
        return rounded if int(rounded.as_tuple().exponent) >= -6 else value.normalize(EXACT)
    return value


def _as_dates(header: str, cells: Sequence[str], day_first: bool | None) -> Typed | None:
    compact = mentions(header, "dates") and not is_identifier(identifier(header))
    readings = _read_all(
        cells,
        lambda cell: read_date(
            "-".join(found.groups()) if compact and (found := _COMPACT_DATE.fullmatch(cell)) else cell
        ),
    )
    if not readings or all(map(is_season, cells)):
        return None
    orders = [order for order in (0, 1) if all(pair[order] for pair in readings.values())]
    doubtful = next((cell for cell, pair in readings.items() if pair[0] != pair[1]), None)
    if not orders:
        return Typed(warning="mixes day-first and month-first dates, so it is read as text. Use one order.")
    if len(orders) == 2 and doubtful:
        if day_first is None:
            return Typed(
                warning=f"is read as text: {doubtful!r} may have the day or the month first. "
                "Set tables.day_first to true or false in secondsource.toml."
            )
        orders = [0 if day_first else 1]
    moments = {cell: moment for cell, pair in readings.items() if (moment := pair[orders[0]])}
    warning = "has years of two digits, read as 1969 to 2068." if any(map(has_short_year, cells)) else ""
    if all(moment.time() == time() for moment in moments.values()):
        return Typed("DATE", {cell: str(moment.date()) for cell, moment in moments.items()}, warning=warning)
    return Typed("TIMESTAMP", {cell: str(moment) for cell, moment in moments.items()}, warning=warning)


def _as_booleans(cells: Sequence[str]) -> Typed | None:
    lists = vocabulary("cells")
    truths = {word: truth for truth in ("true", "false") for word in lists[truth]}
    spelling = _read_all(cells, lambda cell: truths.get(cell.lower()))
    # A column of nothing but "F" or "NO" may be a sex or a country.
    if not spelling or (len(set(spelling.values())) == 1 and all(len(cell) < 3 for cell in cells)):
        return None
    return Typed("BOOLEAN", spelling)


def _strays(header: str, cells: Sequence[str]) -> str:
    """Names the cell that keeps a column from being numbers or dates."""
    if mentions(header, "spelled") or is_identifier(identifier(header)):
        return ""
    sample = cells[:200]
    for kind, read in (("number", read_number), ("date", read_date)):
        if sum(read(cell) is not None for cell in sample) * 2 > len(sample):
            stray = next((cell for cell in cells if read(cell) is None and not cell.isdecimal()), None)
            if stray:
                return f"is read as text: {stray[:40]!r} is not a {kind}. Correct or empty that cell."
    return ""
