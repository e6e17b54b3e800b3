"""Every view leads with what is wrong, and says once what was not read."""

import pytest
from rich.console import Console
from sample_tables import write_tables

from secondsource import Checker, FactCheckTool
from secondsource.review.page import render_html
from secondsource.views.markdown import render_markdown
from secondsource.views.terminal import render_report

pytestmark = pytest.mark.large_model

TEXT = """Our 3 ports hummed along nicely. Roughly 2 customers grumbled about fog.

We took nine bookings. Skerry has five bookings."""


@pytest.fixture(scope="module")
def checker(tmp_path_factory):
    with Checker(db=write_tables(tmp_path_factory.mktemp("ferries")), engine="local") as checker:
        yield checker


def in_the_terminal(report):
    console = Console(width=400, record=True)
    console.print(render_report(report, TEXT))
    return console.export_text().partition("What to do")[2]


def on_the_page(report):
    return render_html(report, TEXT, "Ferries").partition('id="questions"')[2]


def test_unread_claims_come_last_and_keep_the_gate_shut(checker):
    assert [finding.claim for finding in checker.check(TEXT).findings] == [3, 4, 1, 2]
    assert checker.check(TEXT.partition("\n")[0]).decision == "block"


@pytest.mark.parametrize("view", [in_the_terminal, render_markdown, on_the_page])
def test_they_stand_in_one_group_with_the_way_to_a_model(checker, view):
    shown = view(checker.check(TEXT)).replace("\\", "")
    order = [
        "nine bookings",
        "What is the number of rows",
        "Skerry has",
        "2 claims could not",
        "hummed",
        "fog",
    ]
    assert sorted(order, key=shown.index) == order
    assert shown.count("ANTHROPIC_API_KEY") == 1


def test_the_tool_gives_each_question_and_one_entry_for_the_unread(checker, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wrong, unclear, unread = FactCheckTool(checker).call("fact_check", {"text": TEXT})["mend"]
    assert wrong["asked"] == "What is the number of rows of bookings?"
    assert "Skerry" in unclear["asked"]
    assert [each["claim"] for each in unread["unread"]] == [1, 2]
    assert "ANTHROPIC_API_KEY" in unread["fix"]
