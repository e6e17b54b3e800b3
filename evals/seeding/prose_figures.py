"""Wrong figures and dates in a true sentence, whose right ones the evidence holds."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from random import Random

from secondsource.evals.seeding import amounts
from secondsource.evals.seeding.corpus import Line
from secondsource.evals.seeding.drafts import Fault
from secondsource.evals.seeding.english import data, listed
from secondsource.tools.values.dates import Period, find_figures
from secondsource.tools.values.quantities import Quantity

Figure = Quantity | Period

# Dates with no year are only compared with each other, so any fixed day will do.
_ANY_DAY = date(2000, 12, 31)
_DIGITS = re.compile(r"\d(?:[\d,]*\d)?(?:\.\d+)?")
_ADDRESS = re.compile(r"\]\([^)]*\)|https?://\S+")
_FORMER = re.compile(r",? (?:up|down) from ")


def figure_faults(text: str, related: Sequence[Line], rng: Random) -> Iterator[Fault]:
    figures = _figures(text)
    for figure in figures:
        anchor = _stating(figure, related)
        if not anchor:
            continue
        true = text[figure.start : figure.end]
        if isinstance(figure, Period):
            wordings = _other_dates(true, figure, rng)
        else:
            wordings = _other_amounts(true, figure, text[figure.end :], rng)
        for kind, wording in wordings:
            false = text[: figure.start] + wording + text[figure.end :]
            wrong = next((f for f in _figures(false) if f.start == figure.start), None)
            if wrong and not _states(wrong, figure) and not _stating(wrong, related):
                yield Fault(kind, false, anchor.cited)
    yield from _stale(text, figures, related)


@lru_cache(maxsize=4096)
def _figures(text: str) -> list[Figure]:
    return find_figures(_ADDRESS.sub(lambda address: "_" * len(address[0]), text), _ANY_DAY)


def _states(claimed: Figure, held: Figure) -> bool:
    if isinstance(claimed, Quantity) and isinstance(held, Quantity):
        same = held.converted(claimed.unit) if held.unit else held
        return same is not None and claimed.covers(same.value)
    if isinstance(claimed, Quantity) or isinstance(held, Quantity):
        return False
    if claimed.year_given and held.year_given:
        return claimed.first <= held.first and held.last <= claimed.last
    first, last, start = ((day.month, day.day) for day in (claimed.first, claimed.last, held.first))
    return claimed.precision != "year" and held.precision != "year" and first <= start <= last


def _stating(figure: Figure, lines: Sequence[Line]) -> Line | None:
    return next((line for line in lines if any(_states(figure, f) for f in _figures(line.text))), None)


def _other_amounts(true: str, figure: Quantity, rest: str, rng: Random) -> Iterator[tuple[str, str]]:
    # "Over 400" does not make "over 500" false.
    if figure.ordinal or figure.unit == "clock" or figure.low is None or figure.high is None:
        return
    is_count = not figure.unit and figure.low == figure.high and re.match(r" (?:\w+ )?[a-z]+s\b", rest)
    kind = "wrong_count" if is_count else "changed_number"
    small = listed("small_numbers")
    if len(digits := _DIGITS.findall(true)) == 1:
        most = Decimal(99) if figure.unit == "%" and figure.value <= 100 else None
        value = Decimal(digits[0].replace(",", ""))
        wrong = amounts.changed(value, rng, most).quantize(value)
        if value != 1 and wrong != 1:
            yield kind, true.replace(digits[0], f"{wrong:,f}" if "," in true else f"{wrong:f}")
    elif true.lower() in small[2:-2]:
        word = small[small.index(true.lower()) + 2]
        yield kind, word.capitalize() if true[0].isupper() else word
    for old, new in data("prose")["unit_swaps"]:
        if re.search(old, true):
            yield "changed_unit", re.sub(old, new, true)
            return


def _other_dates(true: str, period: Period, rng: Random) -> Iterator[tuple[str, str]]:
    if period.relative or period.ambiguous or period.precision == "range":
        return
    months = listed("months")
    name = months[period.first.month - 1]
    if name in true and period.first.day <= 28 and period.first.month > 1:
        yield "changed_date", true.replace(name, rng.choice(months[: period.first.month - 1][-4:]))
    elif (year := str(period.first.year)) in true:
        yield "changed_date", true.replace(year, str(period.first.year - rng.randint(1, 2)))


def _stale(text: str, figures: Sequence[Figure], related: Sequence[Line]) -> Iterator[Fault]:
    """The former figure of "52, up from 40" is given as the present one."""
    former = _FORMER.search(text)
    if not former or re.search(r"[,;] ", text[former.end() :]):
        return
    amounts_only = [figure for figure in figures if isinstance(figure, Quantity)]
    old = next((figure for figure in amounts_only if figure.start == former.end()), None)
    new = next((figure for figure in reversed(amounts_only) if figure.end <= former.start()), None)
    if not old or not new or old.unit != new.unit or old.covers(new.value):
        return
    if (anchor := _stating(new, related)) and _stating(old, [anchor]):
        false = f"{text[: new.start]}{text[old.start : old.end]}{text[new.end : former.start()]}."
        yield Fault("stale_figure", false, f"That is the earlier figure: “{anchor.text}”")
