from datetime import date

import pytest

from secondsource.agent.claims.ambiguous_dates import without_guessed_dates
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Receipt, Verdict


@pytest.mark.parametrize(
    ("quote", "lang", "level"), [("3 April 2026", "en", 3), ("03/04/2026", "en", 2), ("3 de abril", "es", 2)]
)
def test_no_verdict_rests_on_a_guess_at_a_date_with_two_readings(quote, lang, level):
    receipt = Receipt(path="source", stance="confirms", source="call.txt", quote=quote)
    claim = Claim(start=0, end=10, text="03/04/2026")
    verdict = without_guessed_dates(Verdict(level=2, receipts=(receipt,)), claim, date(2026, 6, 1), lang)
    assert verdict.level == level
