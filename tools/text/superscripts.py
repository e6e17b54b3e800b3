"""Raised and lowered characters in plain text, written so that they never join the figure before them."""

import html
import re

TAGGED = re.compile(r"<(?P<tag>su[pb])>(?P<text>[^<>\[\]\n]{1,20})</(?P=tag)>", re.I)
"""A superscript or subscript in Markdown."""

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# A mark after a price, a year or any longer figure is far more often a footnote's.
_BASE_OF_A_POWER = re.compile(r"(?:(?<![\w$€£¥])(?<!\d[.,])\d|(?<![\d$€£¥.,])10|\b(?:[ckm]?m|ft|mi|R))$")
_EXPONENT = re.compile(r"[-−+]?\d{1,3}")
_CITATION = re.compile(r"\d{1,3}(?:\s?[,–-]\s?\d{1,3})*")
# A letter could be taken for a scale or a unit, unless it ends an ordinal.
_WOULD_JOIN = re.compile(r"[-−+.,]?\d|(?![aeo]$)[a-zA-Z]$")
# The rare character comes first, so that a search skips the rest of a text quickly.
_POWER_STARTS = re.compile(r"[⁰¹²³⁴-⁹⁺⁻](?<=\d.)")
_SMALL_FIGURE_STARTS = re.compile(r"[₀-₉¼-¾⅐-⅞](?<=\d.)")


def raised(text: str, before: str, is_link: bool = False) -> str:
    """A superscript as a power ("10³"), a citation ("$40[2]") or plain letters ("1st")."""
    mark = text.strip()
    if _EXPONENT.fullmatch(mark) and not is_link and _BASE_OF_A_POWER.search(before[-6:]):
        return text.replace(mark, mark.translate(_RAISED))
    if _CITATION.fullmatch(mark):
        return text.replace(mark, f"[{mark}]")
    return f"^{text}" if before[-1:].isdecimal() and _WOULD_JOIN.match(text.rstrip()) else text


def lowered(text: str, before: str) -> str:
    """A subscript. After a letter it stays plain, as "CO2" is typed."""
    return text.translate(_LOWERED) if before[-1:].isdecimal() else text


def written_out(tagged: re.Match[str]) -> str:
    """What a match of `TAGGED` reads as."""
    before = tagged.string[max(tagged.start() - 10, 0) : tagged.start()]
    write = raised if tagged["tag"].lower() == "sup" else lowered
    return write(html.unescape(tagged["text"]), before)


def set_apart(text: str) -> str:
    """Text that Unicode can normalise without making 103 of 10³, or 31/2 of 3½."""
    return _SMALL_FIGURE_STARTS.sub(r" \g<0>", _POWER_STARTS.sub(r"^\g<0>", text))
