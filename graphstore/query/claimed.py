"""The claim's own words for an amount, a share or a change, read as what they cover."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from secondsource.schemas.errors import Unanswerable
from secondsource.tools.text.negation import Negation, is_negated
from secondsource.tools.text.words import word_lists, words
from secondsource.tools.values.quantities import Quantity, find_quantities

Direction = Literal["up", "down", "same"]
_HALF = Decimal("0.5")
_BARE_FRACTION = re.compile(
    r"\b(?:an?|one|two|three|four)[- ](?:third|quarter|fifth|sixth|eighth|tenth)s?$", re.I
)
_OUT_OF = re.compile(r"\s(?:in|out of)(?: every)?\s", re.I)
_ARTICLE = re.compile(r"\ban? ", re.I)
_SIGN = re.compile(r"([-+−])[$€£]?\d")


@dataclass(frozen=True)
class Change:
    direction: Direction | None
    """A multiple needs none."""
    size: Quantity | None = None
    """A multiple is in "x", even if it was given as a percentage of the baseline."""
    roughly: bool = False
    in_points: bool = False


def wording() -> dict[str, Any]:
    return word_lists(__package__, "answers")


def amount_in(answer: str) -> Quantity | None:
    """The one figure of an answer. A whole number covers what rounds to it, which for a count is itself."""
    named = wording()["counts"].get(" ".join(words(answer)))
    text = _readable(answer) if named is None else str(named)
    found = find_quantities(text)
    if not found and find_quantities(one := _ARTICLE.sub("1 ", text, count=1)):
        text, found = one, [quantity for quantity in find_quantities(one) if quantity.unit]
    if len(found) == 2 and (joined := _joined(*found)):
        found = [joined]
    if len(found) != 1 or _is_ruled_out(found[0], text):
        return None
    amount = found[0]
    if set(words(text[amount.end :])[:1]) & set(wording()["byte_units"]) and not amount.unit:
        amount = replace(amount, unit="byte")
    if amount.low == amount.high and amount.value:
        return replace(amount, low=amount.value - _HALF, high=amount.value + _HALF)
    return amount


def share_in(answer: str) -> Quantity | None:
    """The share that the words state, in percent."""
    said = " ".join(words(answer)).removeprefix("the ").removeprefix("a ").removesuffix(" of")
    if named := wording()["shares"].get(said):
        least, most = (Decimal(str(end)) for end in named)
        return Quantity(0, len(answer), least, least, most, "%", approximate=least != most)
    found = find_quantities(answer)
    if len(found) == 2 and _OUT_OF.fullmatch(answer[found[0].end : found[1].start]) and found[1].value:
        percent = 100 * found[0].value / found[1].value
        if found[0].approximate:
            low, high = (end and 100 * end / found[1].value for end in (found[0].low, found[0].high))
            return replace(found[0], value=percent, low=low, high=high, unit="%")
        slack = min(Decimal("2.5"), percent / 10, 50 / found[1].value)
        return Quantity(0, len(answer), percent, percent - slack, percent + slack, "%")
    amount = amount_in(answer)
    return amount if amount and amount.unit == "%" else None


def change_in(answer: str) -> Change:
    text, lists = _readable(answer), wording()
    size = amount_in(answer) if find_quantities(text) else None
    before = words(text[: size.start] if size else text)
    after = words(text[size.end :]) if size else []
    around = {*before, *after}
    directions: set[Any] = {name for name, said in lists["directions"].items() if around & set(said)}
    if size and (sign := _SIGN.search(text)) and size.low != size.value:
        directions.add("up" if sign[1] == "+" else "down")
        if size.value < 0:
            low, high = (None if end is None else -end for end in (size.high, size.low))
            size = replace(size, value=-size.value, low=low, high=high)
    unread = Unanswerable(f'"{answer}" does not read as one direction, with or without a size.')
    is_ruled_out = _is_ruled_out(size, text) if size else is_negated(text, Negation.EXCLUSION, "en")
    if len(directions) > 1 or is_ruled_out or (size is None and find_quantities(text)):
        raise unread
    direction = directions.pop() if directions else None
    if size and set(before[-1:]) & set(lists["levels"]):
        raise Unanswerable(f'"{answer}" gives a level, not the size of a change.')
    if size and size.unit == "%" and direction is None and _is_part(answer, size):
        low, high = (None if end is None else end / 100 for end in (size.low, size.high))
        size = replace(size, value=size.value / 100, low=low, high=high, unit="x")
    if (direction is None and (size is None or size.unit != "x")) or (direction == "same" and size):
        raise unread
    return Change(
        direction, size, bool(around & set(lists["about"])), bool(set(after) & set(lists["points"]))
    )


def _is_part(answer: str, size: Quantity) -> bool:
    after = words(answer[size.end :])[:1]
    return bool(set(words(answer)) & set(wording()["fractions"]) or set(after) & set(wording()["parts"]))


def _readable(answer: str) -> str:
    """Out of its sentence, "a quarter" needs an "of" to read as a fraction."""
    bare = answer.rstrip(" .")
    return f"{bare} of them" if _BARE_FRACTION.search(bare) else bare


def _is_ruled_out(amount: Quantity, text: str) -> bool:
    """Whether a negation stands outside the amount's own words."""
    return is_negated(f"{text[: amount.start]} {text[amount.end :]}", Negation.EXCLUSION, "en")


def _joined(large: Quantity, small: Quantity) -> Quantity | None:
    """One amount from "5 minutes 30 seconds"."""
    whole = large.converted(small.unit) if large.unit and large.unit != small.unit else None
    if whole is None or large.approximate or small.low is None or small.high is None:
        return None
    low, high = whole.value + small.low, whole.value + small.high
    return replace(small, start=large.start, value=whole.value + small.value, low=low, high=high)
