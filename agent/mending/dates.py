"""A true date, written as the author wrote the wrong one."""

import re
from datetime import date

from secondsource.agent.mending.wording import cased_like
from secondsource.tools.values.date_forms import vocabulary
from secondsource.tools.values.dates import Period, find_dates, parse_date

_PRECISIONS = ("day", "month", "quarter", "year")
_PART = re.compile(r"Q\d|\d+(?:st|nd|rd|th)?|[^\W\d]+")
_ISO = re.compile(r"\d{4}(?:-\d\d){1,2}")
# A date with no year, as ISO 8601 writes it: --02-17.
_NO_YEAR = "--"
_LEAP_YEAR = 2000


def period_in(text: str, today: date, lang: str) -> Period | None:
    """The date that is the whole of these words."""
    opener = "in " if lang == "en" else "en "
    found = find_dates(opener + text, today, lang)
    is_whole = len(found) == 1 and (found[0].start, found[0].end) == (len(opener), len(opener + text))
    return found[0] if is_whole else None


def restated_date(was: str, truth: str, today: date, lang: str) -> str | None:
    """None if the truth is coarser than the author's date, or a part of that date cannot be told."""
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
    names = vocabulary(lang)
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
