"""Dates such as 03/04/2026, which English writes both day first and month first."""

import re
from collections.abc import Sequence
from datetime import date

from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.text.words import spells
from secondsource.tools.values.dates import parse_date

_IN_DIGITS = re.compile(r"(?<![\w/.-])\d\d?([-/.])\d\d?\1\d{2,4}\b")
_CURE = "Write the month as a word, or the date as YYYY-MM-DD."


def date_warnings(claims: Sequence[Claim], today: date) -> tuple[str, ...]:
    dates = dict.fromkeys(written for claim in claims for written in _ambiguous(claim, today, "en"))
    return tuple(f"{_problem(written)} {_CURE}" for written in dates)


def without_guessed_dates(verdict: Verdict, claim: Claim, today: date, lang: str) -> Verdict:
    """A verdict on such a date stands only where the evidence writes the date in the same way."""
    quoted = " ".join(receipt.quote for receipt in verdict.receipts)
    guessed = [written for written in _ambiguous(claim, today, lang) if not spells(quoted, written)]
    if verdict.level is None or not guessed:
        return verdict
    notes = tuple(map(_problem, guessed))
    return Verdict(level=Level.UNVERIFIED, reason=Reason.AMBIGUOUS, notes=notes, cure=_CURE)


def _ambiguous(claim: Claim, today: date, lang: str) -> list[str]:
    written = (found[0] for found in _IN_DIGITS.finditer(claim.text))
    return [each for each in written if (period := parse_date(each, today, lang)) and period.ambiguous]


def _problem(written: str) -> str:
    return f"“{written}” can be read day first or month first."
