"""True statements and their false twins, through the local engine."""

from pathlib import Path

import pytest
from sample_brain import PASSES, explained, levels

pytestmark = pytest.mark.large_model


def twins():
    for line in Path(__file__).with_name("twins.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            expected, text = line.split(" | ", 1)
            allowed, _, reason = expected.partition(" ")
            yield pytest.param(text.replace("\\n", "\n"), set(map(int, allowed)), reason, id=text)


@pytest.mark.parametrize(("text", "allowed", "reason"), list(twins()))
def test_twin(check, text, allowed, reason):
    report = check(text)
    assert report.claims and None not in levels(report), explained(report)
    worst = max(report.claims, key=lambda claim: claim.level)
    assert worst.level in allowed, explained(report)
    assert not reason or worst.reason == reason, explained(report)
    assert report.decision == ("ship" if worst.level in PASSES else "block"), explained(report)
