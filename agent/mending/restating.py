"""A true number or date, written as the author wrote the wrong one."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal

from secondsource.agent.mending.phrasing import cased_like, wording
from secondsource.tools.text.words import word_lists
from secondsource.tools.values import date_forms
from secondsource.tools.values.dates import Period, find_dates, parse_date
from secondsource.tools.values.numerals import Numeral, find_numerals, number_vocabulary
from secondsource.tools.values.quantities import Quantity, find_quantities, is_currency, nearest_reading

_DIGITS = re.compile(r"\d+(?:[.,]\d+| \d{3}(?!\d))*")
_SCALE_WORD = re.compile(r"([ -]?)([^\W\d]+)")
_MOST_EXTRA_PLACES = 4
_WORTH_SCALING = 10_000
_LARGEST = Decimal("1e18")
# How far the figure as written may lie from the truth.
_NEAR = Decimal("0.05")
_PRECISIONS = ("day", "month", "quarter", "year")
_PART = re.compile(r"Q\d|\d+(?:st|nd|rd|th)?|[^\W\d]+")
_ISO = re.compile(r"\d{4}(?:-\d\d){1,2}")
# A date with no year, as ISO 8601 writes it: --02-17.
_NO_YEAR = "--"
_LEAP_YEAR = 2000


def restated_amount(was: str, number: Decimal, unit: str, lang: str) -> str | None:
    """The number in the style of the figure that it replaces.

    `was` is one figure with its bound words. An empty unit is the figure's own.
    """
    if len(numerals := list(find_numerals(was, lang))) != 1 or abs(number) > _LARGEST:
        return None
    [numeral] = numerals
    if numeral.ordinal or numeral.unit == "clock" or (number < 0) != (numeral.value < 0):
        return None
    before, written, after = was[: numeral.start], was[numeral.start : numeral.end], was[numeral.end :]
    stated = Quantity(0, 0, numeral.value, None, None, numeral.unit)
    if not unit and (meant := nearest_reading(stated, written, number)) != stated:
        number *= stated.value / meant.value
    if unit and numeral.unit and unit != numeral.unit:
        if converted := Quantity(0, 0, number, None, None, unit).converted(numeral.unit):
            number = converted.value
        elif is_currency(unit) and is_currency(numeral.unit):
            written = _in_currency(written, numeral.unit, unit)
        else:
            return None
    spellings = list(_spellings(written, numeral, number, bool(before or after), lang))
    # The author's bound words stay if they can be true. A round figure that has none may need one.
    frames = [(before, after), ("", ""), (f"{wording(lang)['about']} ", "")]
    for opening, closing in frames:
        for spelling in spellings:
            found = find_quantities(now := f"{opening}{spelling}{closing}", lang)
            is_right = len(found) == 1 and found[0].covers(number) and _is_near(found[0], number)
            if is_right and (found[0].unit == (unit if is_currency(unit) and numeral.unit else numeral.unit)):
                return cased_like(was[:1], now) if was[:1].isalpha() else now
    return None


def _is_near(quantity: Quantity, number: Decimal) -> bool:
    return abs(quantity.value - number) <= _NEAR * abs(number)


def _in_currency(written: str, wrong: str, right: str) -> str:
    symbols = word_lists("secondsource.tools.values", "quantities")["currencies"]
    used = max((symbol for symbol in symbols[wrong] if symbol in written), key=len, default=None)
    return written.replace(used, right if used == wrong else symbols[right][0]) if used else written


def _spellings(written: str, numeral: Numeral, number: Decimal, is_bounded: bool, lang: str) -> Iterator[str]:
    """The most like the author's first."""
    digits = _DIGITS.search(written)
    if digits is None:
        yield from _for_words(written, numeral, number, is_bounded, lang)
        return
    head, tail, size = written[: digits.start()], written[digits.end() :], abs(number)
    if numeral.scale:
        power, tail = _rescaled(tail, numeral.scale, size, lang)
        size = size.scaleb(-power)
    for spelling in _in_digits(digits[0], numeral, size, is_bounded, lang):
        yield head + spelling + tail


def _in_digits(digits: str, numeral: Numeral, size: Decimal, is_bounded: bool, lang: str) -> Iterator[str]:
    """With the separators of the author's digits, and their precision before any finer one."""
    stated = abs(numeral.value).scaleb(-numeral.scale)
    # The last separator is a decimal point, unless the number is the same without it.
    is_decimal = Decimal(re.sub(r"\D", "", digits)) != stated
    fraction = re.search(r"([.,])(\d+)$", digits) if is_decimal else None
    places = len(fraction[2]) if fraction else 0
    if is_bounded and not places and stated:
        places = -max(0, min(int(stated.normalize().as_tuple().exponent), size.adjusted() - 1))
    if numeral.scale and size >= 100:
        places = min(places, 0)
    point = fraction[1] if fraction else "." if lang == "en" else ","
    grouping = re.search(r"\D", digits[: fraction.start()] if fraction else digits)
    usual_comma = "." if point == "," else ","
    comma = grouping[0] if grouping else "" if stated >= 1000 else usual_comma
    for place in range(places, max(places, 0) + _MOST_EXTRA_PLACES):
        is_pennies = place == 1 and not numeral.scale and is_currency(numeral.unit)
        for rounding in () if is_pennies else (ROUND_HALF_UP, ROUND_FLOOR, ROUND_CEILING):
            rounded = size.quantize(Decimal(1).scaleb(-place), rounding)
            yield f"{rounded:,f}".translate({ord(","): comma, ord("."): point})


def _rescaled(tail: str, power: int, size: Decimal, lang: str) -> tuple[int, str]:
    """€900k becomes €1.2M, not €1,200k."""
    word = _SCALE_WORD.match(tail)
    step, wanted = power // 3 - 1, max(size.adjusted(), 0) // 3
    families = [each for each in wording(lang)["scales"] if word and each[step : step + 1] == [word[2]]]
    if not word or not families or wanted > len(families[0]) or wanted == step + 1:
        return power, tail
    # Spanish millions take "de" before their noun, and thousands do not.
    if lang == "es":
        return power, tail
    name = families[0][wanted - 1] if size >= _WORTH_SCALING else ""
    return (3 * wanted, word[1] + name + tail[word.end() :]) if name else (0, tail[word.end() :])


def _for_words(written: str, numeral: Numeral, number: Decimal, is_bounded: bool, lang: str) -> Iterator[str]:
    spelt = _in_words(numeral.value.scaleb(-numeral.scale), lang, any_gender=True)
    stated = spelt and re.search(spelt.replace("-", "[- ]") + r"\b", written, re.I)
    if stated and not (numeral.unit == "%" and not _says_percent(written, lang)):
        head, tail = written[: stated.start()], written[stated.end() :]
        size = number.scaleb(-numeral.scale)
        for value in dict.fromkeys([size, *([size.to_integral_value(ROUND_HALF_UP)] * bool(numeral.unit))]):
            if words := _in_words(value, lang):
                yield head + words + tail
        yield from _spellings(
            f"{head}1{tail}",
            Numeral(0, 0, Decimal(1), unit=numeral.unit).scaled(numeral.scale),
            number,
            is_bounded,
            lang,
        )
    elif numeral.unit == "%" and lang == "en":
        yield from _spellings("1%", Numeral(0, 0, Decimal(1), unit="%"), number, is_bounded, lang)
    elif not numeral.unit and not numeral.spread and not written.endswith((" of", " de")):
        yield from filter(None, [_in_words(number, lang)])
        yield from _spellings("1", Numeral(0, 0, Decimal(1)), number, is_bounded, lang)


def _says_percent(written: str, lang: str) -> bool:
    return any(name in written for name in number_vocabulary(lang)["units"]["%"])


def _in_words(number: Decimal, lang: str, any_gender: bool = False) -> str:
    """Empty from a hundred up, where digits read better, and where Spanish would need the noun's gender."""
    lists = wording(lang)
    if number != number.to_integral_value() or not 0 < number < 100:
        return ""
    tens, ones = divmod(int(number), 10)
    if lang == "es" and ones == 1 and tens != 1 and not any_gender:
        return ""
    if number < len(lists["numbers"]):
        return str(lists["numbers"][int(number)])
    return str(lists["tens"][tens - 2] + (lists["tens_joiner"] + lists["numbers"][ones] if ones else ""))


def period_in(text: str, today: date, lang: str) -> Period | None:
    """The date that is the whole of these words."""
    opener = "in " if lang == "en" else "en "
    found = find_dates(opener + text, today, lang)
    is_whole = len(found) == 1 and (found[0].start, found[0].end) == (len(opener), len(opener + text))
    return found[0] if is_whole else None


def restated_date(was: str, truth: str, today: date, lang: str) -> str | None:
    """The true date in the style of the one that it replaces.

    None if the truth is coarser than the author's date, or a part of that date cannot be told.
    """
    has_year = not truth.startswith(_NO_YEAR)
    truth = truth if has_year else f"{_LEAP_YEAR}{truth[1:]}"
    stated, true = period_in(was, today, lang), parse_date(truth, today) or period_in(truth, today, "en")
    if not stated or not true or stated.relative or stated.ambiguous:
        return None
    if (stated.precision, true.precision) == ("season", "year"):
        return re.sub(rf"\b{stated.first.year}\b", truth, was)
    if not {stated.precision, true.precision} <= {*_PRECISIONS}:
        return None
    if _PRECISIONS.index(true.precision) > _PRECISIONS.index(stated.precision):
        return None
    new = true.first
    year = new.year if has_year and true.year_given else stated.first.year
    if _ISO.fullmatch(was):
        return f"{year}{new.isoformat()[4 : len(was)]}"
    if re.search(r"\d[/.]\d", was):
        return None
    now = _PART.sub(lambda part: _restated_part(part[0], stated, new, year, lang), was)
    written = period_in(now, today, lang)
    return now if written and now != was and _holds(written, new) else None


def _restated_part(word: str, stated: Period, new: date, year: int, lang: str) -> str:
    names = date_forms.date_vocabulary(lang)
    if re.fullmatch(r"Q\d", word):
        return f"Q{(new.month + 2) // 3}"
    if re.fullmatch(r"\d{4}", word):
        return str(year)
    if word[0].isdigit():
        return f"{new.day:0{2 if word[0] == '0' else 1}}{'' if word.isdigit() else _suffix(new.day)}"
    if word.lower() in (spellings := names["months"][stated.first.month - 1]):
        return cased_like(word, names["months"][new.month - 1][0 if word.lower() == spellings[0] else -1])
    if word.lower() in names["ordinals"] and stated.precision == "quarter":
        return cased_like(word, names["ordinals"][(new.month - 1) // 3])
    return word


def _holds(written: Period, day: date) -> bool:
    first, last, ours = ((each.month, each.day) for each in (written.first, written.last, day))
    return first <= ours <= last


def _suffix(day: int) -> str:
    return "th" if 10 < day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
