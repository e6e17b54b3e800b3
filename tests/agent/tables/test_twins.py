import re
from pathlib import Path

import pytest

LINES = [
    line.removeprefix("\\").replace("\\n", "\n")
    for line in Path(__file__).with_name("twins.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]
MARK = re.compile(r"\{(.*?)\|(.*?)\}")


@pytest.mark.parametrize("line", LINES)
def test_the_true_wording_ships_and_the_false_one_does_not(check, line):
    true, false = (check(MARK.sub(rf"\{side}", line)) for side in (1, 2))
    assert [claim.level for claim in true.claims] == [1] * len(true.claims) != [], true.claims
    assert true.decision == "ship"
    assert false.decision == "block"
