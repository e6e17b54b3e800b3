"""Small words that change what a statement is about are not read past."""

import pytest
from sample_bakery import write

from secondsource import Checker, Settings

pytestmark = pytest.mark.large_model

SALES = "id,status,total\n1,paid,100\n2,paid,250\n3,refunded,40\n"
PAGES = {
    "Quarn.md": '---\ntitle: Quarn\nbuys_from: "[[Ostle]]"\nlicenses_to: "[[Ostle]]"\n---\n',
    "Ostle.md": "---\ntitle: Ostle\n---\n",
}


@pytest.mark.parametrize("figure", [390, 40])
@pytest.mark.parametrize(
    "words", ["including refunded orders", "with refunded orders included", "with refunded orders"]
)
def test_rows_that_are_included_are_no_filter(words, figure):
    with Checker(tables=[{"name": "orders", "csv": SALES}], engine="local", settings=Settings()) as checker:
        assert [each.level for each in checker.check(f"Revenue {words} was {figure}.").claims] == [3]


def test_a_keys_from_or_to_is_part_of_its_meaning(tmp_path):
    said = [
        "Quarn buys from Ostle.",
        "Quarn licenses to Ostle.",
        "Quarn bought Ostle.",
        "Quarn licenses from Ostle.",
    ]
    with Checker(write(tmp_path, PAGES), engine="local", settings=Settings()) as checker:
        assert [checker.check(each).decision for each in said] == ["ship", "ship", "block", "block"]
