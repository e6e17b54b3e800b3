"""Numbers as they are written in cells."""

import re
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Literal

from secondsource.graphstore.tables.headers import currencies, unit_spellings, vocabulary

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


@dataclass(frozen=True, slots=True)
class Written:
    """A number under each decimal mark with which it makes sense."""

    with_point: Decimal | None
    with_comma: Decimal | None
    unit: str = ""
    scaled: bool = False

    def value(self, mark: Mark) -> Decimal | None:
        return self.with_point if mark == "." else self.with_comma


def read_number(cell: str) -> Written | None:
    if _PLAIN.fullmatch(cell):
        whole = Decimal(cell)
        return Written(whole, whole)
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
    return None if point is None and comma is None else Written(point, comma, unit, scale > 0)


def _value(sign: str, parts: re.Match[str], mark: Mark, scale: int) -> Decimal | None:
    digits = parts["digits"]
    if not _SHAPES[mark].fullmatch(digits) or digits.count(mark) > 1:
        return None
    return Decimal(sign + digits.translate(_NOT_DIGITS[mark]) + (parts["power"] or "")).scaleb(scale, EXACT)


def _affixes(before: str, after: str) -> tuple[str, int] | None:
    """The unit and the power of ten that stand round the digits."""
    scales = vocabulary("headers")["scales"]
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
