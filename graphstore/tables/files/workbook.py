"""Reads an Excel workbook: a table for each sheet, with the units and scales of its number formats."""

import operator
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from secondsource.graphstore.tables.sheets.grid import CELLS, Grid
from secondsource.graphstore.tables.sheets.layout import find_tables
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sheets.headers import unit_and_scale
from secondsource.tools.limits import EXPANDED, Limit, enforce_expansion

WORKBOOK = Limit(EXPANDED.most, EXPANDED.unit, "Save it as Parquet.")
SHEET_ROWS = Limit(2**20, "rows", "Excel allows no more. Save it as Parquet.")
ROW_CELLS = Limit(2**14, "cells in a row", "Excel allows no more. Save it again from a spreadsheet.")
_ROW, _CELL = (re.compile(rb"<(?:\w+:)?%b[\s/>]" % tag) for tag in (b"row", b"c"))
_UNSAVED_FORMULA = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_UNNAMED = re.compile(r"(?:sheet|hoja|tabelle|feuil|blad|foglio) ?[0-9]*(?: [0-9]+)?", re.IGNORECASE)

_SECTION = re.compile(r"""(?:"[^"]*"|\\.|[^;])+""")
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
# A format may name a locale, as [$-409], or a currency and a locale, as [$€-407].
_BRACKETED = re.compile(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]")
# Words that are shown as they stand, and padding.
_LITERAL = re.compile(r""""([^"]*)"|\\(.)|[_*].""")
_DIGITS = re.compile(r"General|[#0?][#0?,.]*(?:[eE][-+]0+)?", re.I)
# Each comma after the last digit, or before the point, hides three digits.
_HIDING_COMMAS = re.compile(r"[#0?](,+)(?![,#0?])")
_CURRENCY = re.compile(r"[A-Z]{0,2}\$|[€£¥₹₩]|(?:\b|(?<=\b[kmMT]))(?:USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN)\b")
_LETTERS = {"k": 3, "K": 3, "M": 6, "MM": 6, "B": 9, "bn": 9, "mn": 6, "T€": 3}
# Unless it is money, "5m" may be metres, "5 K" kelvins and "5 B" bytes.
_UNIT_OR_SCALE = re.compile(r"""[#0?](?:["\\](m)|(?:" |\\? ["\\])([KB]))"?$""")


def read_workbook(path: Path) -> list[Grid]:
    try:
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")
            enforce_expansion(archive, str(path), WORKBOOK)
            for member in archive.namelist():
                if member.endswith(".xml"):
                    _enforce_row_length(str(path), archive.read(member))
            grids = list(_sheets(path, archive))
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise InputError(
            f"Cannot read {path} as a workbook ({type(error).__name__}). Save it as .xlsx, with no password."
        ) from error
    for grid in grids:
        if _UNNAMED.fullmatch(grid.title):
            grid.title = path.stem if len(grids) == 1 else f"{path.stem} {grid.title}"
    return grids


def _enforce_row_length(name: str, markup: bytes) -> None:
    """The reader builds a whole row before any of its cells can be counted."""
    starts = chain((row.start() for row in _ROW.finditer(markup)), [len(markup)])
    for start, end in pairwise(starts):
        if end - start > ROW_CELLS.most:
            cells = islice(_CELL.finditer(markup, start, end), ROW_CELLS.most + 1)
            ROW_CELLS.enforce(sum(1 for _ in cells), name)


def _sheets(path: Path, archive: zipfile.ZipFile) -> Iterator[Grid]:
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    with path.open("rb") as file, closing(load_workbook(file, read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            # The streaming reader shows neither merged cells nor formulas that lack a saved result.
            markup = archive.read(sheet._worksheet_path)
            formulas = None
            if _UNSAVED_FORMULA.search(markup):
                formulas = load_workbook(file, read_only=True)[sheet.title]
            name = f"{path} (sheet {sheet.title!r})"
            for grid in find_tables(sheet.title, name, _rows(name, sheet, formulas, markup), "program"):
                if sheet.sheet_state != "visible":
                    grid.warnings.append("the sheet is hidden, and is read all the same.")
                yield grid


def _rows(name: str, sheet: Any, formulas: Any, markup: bytes) -> Iterator[list[str]]:
    from openpyxl.utils import range_boundaries  # type: ignore[import-untyped]

    merges: dict[int, list[tuple[int, int]]] = {}
    for ref in _MERGED.findall(markup):
        left, top, right, bottom = range_boundaries(ref.decode())
        if left == right:
            merges.setdefault(top, []).append((left - 1, bottom))
    # Some programs save wrong dimensions, which would cut the sheet short.
    for each in filter(None, (sheet, formulas)):
        each.reset_dimensions()
    written = formulas.iter_rows(values_only=True) if formulas else None
    carried: dict[int, tuple[str, int]] = {}
    spanned = 0
    for line, cells in enumerate(sheet.iter_rows(), 1):
        # The reader makes up every row and cell before a far one, however few the file holds.
        spanned += len(cells)
        SHEET_ROWS.enforce(line, name)
        CELLS.enforce(spanned, name)
        row = [_text(cell) for cell in cells]
        if written:
            row = [text or str(formula or "") for text, formula in zip(row, next(written), strict=True)]
        # A label merged down several rows belongs to each. An amount must still count once.
        for at, bottom in merges.get(line, ()):
            if at < len(row) and not isinstance(cells[at].value, int | float):
                carried[at] = row[at], bottom
        for at, (text, bottom) in carried.items():
            if line <= bottom and any(row):
                row += [""] * (at + 1 - len(row))
                row[at] = text
        while row and not row[-1]:
            row.pop()
        yield row


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str | bool | date | time | timedelta):
        return "" if value is None else str(value)
    # Excel keeps fifteen digits; those beyond are noise.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    return _as_formatted(number, cell.number_format or "")


def _as_formatted(number: Decimal, number_format: str) -> str:
    """The number as a cell of text: 100 in the format `$0"k"` is "$100 thousand"."""
    section = _section_for(number, number_format)
    shown = _BRACKETED.sub(r"\1", section)
    if "%" in _LITERAL.sub("", shown):
        return f"{number.scaleb(2):f}%"
    if "%" in shown:
        return f"{number:f}%"
    currency = found[0] if (found := _CURRENCY.search(_BRACKETED.sub(r"\1", number_format))) else ""
    hidden, stated = _powers(shown, bool(currency))
    if not (currency or hidden) and (doubtful := _UNIT_OR_SCALE.search(shown)):
        return f"{number:f} {doubtful[1] or doubtful[2]}"
    # The word tells that a scale in the header or title has been applied already.
    if hidden or stated:
        return f"{currency}{number.scaleb((stated - hidden if stated else 0) - 3):f} thousand"
    if re.fullmatch("00+", shown) and number == int(number):
        return str(int(number)).zfill(len(shown))
    return f"{currency}{number:f}"


def _section_for(number: Decimal, number_format: str) -> str:
    """A format has a section for each of its conditions, or for positive and negative numbers."""
    sections: list[str] = _SECTION.findall(number_format)[:3] if ";" in number_format else [number_format]
    if not _CONDITION.search(number_format):
        return sections[1 if number < 0 and len(sections) > 1 else 0] if sections else ""
    for section in sections:
        test = _CONDITION.search(section)
        if not test or _TESTS.get(test[1], operator.ne)(number, Decimal(test[2])):
            return section
    return ""


@lru_cache(maxsize=1000)
def _powers(section: str, is_money: bool) -> tuple[int, int]:
    """The power of ten by which a section divides the number, and the one that its words state."""
    hidden = 3 * sum(map(len, _HIDING_COMMAS.findall(_LITERAL.sub("", section))))
    masked = _LITERAL.sub(lambda literal: " " * len(literal[0]), section)
    digits = [*_DIGITS.finditer(masked)]
    around = f"{section[: digits[0].start()]} {section[digits[-1].end() :]}" if digits else ""
    words = _LITERAL.sub(lambda literal: literal[1] or literal[2] or "", around).strip(" ()+-")
    # A bare "m" is metres, unless digits are hidden for it.
    is_amount = is_money or bool(hidden)
    stated = _LETTERS.get(words) or unit_and_scale(f"({'$' * (is_amount and words.isalpha())}{words})")[1]
    return hidden, stated
