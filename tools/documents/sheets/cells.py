"""Reads cells as they are written: cleans their text, reads their numbers and tells their kind."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cache
from typing import Literal

from secondsource.tools.documents.sheets.headers import currencies, sheet_words, unit_spellings
from secondsource.tools.text.words import STRAIGHT_QUOTES, words
from secondsource.tools.values.cell_dates import read_date

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SPACES = dict.fromkeys([0xA0, 0x2007, 0x2009, 0x202F, 0x3000], ord(" "))
_PLAIN_CHARACTERS = {**_FULL_WIDTH, **_SPACES, **STRAIGHT_QUOTES}
# Control characters other than white space, soft hyphens, marks of direction and lone surrogates.
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")
# How exports keep a spreadsheet from dropping leading zeros.
_PROTECTED = re.compile('="([^"]*)"')

Mark = Literal[".", ","]
"""The decimal mark."""
MARKS: tuple[Mark, Mark] = (".", ",")

EXACT = Context(prec=80)
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_PARTS = re.compile(
    r"(?P<sign>[-+]?) ?(?P<before>[A-Za-z]{0,3}[$€£¥₹₩]?) ?(?P<inner>[-+]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)"
    r"(?P<power>[eE](?:\+[0-9]{1,2}|-[0-9]{1,3})|(?<=\.[0-9])[eE][0-9]{1,2})?"
    r"(?P<trailing>-?) ?(?P<after>[^0-9]{0,16})"
)
# A spreadsheet's accounting format shows zero as a dash beside the currency.
_ACCOUNTING_ZERO = re.compile(r"([A-Z]{0,2}[$€£¥₹₩]) ?-|- ?([$€£¥₹₩])")
_NO_CENTS = re.compile(r"(?<=[0-9]),--?(?![0-9])")
_SHAPES = {
    mark: re.compile(
        rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{group}'’ ][0-9]{{3}})+"
        r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})?"  # In lakhs and crores.
        rf"(?:[{mark}][0-9]+)?"
    )
    for mark, group in (".,", ",.")
}
_NOT_DIGITS = {".": str.maketrans("", "", ",'’ "), ",": str.maketrans(",", ".", ".'’ ")}
_LONGEST = 60

Cells = Sequence[str]
"""Those of one row."""
_YEAR = re.compile("(?:19|20)[0-9]{2}")


def clean(cell: str) -> str:
    """Runs of spaces stay, so that distinct values number what the user's own tools count."""
    if not (cell.isascii() and cell.isprintable()):
        cell = _TERMINAL_COLOUR.sub("", cell)
        cell = unicodedata.normalize("NFC", _UNSEEN.sub("", cell).translate(_PLAIN_CHARACTERS)).replace(
            "\r\n", "\n"
        )
    cell = cell.strip()
    return protected[1].strip() if (protected := _PROTECTED.fullmatch(cell)) else cell


def clean_row(row: list[str]) -> list[str]:
    """Cleans each cell. Most rows need only trimming, which is several times quicker."""
    whole = "".join(row)
    is_plain = whole.isascii() and whole.isprintable() and '="' not in whole
    return list(map(str.strip if is_plain else clean, row))


@dataclass(frozen=True, slots=True)
class CellNumber:
    """A number under each decimal mark with which it makes sense."""

    with_point: Decimal | None
    with_comma: Decimal | None
    unit: str = ""
    scaled: bool = False

    def value(self, mark: Mark) -> Decimal | None:
        return self.with_point if mark == "." else self.with_comma


def read_number(cell: str) -> CellNumber | None:
    if _PLAIN.fullmatch(cell):
        whole = Decimal(cell)
        return CellNumber(whole, whole)
    if len(cell) > _LONGEST:
        return None
    text = " ".join(cell.replace("−", "-").replace("–", "-").split())
    if zero := _ACCOUNTING_ZERO.fullmatch(text):
        text = f"{zero[1] or zero[2]}0"
    text = _NO_CENTS.sub(",00", text)
    bracketed = text.count("(") == text.count(")") == 1 and not re.search(r"[0-9].*\(|\).*[0-9]", text)
    if bracketed:
        text = text.replace("(", "").replace(")", "").strip()
    parts = _PARTS.fullmatch(text)
    if not parts or not (affixes := _affixes(parts["before"].lower(), parts["after"].lower())):
        return None
    unit, scale = affixes
    signs = parts["sign"] + parts["inner"] + parts["trailing"] + "-" * bracketed
    if len(signs) > 1:
        return None
    point, comma = (_value(signs, parts, mark, scale) for mark in MARKS)
    return None if point is None and comma is None else CellNumber(point, comma, unit, scale > 0)


def _value(sign: str, parts: re.Match[str], mark: Mark, scale: int) -> Decimal | None:
    digits = parts["digits"]
    if not _SHAPES[mark].fullmatch(digits) or digits.count(mark) > 1:
        return None
    return Decimal(sign + digits.translate(_NOT_DIGITS[mark]) + (parts["power"] or "")).scaleb(scale, EXACT)


def _affixes(before: str, after: str) -> tuple[str, int] | None:
    """The unit and the power of ten that stand round the digits."""
    scales = sheet_words("headers")["scales"]
    if before:
        if before not in currencies():
            return None
        if after in scales:
            return currencies()[before], scales[after]
        return (currencies()[before], 0) if not after else None
    if not after:
        return "", 0
    scale, _, rest = after.partition(" ")
    if scale in scales and (rest in currencies() or (not rest and len(scale) > 2)):
        return currencies().get(rest, ""), scales[scale]
    # "1990s", "4x" and "5G" are names.
    if after in unit_spellings() and (len(after) > 1 or not after.isalpha()):
        return unit_spellings()[after], 0
    return None


def is_figure(cell: str) -> bool:
    """A number, a date or a formula."""
    return cell.startswith("=") or read_number(cell) is not None or read_date(cell) is not None


def is_amount(cell: str) -> bool:
    """A figure that would not head a column, as a year or a date may."""
    return read_number(cell) is not None and not _YEAR.fullmatch(cell)


def is_name(cell: str) -> bool:
    """Neither a figure nor something that stands in for one, as N/A does."""
    return not is_blank(cell) and not is_figure(cell)


def is_blank(cell: str) -> bool:
    return not cell or cell.lower() in blanks()


def opens_a_note(text: str) -> bool:
    return text[0] in "*†©#" or not set(words(text)[:1]).isdisjoint(sheet_words("rows")["notes"])


@cache
def blanks() -> frozenset[str]:
    """What stands in for a figure, in lower case."""
    lists = sheet_words("cells")
    return frozenset(cell.lower() for cell in (*lists["blanks"], *lists["errors"]))
