"""What a header says: its unit, its scale and the kind of thing under it."""

import re
from functools import cache
from typing import Any

from secondsource.tools.text.words import fold, word_lists, words

CENT = "cent"
"""The unit of hundredths of a currency. That currency stands before it if it is known: "EUR cent"."""
HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
"""Between the words of a name such as netSales."""
_ASIDE = re.compile(r"[(\[]([^)\]]*)[)\]]|(?:,| in |_in_)([^,()\[\]]*)$", re.IGNORECASE)
_TOKEN = re.compile(r"[a-z]{0,2}\$|[%€£¥₹₩]|°[cf]|km/h|[^\W_]+")
_POWER = r"(?:1(?:[,.' ]?000){1,3}|000(?:[,.' ]?000){1,2}|10\^[369])(?![,.]?[0-9])"
_MONEY = r"(?:[a-z]{0,2}\$|[€£¥₹₩]|(?!per)[a-z]{3}\b|dollars|euros|pounds)"
# A power of ten is a scale after a sign of multiplication, or where only a currency stands beside it.
_MULTIPLIER = re.compile(
    rf"(?<![a-z0-9])[x×*] ?(?P<times>{_POWER})"
    rf"|(?:[(\[]|\bin )(?P<before>{_MONEY})? ?'?(?P<power>{_POWER})'?s?"
    rf"(?: of)? ?(?P<after>{_MONEY})?(?=[)\].]|$)"
)
_PREFIXED = re.compile(r"(?<![a-z])(k|t|m|mn|mio|bn)([a-z]{3}\b|\$)")
_SCALE_WORDS = {3: "thousand", 6: "million", 9: "billion"}
_LONGEST_HEADER = 300


def sheet_words(section: str) -> Any:
    """A section of data/sheets.toml."""
    return word_lists(__package__, "sheets")[section]


@cache
def currencies() -> dict[str, str]:
    listed = word_lists("secondsource.tools.values", "quantities")["currencies"]
    return {sign.lower(): code for code, signs in listed.items() for sign in signs}


@cache
def unit_spellings() -> dict[str, str]:
    lists = word_lists("secondsource.tools.values", "quantities")
    spellings = {
        fold(spelling): unit
        for group in (lists["en"]["units"], lists["symbols"])
        for unit, listed in group.items()
        for spelling in listed
    }
    more: dict[str, str] = sheet_words("headers")["more_units"]
    return spellings | currencies() | more


def unit_and_scale(header: str) -> tuple[str, int]:
    """The unit of a column of numbers, and the power of ten in which it is given."""
    text = _spelled_out(header)
    tokens = _TOKEN.findall(text)
    aside = _TOKEN.findall(" ".join(part for found in _ASIDE.findall(text) for part in found))
    money = next((currencies()[token] for token in reversed(tokens) if token in currencies()), "")
    if (hundredth := _hundredth(tokens, aside, bool(money) or _names_money(header))) is not None:
        return f"{money or hundredth} {CENT}".strip(), 0
    scale, scale_word = _scale(tokens, aside, bool(money), _names_money(header))
    if money and "%" not in tokens:
        return money, scale
    if "per" in tokens and not {"cent", "%"}.intersection(tokens):
        # "Cost per km" is not in kilometres.
        tokens = tokens[: tokens.index("per")]
        aside = [] if "per" in aside else aside
    return _unit([token for token in tokens if token != scale_word], aside), scale


def hints_at_scale(header: str) -> bool:
    """Whether it may state a scale that is not read as one: `Crop (1000 t)`, `sales_m`."""
    text = _spelled_out(header)
    has_letter = _names_money(header) and re.search(r" (?:m|mm)$", text)
    has_power = re.search(rf"(?:[(\[]|\bin ){_POWER}", text)
    return bool(has_letter or has_power or "(k)" in header) and not unit_and_scale(header)[1]


def _spelled_out(header: str) -> str:
    """In lower case, with the scales of `kUSD` and `x1000` as words of their own."""
    text = fold(HUMP.sub(" ", header[-_LONGEST_HEADER:])).replace("_", " ")
    text = _PREFIXED.sub(_without_prefix, _MULTIPLIER.sub(_as_scale_word, text))
    return re.sub("(?<!km)/", " per ", text)


def _as_scale_word(found: re.Match[str]) -> str:
    power, unit = found["times"] or found["power"], found["before"] or found["after"] or ""
    if unit and unit not in unit_spellings():
        return found[0]
    zeros = int(power[-1]) if "^" in power else power.count("0")
    return f"({_SCALE_WORDS[zeros]} {unit})"


def _without_prefix(found: re.Match[str]) -> str:
    prefix, currency = found.groups()
    if currency not in currencies() or found[0] in currencies() or found[0] == "t$":
        return found[0]
    # The T of TEUR is for the German Tausend.
    return f"{'k' if prefix == 't' else prefix} {currency}"


def _names_money(header: str) -> bool:
    return mentions(header, "money") or mentions(header, "prices")


def _hundredth(tokens: list[str], aside: list[str], is_money: bool) -> str | None:
    """None unless the amounts are in cents or the like. Then their currency, if the word tells it."""
    hundredths: dict[str, str] = sheet_words("headers")["hundredths"]
    own = tokens[: tokens.index("per")] if "per" in tokens else tokens
    return next(
        (hundredths[token] for token in own if token in hundredths and (is_money or token in aside)), None
    )


def _scale(tokens: list[str], aside: list[str], has_currency: bool, names_money: bool) -> tuple[int, str]:
    scales = sheet_words("headers")["scales"]
    for at, token in enumerate(tokens):
        before = tokens[max(at - 1, 0) : at]
        if token not in scales or (before and (before[0] == "per" or before[0].isdigit())):
            continue
        by_money = has_currency and any(near in currencies() for near in tokens[max(at - 1, 0) : at + 2])
        # Alone, "m" is metres and "B" a variant.
        is_short_for_one = names_money and (token == "k" or (aside == [token] and token != "b"))
        plain = len(token) > 2 or token in ("bn", "mn") or is_short_for_one
        if by_money or (plain and (token in aside or (at == len(tokens) - 1 and at > 0))):
            return scales[token], token
    return 0, ""


def _unit(tokens: list[str], aside: list[str]) -> str:
    spellings, doubtful = unit_spellings(), sheet_words("headers")["doubtful_units"]
    aside = [token for token in aside if token in tokens]
    if " ".join(aside) in spellings:
        return spellings[" ".join(aside)]
    if any(spellings.get(token) == "%" for token in tokens):
        return "%"
    bare = [token for token in tokens if token not in aside]
    for phrase in (" ".join(bare[-2:]), *bare[-1:], *bare[:1]):
        if phrase in spellings and phrase not in doubtful and len(phrase) > 1:
            return spellings[phrase]
    return ""


def mentions(header: str, listed: str) -> bool:
    """Whether a header has a word of one of the lists under [headers]."""
    return not set(words(HUMP.sub(" ", header))).isdisjoint(sheet_words("headers")[listed])
