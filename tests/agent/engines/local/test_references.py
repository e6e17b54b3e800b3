"""How claims are worded with no brain. A pronoun is spelled out only where nothing else could be meant."""

import pytest

from secondsource import Checker


@pytest.mark.parametrize(
    ("text", "last_claim"),
    [
        ("Ida Renn opened the shop in 1968. She sold her van in 1974.", "Ida Renn sold her van in 1974"),
        ("Corvel opened in 1968. It closed in 1974.", "Corvel closed in 1974"),
        ("Corvel lost a van in 1968. The police found it in 1974.", "The police found it in 1974"),
        ("Corvel hired Mr. Dorn in 1968.", "Corvel hired Mr. Dorn in 1968"),
        ("The board will vote on 9 July.", "The board will vote on 9 July"),
        ("One guest ordered three tarts. They paid in cash.", "They paid in cash"),
        ("Corvel opened in 1968. It was reported that 40 staff left.", "It was reported that 40 staff left"),
    ],
)
def test_wording(text, last_claim):
    with Checker(engine="local") as checker:
        assert checker.extract(text).claims[-1].text == last_claim
