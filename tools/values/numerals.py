"""Single numbers in digits or words, with their sign, scale and unit."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from text_to_num import alpha2digit, text2num

from secondsource.tools.text.phrases import Contexts, any_of, ending_at, word_after, word_before
from secondsource.tools.text.words import word_lists

_HALF = Decimal("0.5")
_LONGEST_NUMBER_IN_WORDS = 14
_VULGAR = {"½": _HALF, "¼": Decimal("0.25"), "¾": Decimal("0.75")}
_START = re.compile(r"(?<![\w])(?<!\d[.,])\.?\d|(?<=[A-Z]{3})\d|[½¼¾]|\b[^\W\d_]+")
_GROUPED = (
    r"[1-9]\d{0,2}(?:,\d{2}){0,6}(?:,\d{3})+(?:\.\d+)?"
    r"|[1-9]\d{0,2}(?:\.\d{3})+,\d+|[1-9]\d{0,2}(?:\.\d{3}){2,}"
)
_GAPS = r"[1-9]\d{0,2}(?:[ \xa0\u202f\u2009]\d{3})+(?!\d)"
# A space is a thousands mark in English only where the digits are no row of numbers, nor "3 500-ml cans".
_SPACED = rf"(?<!\d ){_GAPS}(?:\.\d+)?(?! \d{{1,3}}\b|[%-]|,\d)"
_DIGITS = {
    "en": re.compile(rf"(?:{_GROUPED}|{_SPACED}|\d*\.\d+|\d+)(?!\d|\.\d)"),
    "es": re.compile(rf"(?:{_GROUPED}|{_GAPS}(?:,\d+)?|\d+(?:[.,]\d+)?)(?!\d|\.\d)"),
}
_TEN_TO_THE = r"10(⁻?[⁰¹²³⁴-⁹]{1,2}(?![⁰¹²³⁴-⁹])|\^[-−]?\d{1,2}(?!\.?\d))"
_POWER_OF_TEN = re.compile(_TEN_TO_THE)
_TIMES_A_POWER = re.compile(rf" ?[×x·*] ?{_TEN_TO_THE}")
# It may as well be a figure with a footnote, so neither it nor its parts are read as numbers.
_OTHER_POWER = re.compile(rf"(?!{_TEN_TO_THE})(?:\d|10)(?:[⁰¹²³⁴-⁹⁻]|\^[-−]?\d)|(?<=\d\^)|(?<=\d\^[-−])")
_LIST_COMMA = re.compile(r"(?<=\d,)\d")
_CLOCK = re.compile(r"([01]?\d|2[0-4])(?::([0-5]\d)(?::[0-5]\d)?)?(?:\s?([ap])(?:m\b|\.m\.))?(?![\w:])", re.I)
_ORDINAL_ENDING = re.compile(r"(?:st|nd|rd|th|\.?[ºª]|\.?er)(?!\w)")
_SPELLED_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th|\.?[ºªᵉ].*)")
_SLASH_FRACTION = re.compile(r"([1-9])/([2-9]|10)(?= (?:of|de)\b)")
_NAME_PREFIX = re.compile(r"\b[A-Z]\w*[A-Z]-$|\b[A-Z]-$|://\S*$")
_MINUS = re.compile(r"(?<![\w%)\]-])(?<![\d%] )[-−–]$")
_WORD = re.compile(r"[\s-]?([^\W\d_]+)")


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    value: Decimal
    slack: Decimal = Decimal(0)
    """How far a true value may lie from `value` and still round to it."""
    unit: str = ""
    scale: int = 0
    """The power of ten that a word such as "million" supplied."""
    ordinal: bool = False
    spread: tuple[Decimal, Decimal] | None = None
    """What a vague phrase such as "hundreds" covers."""

    def scaled(self, power: int) -> "Numeral":
        slack = (self.slack or _HALF) * 10**power if power > 2 else self.slack
        return replace(self, value=self.value * 10**power, slack=slack, scale=self.scale + power)

    def measured_in(self, unit: str) -> "Numeral":
        """The numeral with a unit. A measure is rounded, unlike a count."""
        return replace(self, unit=unit, slack=self.slack or _HALF)


def find_numerals(text: str, lang: str) -> Iterator[Numeral]:
    reader, done = _reader(lang), 0
    starts = {found.start() for pattern in (_START, _LIST_COMMA) for found in pattern.finditer(text)}
    for start in sorted(starts):
        if start >= done and (numeral := reader.read(text, start)):
            yield replace(numeral, start=max(numeral.start, done))
            done = numeral.end


def number_vocabulary(lang: str) -> dict[str, Any]:
    lists: dict[str, Any] = word_lists(__package__, "quantities")["es" if lang == "es" else "en"]
    return lists


def _key(phrase: str) -> str:
    return " ".join(phrase.lower().split())


def _by_spelling(*tables: dict[str, list[str]]) -> dict[str, str]:
    return {_key(form): name for table in tables for name, forms in table.items() for form in forms}


@lru_cache(maxsize=50_000)
def _spelled(phrase: str, lang: str) -> tuple[Decimal, bool] | None:
    """The value of a number in words, and whether it is an ordinal."""
    if phrase in number_vocabulary(lang)["other_ordinals"]:
        return Decimal(number_vocabulary(lang)["other_ordinals"][phrase]), True
    try:
        return Decimal(text2num(phrase, lang)), False
    except ValueError:
        digits = alpha2digit(phrase, lang, threshold=0)
    if ordinal := _SPELLED_ORDINAL.fullmatch(digits):
        return Decimal(ordinal[1]), True
    return (Decimal(digits.replace(",", ".")), False) if re.fullmatch(r"\d+[.,]\d+", digits) else None


def _decimal(digits: str, lang: str) -> Decimal:
    digits = "".join(digits.split())
    marks = re.findall("[.,]", digits)
    grouping = r"[1-9]\d{0,2}\.\d{3}" if lang == "es" else r"\d+,\d{3}"
    if not marks or marks.count(marks[-1]) > 1 or re.fullmatch(grouping, digits):
        return Decimal(re.sub("[.,]", "", digits))
    whole, _, fraction = digits.rpartition(marks[-1])
    return Decimal(f"{re.sub('[.,]', '', whole)}.{fraction}")


def _rounded(start: int, end: int, value: Decimal) -> Numeral:
    places = int(value.as_tuple().exponent)
    return Numeral(start, end, value, _HALF.scaleb(places) if places < 0 else Decimal(0))


def _with_power_of_ten(text: str, numeral: Numeral) -> Numeral:
    """10³ is a thousand, and 2.5 × 10⁶ is as precise as 2.5 million."""
    power = _POWER_OF_TEN.match(text, numeral.start) or _TIMES_A_POWER.match(text, numeral.end)
    if power is None:
        return numeral
    exponent = int(unicodedata.normalize("NFKC", power[1]).lstrip("^").replace("−", "-"))
    if power.start() == numeral.start:
        return Numeral(numeral.start, power.end(), Decimal(10) ** exponent)
    value, slack = (each * Decimal(10) ** exponent for each in (numeral.value, numeral.slack or _HALF))
    return Numeral(numeral.start, power.end(), value, slack)


def _share(start: int, end: int, part: Decimal) -> Numeral:
    return Numeral(start, end, part * 100, min(Decimal("2.5"), part * 10), "%")


class _NumeralReader:
    def __init__(self, lang: str) -> None:
        shared = word_lists(__package__, "quantities")
        self.lang, self.words = lang, number_vocabulary(lang)
        words, of = self.words, any_of(self.words["of"])
        self.units = _by_spelling(shared["currencies"], shared["symbols"], words["units"])
        self.scales = {_key(word): power for word, power in words["scales"].items()}
        self.idioms = Contexts(words["idioms"])
        signs = "|".join(re.escape(sign) for signs in shared["currencies"].values() for sign in signs)
        self.currency = re.compile(rf"(?<![A-Za-z])({signs})\s?[-−]?$")
        self.minus = re.compile(rf"\b{any_of(words['minus'])}\s$", re.I)
        self.scale = re.compile(rf"[\s-]?({any_of(self.scales)}|mm\b)(?![²³/])", re.I)
        self.unit = re.compile(rf"(?:(?P<of>\s{of}\s)|[\s-])?(?P<unit>{any_of(self.units)})", re.I)
        self.phrase = re.compile(any_of([*words["counts"], *words["vague"], *words["multiples"]]), re.I)
        self.half = re.compile(any_of(words["half"]), re.I)
        self.and_a_half = re.compile(rf"[\s-]{any_of(words['and_a_half'])}", re.I)
        self.denominator = re.compile(rf"[\s-]({'|'.join(words['denominators'])})s?\b", re.I)
        self.of_a = re.compile(rf"(?:\s{of})?(?:[\s-]{any_of(words['articles'])})?", re.I)
        self.bound = re.compile(rf"\b{any_of(p for ps in words['bounds'].values() for p in ps)}\s$", re.I)

    def read(self, text: str, at: int) -> Numeral | None:
        if not text[at].isalpha():
            return self._digits(text, at)
        numeral = self._phrase(text, at) or self._half(text, at) or self._words(text, at)
        if numeral is None or self.idioms.hold(text, at):
            return None
        return self._signed(text, numeral)

    def _digits(self, text: str, at: int) -> Numeral | None:
        if text[at] in _VULGAR:
            return self._part_of(text, at, at + 1, _VULGAR[text[at]])
        if (clock := _CLOCK.match(text, at)) and (clock[2] or clock[3]):
            hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "p") if clock[3] else int(clock[1])
            return Numeral(at, clock.end(), hour + Decimal(clock[2] or 0) / 60, unit="clock")
        if slash := _SLASH_FRACTION.match(text, at):
            return self._part_of(text, at, slash.end(), Decimal(slash[1]) / Decimal(slash[2]))
        digits = _DIGITS[self.lang].match(text, at)
        currency = ending_at(self.currency, text, at)
        if not digits or ending_at(_NAME_PREFIX, text, at) or (text[at - 1 : at].isalpha() and not currency):
            return None
        numeral = _rounded(at, digits.end(), _decimal(digits[0], self.lang))
        if ending := _ORDINAL_ENDING.match(text, numeral.end):
            return replace(numeral, end=ending.end(), ordinal=True)
        if not currency and _OTHER_POWER.match(text, at):
            return None
        numeral = _with_power_of_ten(text, numeral)
        if part := _VULGAR.get(text[numeral.end : numeral.end + 1]):
            numeral = Numeral(at, numeral.end + 1, numeral.value + part, _HALF / 4)
        if currency:
            numeral = replace(numeral, start=currency.start()).measured_in(self.units[_key(currency[1])])
        numeral = self._with_suffixes(text, numeral)
        if text[numeral.end : numeral.end + 1].isalpha() and not numeral.unit:
            return None
        if currency and currency[0].endswith(("-", "−")):
            return replace(numeral, value=-numeral.value)
        return self._signed(text, numeral)

    def _signed(self, text: str, numeral: Numeral) -> Numeral:
        sign = ending_at(_MINUS, text, numeral.start) or ending_at(self.minus, text, numeral.start)
        return replace(numeral, start=sign.start(), value=-numeral.value) if sign else numeral

    def _phrase(self, text: str, at: int) -> Numeral | None:
        found = self.phrase.match(text, at)
        phrase = _key(found[0]) if found else ""
        end = found.end() if found else at
        if phrase in self.words["multiples"]:
            times = Decimal(str(self.words["multiples"][phrase]))
            return Numeral(at, end, times, times / 10, "x")
        if phrase in self.words["counts"]:
            return self._with_unit(text, Numeral(at, end, Decimal(self.words["counts"][phrase])))
        if phrase in self.words["vague"]:
            value, low, high = map(Decimal, self.words["vague"][phrase])
            numeral = self._with_suffixes(text, Numeral(at, end, value))
            return replace(numeral, spread=(low * 10**numeral.scale, high * 10**numeral.scale))
        return None

    def _half(self, text: str, at: int) -> Numeral | None:
        found = self.half.match(text, at)
        return self._part_of(text, at, found.end(), _HALF) if found else None

    def _part_of(self, text: str, start: int, end: int, part: Decimal) -> Numeral:
        """A fraction is a percentage, unless it is of a scale or a unit: "half a million"."""
        link = self.of_a.match(text, end)
        whole = Numeral(start, link.end() if link else end, part, part / 10)
        amount = self._with_suffixes(text, whole)
        return _share(start, end, part) if amount == whole else amount

    def _words(self, text: str, at: int) -> Numeral | None:
        first = _WORD.match(text, at)
        if first is None:
            return None
        is_article = first[1].lower() in self.words["articles"]
        numeral = Numeral(at, first.end(), Decimal(1)) if is_article else self._spelled_out(text, at)
        if numeral is None or numeral.ordinal:
            return numeral
        if fraction := self._fraction(text, numeral):
            return fraction
        if is_article and word_after(text, numeral.end).lower() in self.scales:
            rest = self._spelled_out(text, numeral.end + 1)
            numeral = replace(rest, start=at) if rest else numeral
        full = self._with_suffixes(text, numeral)
        if not is_article or full.value != 1:
            return full
        # "A year" is a rate or a vague span more often than a count.
        is_count = full.unit in ("decade", "century") or (full.unit and ending_at(self.bound, text, at))
        return full if is_count else None

    def _spelled_out(self, text: str, at: int) -> Numeral | None:
        """The longest number in words here, up to but not including a final "million"."""
        best, end = None, at
        for _ in range(_LONGEST_NUMBER_IN_WORDS):
            word = _WORD.match(text, end)
            if word is None:
                break
            end, name = word.end(), word[1].lower()
            if best and (name in self.words["number_joiners"] or self.scales.get(name, 0) > 3):
                continue
            spelled = _spelled(_key(text[at:end]), self.lang) if len(name) > 2 or best else None
            if spelled is None or (spelled[1] and best and best.value < 20) or self.scales.get(name, 0) > 3:
                break
            best = replace(_rounded(at, end, spelled[0]), ordinal=spelled[1])
        return best

    def _fraction(self, text: str, numerator: Numeral) -> Numeral | None:
        found = self.denominator.match(text, numerator.end)
        parts = self.words["denominators"].get(found[1].lower(), 0) if found else 0
        if not found or numerator.value >= parts:
            return None
        # "A third" may be an ordinal and "three quarters" a length of time.
        plain = found[0][0] == "-" or (found[0].endswith("s") and parts != 4)
        following = word_after(text, found.end()).lower()
        led = word_before(text, numerator.start).lower() in self.words["before_fraction"]
        if plain or led or following in self.words["of"] or following in self.scales:
            return self._part_of(text, numerator.start, found.end(), numerator.value / parts)
        return None

    def _with_suffixes(self, text: str, numeral: Numeral) -> Numeral:
        numeral = self._with_half(text, numeral)
        while (found := self.scale.match(text, numeral.end)) and (power := self._power(text, found, numeral)):
            numeral = replace(numeral.scaled(power), end=found.end())
        return self._with_half(text, self._with_unit(text, numeral))

    def _with_half(self, text: str, numeral: Numeral) -> Numeral:
        found = self.and_a_half.match(text, numeral.end)
        if found is None:
            return numeral
        half = _HALF * 10**numeral.scale
        return replace(numeral, end=found.end(), value=numeral.value + half, slack=half / 5)

    def _power(self, text: str, found: re.Match[str], numeral: Numeral) -> int:
        word = found[1]
        power: int = self.scales.get(_key(word), 6)
        if power <= numeral.scale:
            return 0
        if len(word) > 1 and word.lower() != "mm":
            return power
        attached = found[0] == word
        if numeral.unit:
            return power if attached or not text.startswith("-", found.end()) else 0
        # "5m users" is millions, "5m wide" is metres.
        counted = re.fullmatch(r"\w+[^s]s|people", word_after(text, found.end()))
        return power if word == "M" or (attached and (word in "kKBT" or (word == "m" and counted))) else 0

    def _with_unit(self, text: str, numeral: Numeral) -> Numeral:
        found = self.unit.match(text, numeral.end)
        if found is None or (found["of"] and not numeral.scale) or found["unit"] in ("G", "H"):
            return numeral
        unit = self.units.get(_key(found["unit"]), "")
        if not unit or (numeral.unit and not (len(unit) == 3 and unit.isupper() and unit.isalpha())):
            return numeral
        # In "$5 $6" the second sign opens the next amount.
        if unit.isupper() and text[found.end() : found.end() + 1].isdigit():
            return numeral
        return replace(numeral.measured_in(unit), end=found.end())


@cache
def _reader(lang: str) -> _NumeralReader:
    return _NumeralReader("es" if lang == "es" else "en")
