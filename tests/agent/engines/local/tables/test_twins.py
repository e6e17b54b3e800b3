import re
from pathlib import Path

import pytest

MARK = re.compile(r"\{(.*?)\|(.*?)\}")


def lines(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    kept = (line for line in text.splitlines() if line and not line.startswith("#"))
    return [line.removeprefix("\\").replace("\\n", "\n") for line in kept]


def twins(check, line):
    return (check(MARK.sub(rf"\{side}", line)) for side in (1, 2))


@pytest.mark.parametrize("line", lines("twins.txt"))
def test_the_true_wording_ships_and_the_false_one_does_not(check, line):
    true, false = twins(check, line)
    assert [claim.level for claim in true.claims] == [1] * len(true.claims) != [], true.claims
    assert (true.decision, false.decision) == ("ship", "block")


@pytest.mark.large_model
@pytest.mark.parametrize("line", lines("unread.txt"))
def test_what_is_not_plain_is_neither_passed_nor_wrongly_refuted(check, line):
    true, false = twins(check, line)
    assert (true.hard_fails, [each.edit for each in true.findings if each.edit]) == (0, [])
    assert false.decision == "block"
