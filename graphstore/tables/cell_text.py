"""One spelling for texts that differ only in how they were typed or saved."""

import re
import unicodedata

from secondsource.tools.text.words import STRAIGHT_QUOTES

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SPACES = dict.fromkeys([0xA0, 0x2007, 0x2009, 0x202F, 0x3000], ord(" "))
_PLAIN = {**_FULL_WIDTH, **_SPACES, **STRAIGHT_QUOTES}
# Control characters other than white space, soft hyphens, marks of direction and lone surrogates.
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff]")
# How exports keep a spreadsheet from dropping leading zeros.
_PROTECTED = re.compile('="([^"]*)"')


def clean(cell: str) -> str:
    """Runs of spaces stay, so that distinct values number what the user's own tools count."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _UNSEEN.sub("", cell).translate(_PLAIN)).replace("\r\n", "\n")
    cell = cell.strip()
    return protected[1].strip() if (protected := _PROTECTED.fullmatch(cell)) else cell


def clean_row(row: list[str]) -> list[str]:
    """Most rows need only trimming, which is several times quicker."""
    whole = "".join(row)
    is_plain = whole.isascii() and whole.isprintable() and '="' not in whole
    return list(map(str.strip if is_plain else clean, row))
