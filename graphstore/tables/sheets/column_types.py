"""Gives a column of written cells its type. Every cell must fit, or the column stays text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import time
from decimal import Context, Decimal

from secondsource.graphstore.tables.column_names import identifier, is_identifier
from secondsource.graphstore.tables.schema import MIXED_ZONES, ColumnKind
from secondsource.graphstore.tables.sheets.grid import Origin
from secondsource.schemas.settings import TableSettings
from secondsource.tools.documents.sheets.cells import EXACT, MARKS, CellNumber, Mark, blanks, read_number
from secondsource.tools.documents.sheets.headers import mentions, sheet_words
from secondsource.tools.values.cell_dates import Readings, has_short_year, is_season, read_date, read_zone

_KINDS: dict[str, ColumnKind] = {"VARCHAR": "text", "BOOLEAN": "boolean", "DATE": "date", "TIMESTAMP": "date"}

_SAMPLE = 200
NA = "NA"
_CODE = re.compile("[A-Z]{2,5}")

_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,17})(?:\.([0-9]{1,6}))?")
_PADDING = re.compile(r"^(-?)0+(?=[0-9])")
_FLOAT_DIGITS = Context(prec=15)
_SERIAL_DAYS = range(20_000, 60_000)
_MOST_PLACES = 12
_MOST_DIGITS = 18
_CURE = 'Set tables.decimal_mark to "." or "," in secondsource.toml.'

Numbers = dict[str, CellNumber]

_COMPACT = re.compile(r"((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])")
_MAY_LEAD_WITH_YEAR = re.compile(r"[0-9]{2}-(?:0[1-9]|1[0-2])-(?:[0-2][0-9]|3[01])\b")
_DAY_FIRST, _MONTH_FIRST = 0, 1
_SETTING = "tables.day_first to true or false in secondsource.toml."

Dates = dict[str, Readings]


@dataclass(frozen=True)
class TypedColumn:
    sql_type: str = "VARCHAR"
    spelling: dict[str, str] = field(default_factory=dict)
    """Each cell as SQL spells it. A cell that is missing here is empty."""
    unit: str = ""
    scaled: bool = False
    """Its cells carry their own scale, as "$2m" does."""
    scale: int = 0
    """A power of ten that is stated for the whole table."""
    warning: str = ""
    zone: str = ""
    """As `Column.zone`."""
    assumed: str = ""
    """A warning that has no bearing on its type."""

    @property
    def kind(self) -> ColumnKind:
        return _KINDS.get(self.sql_type, "number")


def type_columns(
    headers: Sequence[str], columns: Sequence[Sequence[str]], origin: Origin, settings: TableSettings
) -> list[TypedColumn]:
    """The columns are read together, since one may show the decimal mark or the order of another's dates."""
    nulls, stand_ins = set(sheet_words("cells")["nulls"]), blanks()
    present = [[cell for cell in dict.fromkeys(column) if cell not in nulls] for column in columns]
    filled = [[cell for cell in cells if cell.lower() not in stand_ins] for cells in present]
    dates = _as_dates(headers, filled, settings.day_first)
    numbers = _as_numbers(headers, filled, origin, settings.decimal_mark)
    is_na_a_gap = any((dates[at] or numbers[at]) and NA in cells for at, cells in enumerate(present))
    typed = []
    for at, header in enumerate(headers):
        found = dates[at] or numbers[at] or _as_booleans(filled[at])
        if found is None or found.kind == "text":
            warning = found.warning if found else _strays(header, filled[at])
            found = replace(_as_text(header, present[at], is_na_a_gap), warning=warning)
        typed.append(found)
    return typed


def has_codes(cells: Collection[str]) -> bool:
    """Whether NA would be one code among others, as it is beside EU or APAC."""
    return any(_CODE.fullmatch(cell) for cell in cells if cell != NA)


def _as_text(header: str, cells: Sequence[str], is_na_a_gap: bool) -> TypedColumn:
    """NA is empty unless it may be a code. `is_na_a_gap` tells that it stands among the table's figures."""
    spelling = {cell: cell for cell in cells}
    if NA not in spelling:
        return TypedColumn(spelling=spelling)
    if has_codes(cells) and not is_na_a_gap:
        return TypedColumn(spelling=spelling)
    if has_codes(cells) or (mentions(header, "places") and not is_na_a_gap):
        said = "has 'NA', which is read as a value. If it stands for none, empty those cells."
        return TypedColumn(spelling=spelling, assumed=said)
    del spelling[NA]
    return TypedColumn(
        spelling=spelling, assumed="has 'NA', which is read as empty. If it is a value, spell it out."
    )


def _as_booleans(cells: Sequence[str]) -> TypedColumn | None:
    lists = sheet_words("cells")
    truths = {word: truth for truth in ("true", "false") for word in lists[truth]}
    if not cells or not all(cell.lower() in truths for cell in cells):
        return None
    spelling = {cell: truths[cell.lower()] for cell in cells}
    # A column of nothing but "F" or "NO" may be a sex or a country.
    if len(set(spelling.values())) == 1 and all(len(cell) < 3 for cell in cells):
        return None
    return TypedColumn("BOOLEAN", spelling)


def _strays(header: str, cells: Sequence[str]) -> str:
    """Names the cell that keeps a column from being numbers or dates."""
    if mentions(header, "spelled") or is_identifier(identifier(header)):
        return ""
    sample = cells[:_SAMPLE]
    for kind, read in (("number", read_number), ("date", read_date)):
        if sum(read(cell) is not None for cell in sample) * 2 > len(sample):
            stray = next((cell for cell in cells if read(cell) is None and not cell.isdecimal()), None)
            if stray:
                return f"is read as text: {stray[:40]!r} is not a {kind}. Correct or empty that cell."
    return ""


def _as_numbers(
    headers: Sequence[str], columns: Sequence[Sequence[str]], origin: Origin, decimal_mark: Mark | None
) -> list[TypedColumn | None]:
    """Types the columns of numbers. None for each column that is not all numbers."""
    plain = [_as_plain(header, cells) for header, cells in zip(headers, columns, strict=True)]
    read = [{} if plain[at] else _read_numbers(header, columns[at]) for at, header in enumerate(headers)]
    shown = {marks[0] for numbers in read if len(marks := _marks(numbers.values())) == 1}
    if any(typed and typed.sql_type != "BIGINT" for typed in plain):
        shown.add(".")
    if origin == "program":
        # A program's own numbers have points, whatever its text cells have.
        usual: Mark | None = decimal_mark if shown == {","} else "."
    else:
        usual = decimal_mark or (shown.pop() if len(shown) == 1 else None)
    return [
        _by_mark(header, numbers, usual, origin) if numbers else typed
        for header, numbers, typed in zip(headers, read, plain, strict=True)
    ]


def _as_plain(header: str, cells: Sequence[str]) -> TypedColumn | None:
    """A short cut for what most large files hold: bare numbers that can be read in only one way."""
    if not cells or mentions(header, "spelled") or mentions(header, "dates"):
        return None
    digits, places = set(), set()
    for found in map(_PLAIN.fullmatch, cells):
        if not found:
            return None
        digits.add(len(found[1]))
        places.add(len(found[2] or ""))
    if max(places) and (places <= {0, 3} or is_identifier(identifier(header))):
        return None
    return TypedColumn(_sql_type(max(digits), max(places)), dict(zip(cells, cells, strict=True)))


def _read_numbers(header: str, cells: Sequence[str]) -> Numbers:
    if mentions(header, "spelled"):
        return {}
    # Leading zeros make a code, unless the header names an amount.
    names_amount = mentions(header, "money") or mentions(header, "amounts")
    is_amount = names_amount and not is_identifier(identifier(header))
    numbers = {}
    for cell in cells:
        if not (written := read_number(_PADDING.sub(r"\1", cell) if is_amount else cell)):
            return {}
        numbers[cell] = written
    return numbers


def _marks(numbers: Collection[CellNumber]) -> list[Mark]:
    """Those under which every cell is a number."""
    return [mark for mark in MARKS if all(number.value(mark) is not None for number in numbers)]


def _by_mark(header: str, numbers: Numbers, usual: Mark | None, origin: Origin) -> TypedColumn:
    marks = _marks(numbers.values())
    if not marks:
        return TypedColumn(warning="mixes decimal points and decimal commas, so it is read as text. Use one.")
    doubtful = next((cell for cell, read in numbers.items() if read.with_point != read.with_comma), None)
    if len(marks) == 1 or doubtful is None:
        return _typed_numbers(header, numbers, marks[0])
    if usual:
        return _typed_numbers(header, numbers, usual)
    if origin in ("program", "semicolons") or _points_seem_to_group(numbers):
        return TypedColumn(
            warning=f"is read as text: the mark in {doubtful!r} may set off decimals or thousands. {_CURE}"
        )
    typed = _typed_numbers(header, numbers, ".")
    # Where a comma is the decimal mark, spreadsheets do not also put commas between cells.
    if typed.warning or (origin == "commas" and "," in doubtful):
        return typed
    value = typed.spelling.get(doubtful, doubtful)
    said = f"has {doubtful!r}, which is read as {value}, though the mark may set off decimals or thousands."
    return replace(typed, warning=f"{said} {_CURE}")


def _points_seem_to_group(numbers: Numbers) -> bool:
    """Whether points set off thousands: as decimals, 12.500 beside 987 and 1.250 € fit no format."""
    pointed = [cell for cell in numbers if "." in cell]
    is_padded = any(re.search(r"\.[0-9]{2}0", cell) for cell in pointed)
    has_whole = any(number.with_point for cell, number in numbers.items() if "." not in cell)
    return (is_padded and has_whole) or any(numbers[cell].unit == "EUR" for cell in pointed)


def _typed_numbers(header: str, numbers: Numbers, mark: Mark) -> TypedColumn:
    units = {read.unit for read in numbers.values() if read.unit or read.value(mark)}
    if len(units - {""}) > 1 or units == {"%", ""}:
        listed = ", ".join(sorted(unit or "none" for unit in units))
        return TypedColumn(warning=f"mixes units ({listed}), so it is read as text. Give it one unit.")
    values = {cell: _without_noise(read.value(mark) or Decimal(0)) for cell, read in numbers.items()}
    places = max(-min(int(value.as_tuple().exponent), 0) for value in values.values())
    digits = max(max(value.adjusted() + 1, 1) for value in values.values())
    if is_identifier(identifier(header)):
        if rounded := next((cell for cell in values if "E+" in cell), None):
            return TypedColumn(
                warning=f"is read as text: {rounded!r} may have lost digits. Export it as text."
            )
        if len(set(values.values())) < len(values):
            return TypedColumn()  # Clause 1.10 is not clause 1.1.
    if places == 0 and digits > _MOST_DIGITS and all(cell.isdecimal() for cell in values):
        return TypedColumn()
    warning = ""
    if mentions(header, "dates") and all(int(value) in _SERIAL_DAYS for value in values.values()):
        warning = "is read as numbers. If they are a spreadsheet's days, format them as dates."
    return TypedColumn(
        _sql_type(digits, places),
        {cell: f"{value:f}" for cell, value in values.items()},
        max(units, default=""),
        scaled=any(read.scaled for read in numbers.values()),
        warning=warning,
    )


def _sql_type(whole_digits: int, places: int) -> str:
    if places > _MOST_PLACES or whole_digits > _MOST_DIGITS:
        return "DOUBLE"
    # The narrow decimal is quicker, and has room for a product with a rate.
    return f"DECIMAL({18 if whole_digits + places <= 12 else 38}, {places})" if places else "BIGINT"


def _without_noise(value: Decimal) -> Decimal:
    """Rounds off the noise of a float: 0.30000000000000004 is how a program prints 0.3."""
    _, digits, exponent = value.as_tuple()
    if int(exponent) < -6 and len(digits) <= 17:
        rounded = value.normalize(_FLOAT_DIGITS)
        return rounded if int(rounded.as_tuple().exponent) >= -6 else value.normalize(EXACT)
    return value


def _as_dates(
    headers: Sequence[str], columns: Sequence[Sequence[str]], day_first: bool | None
) -> list[TypedColumn | None]:
    """Types the columns of dates. None for each column that is not all dates."""
    read = [_read_dates(header, cells) for header, cells in zip(headers, columns, strict=True)]
    if day_first is not None:
        return [
            _typed_dates(dates, _DAY_FIRST if day_first else _MONTH_FIRST) if dates else None
            for dates in read
        ]
    shown = {orders[0] for dates in read if dates and len(orders := _orders(dates)) == 1}
    order = shown.pop() if len(shown) == 1 else None
    return [(_year_in_doubt(dates) or _typed_dates(dates, order)) if dates else None for dates in read]


def _read_dates(header: str, cells: Sequence[str]) -> Dates:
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


def _year_in_doubt(dates: Dates) -> TypedColumn | None:
    if not all(map(_MAY_LEAD_WITH_YEAR.match, dates)):
        return None
    return TypedColumn(
        warning=f"is read as text: {next(iter(dates))!r} may have the year first or last. "
        f"Write years in full or, if they come last, set {_SETTING}"
    )


def _typed_dates(dates: Dates, usual_order: int | None) -> TypedColumn:
    orders = _orders(dates)
    if not orders:
        return TypedColumn(
            warning="mixes day-first and month-first dates, so it is read as text. Use one order."
        )
    order = orders[0]
    doubtful = next((cell for cell, pair in dates.items() if pair[0] != pair[1]), None)
    if len(orders) == 2 and doubtful:
        if usual_order is None:
            return TypedColumn(
                warning=f"is read as text: {doubtful!r} may have the day or the month first. Set {_SETTING}"
            )
        order = usual_order
    moments = {cell: moment for cell, pair in dates.items() if (moment := pair[order])}
    warning = "has years of two digits, read as 1969 to 2068." if any(map(has_short_year, dates)) else ""
    if all(moment.time() == time() for moment in moments.values()):
        return TypedColumn(
            "DATE", {cell: str(moment.date()) for cell, moment in moments.items()}, warning=warning
        )
    spelling = {cell: str(moment) for cell, moment in moments.items()}
    zones = set(map(read_zone, moments))
    return TypedColumn(
        "TIMESTAMP", spelling, warning=warning, zone=zones.pop() if len(zones) == 1 else MIXED_ZONES
    )
