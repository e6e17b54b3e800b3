import json
from types import SimpleNamespace

import pytest

from secondsource.tool.handler import as_text


@pytest.mark.large_model
def test_fifty_claims_with_three_faults_take_few_tokens(open_tool):
    amounts = {501: 100, 502: 60, 503: 40, 504: 150, 505: 50, 506: 20, 507: 70, 508: 10}
    true = [f"Booking {key} was for ${amount}." for key, amount in amounts.items()] * 6
    false = ["We took eight bookings in 2025.", "We have nine ports.", "Tobias Renquist founded Brindlecask."]
    answer = open_tool().call("fact_check", {"text": "\n\n".join([*true[:47], *false])})
    assert next(iter(answer)) == "decision"
    assert (answer["claims"].startswith("50 claims"), len(answer["mend"])) == (True, 3)
    # JSON of English runs to over three characters a token.
    assert len(as_text(answer)) < 1500 * 2


@pytest.mark.large_model
def test_a_finding_carries_its_exact_edit(open_tool):
    text = "We took eight bookings in 2025."
    edit = open_tool().call("fact_check", {"text": text})["mend"][0]["edit"]
    mended = text[: edit["at"]] + edit["with"] + text[edit["at"] + len(edit["replace"]) :]
    assert mended == "We took five bookings in 2025."


@pytest.mark.large_model
def test_further_findings_come_by_the_run_id(open_tool):
    tool = open_tool()
    answer = tool.call(
        "fact_check", {"text": "\n\n".join(f"We took {n} bookings in 2025." for n in range(11, 23))}
    )
    rest = tool.call("fact_check_details", {"run": answer["run"], "skip": len(answer["mend"])})
    assert (len(answer["mend"]), len(rest["findings"])) == (10, answer["findings_not_shown"])


def test_the_evidence_is_described_without_its_figures(open_tool):
    described = open_tool().call("describe_evidence", {})
    assert "founded" in described["brains"][0]["relations"]
    assert "amount_usd" in described["databases"][0]["tables"]["bookings"]["columns"]
    assert "150" not in json.dumps(described)


def test_the_agents_mistake_is_told_to_it(open_tool):
    result = open_tool().handle(SimpleNamespace(id="call_1", name="fact_check", input={"txet": "It rained."}))
    assert (result["tool_use_id"], result["is_error"]) == ("call_1", True)
    assert "text" in result["content"]
