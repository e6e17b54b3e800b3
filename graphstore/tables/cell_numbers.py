"""Numbers as they are written in cells."""

import re
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Literal

from secondsource.graphstore.tables.headers import currencies, unit_spellings, vocabulary

Mark = Literal[".", ","]
"""The decimal mark."""

EXACT = Context(prec=80)
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_PARTS = re.compile(
    r"(?P<sign>[-+]?) ?(?P<before>[A-Za-z]{0,3}[$€£¥₹₩]?) ?(?P<inner>[-+]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)(?P<power>[eE][-+][0-9]{1,3}|(?<=\.[0-9])[eE][0-9]{1,2})?"
    r"(?P<trailing>-?) ?(?P<after>[^0-9]{0,16})"
)
_SHAPES = {
    mark: re.compile(
        rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{group}'’ ][0-9]{{3}})+"
        r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})?"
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
    text = cell.replace("−", "-").replace("–", "-")
    bracketed = text.count("(") == text.count(")") == 1 and not re.search(r"[0-9].*\(|\).*[0-9]", text)
    if bracketed:
        text = text.replace("(", "").replace(")", "").strip()
    parts = _PARTS.fullmatch(text) if len(text) <= _LONGEST else None
    if not parts or not (affixes := _affixes(parts["before"].lower(), parts["after"].lower())):
        return None
    unit, scale = affixes
    signs = parts["sign"] + parts["inner"] + parts["trailing"] + "-" * bracketed
    if len(signs) > 1:
        return None
    point, comma = (
        Decimal(signs + parts["digits"].translate(_NOT_DIGITS[mark]) + (parts["power"] or "")).scaleb(
            scale, EXACT
        )
        if _SHAPES[mark].fullmatch(parts["digits"]) and (mark == "." or parts["digits"].count(",") < 2)
        else None
        for mark in ".,"
    )
    return None if point is None and comma is None else Written(point, comma, unit, scale > 0)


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
