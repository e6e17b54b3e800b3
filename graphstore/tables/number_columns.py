"""Columns of written numbers, and whether they have a decimal point or a decimal comma."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Context, Decimal

from secondsource.graphstore.tables.cell_numbers import EXACT, MARKS, Mark, Written, read_number
from secondsource.graphstore.tables.grid import Origin
from secondsource.graphstore.tables.headers import identifier, is_identifier, mentions
from secondsource.graphstore.tables.typed import Typed

_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,17})(?:\.([0-9]{1,6}))?")
_PADDING = re.compile(r"^(-?)0+(?=[0-9])")
_FLOAT_DIGITS = Context(prec=15)
_SERIAL_DAYS = range(20_000, 60_000)
_MOST_PLACES = 12
_MOST_DIGITS = 18
_CURE = 'Set tables.decimal_mark to "." or "," in secondsource.toml.'

Numbers = dict[str, Written]


def as_numbers(
    headers: Sequence[str], columns: Sequence[Sequence[str]], origin: Origin, decimal_mark: Mark | None
) -> list[Typed | None]:
    """None for each column that is not all numbers."""
    plain = [_as_plain(header, cells) for header, cells in zip(headers, columns, strict=True)]
    read = [{} if plain[at] else _read(header, columns[at]) for at, header in enumerate(headers)]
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


def _as_plain(header: str, cells: Sequence[str]) -> Typed | None:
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
    return Typed(_sql_type(max(digits), max(places)), dict(zip(cells, cells, strict=True)))


def _read(header: str, cells: Sequence[str]) -> Numbers:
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


def _marks(numbers: Collection[Written]) -> list[Mark]:
    """Those under which every cell is a number."""
    return [mark for mark in MARKS if all(number.value(mark) is not None for number in numbers)]


def _by_mark(header: str, numbers: Numbers, usual: Mark | None, origin: Origin) -> Typed:
    marks = _marks(numbers.values())
    if not marks:
        return Typed(warning="mixes decimal points and decimal commas, so it is read as text. Use one.")
    doubtful = next((cell for cell, read in numbers.items() if read.with_point != read.with_comma), None)
    if len(marks) == 1 or doubtful is None:
        return _typed(header, numbers, marks[0])
    if usual:
        return _typed(header, numbers, usual)
    if origin in ("program", "semicolons") or _points_seem_to_group(numbers):
        return Typed(
            warning=f"is read as text: the mark in {doubtful!r} may set off decimals or thousands. {_CURE}"
        )
    typed = _typed(header, numbers, ".")
    # Where a comma is the decimal mark, spreadsheets do not also put commas between cells.
    if typed.warning or (origin == "commas" and "," in doubtful):
        return typed
    value = typed.spelling.get(doubtful, doubtful)
    said = f"has {doubtful!r}, which is read as {value}, though the mark may set off decimals or thousands."
    return replace(typed, warning=f"{said} {_CURE}")


def _points_seem_to_group(numbers: Numbers) -> bool:
    """As decimals, 12.500 beside 987 fits no format, and 1.250 € has a place too many."""
    pointed = [cell for cell in numbers if "." in cell]
    is_padded = any(re.search(r"\.[0-9]{2}0", cell) for cell in pointed)
    has_whole = any(number.with_point for cell, number in numbers.items() if "." not in cell)
    return (is_padded and has_whole) or any(numbers[cell].unit == "EUR" for cell in pointed)


def _typed(header: str, numbers: Numbers, mark: Mark) -> Typed:
    units = {read.unit for read in numbers.values() if read.unit or read.value(mark)}
    if len(units - {""}) > 1 or units == {"%", ""}:
        listed = ", ".join(sorted(unit or "none" for unit in units))
        return Typed(warning=f"mixes units ({listed}), so it is read as text. Give it one unit.")
    values = {cell: _without_noise(read.value(mark) or Decimal(0)) for cell, read in numbers.items()}
    places = max(-min(int(value.as_tuple().exponent), 0) for value in values.values())
    digits = max(max(value.adjusted() + 1, 1) for value in values.values())
    if is_identifier(identifier(header)):
        if rounded := next((cell for cell in values if "E+" in cell), None):
            return Typed(warning=f"is read as text: {rounded!r} may have lost digits. Export it as text.")
        if len(set(values.values())) < len(values):
            return Typed()  # Clause 1.10 is not clause 1.1.
    if places == 0 and digits > _MOST_DIGITS and all(cell.isdecimal() for cell in values):
        return Typed()
    warning = ""
    if mentions(header, "dates") and all(int(value) in _SERIAL_DAYS for value in values.values()):
        warning = "is read as numbers. If they are a spreadsheet's days, format them as dates."
    return Typed(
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
    """0.30000000000000004 is how a program prints 0.3."""
    _, digits, exponent = value.as_tuple()
    if int(exponent) < -6 and len(digits) <= 17:
        rounded = value.normalize(_FLOAT_DIGITS)
        return rounded if int(rounded.as_tuple().exponent) >= -6 else value.normalize(EXACT)
    return value
