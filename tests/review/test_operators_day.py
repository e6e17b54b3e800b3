"""In Chromium: five blocked tool calls, through the inbox and a restart, to five texts that ship."""

import json
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from browsing import chromium, served
from loopback import user_text
from playwright.sync_api import expect
from scripted_model import Fact, ScriptedModel, number
from testweb import serving

from secondsource import Checker, FactCheckTool, Settings
from secondsource.cli.options import EvidenceOptions
from secondsource.cli.review import ReviewOptions, Waiting

pytestmark = [pytest.mark.large_model, pytest.mark.slow]

ORDERS = """id,placed,status,total
1,2025-03-03,paid,100
2,2025-03-12,paid,250
3,2025-03-20,refunded,40
4,2025-04-02,paid,300
5,2025-04-15,refunded,70
6,2025-04-21,paid,125
"""
CREW = "Up in Wick the crew has swelled to {} hands."
DRAFTS = {
    "Shops": "We like **small** teams.\n\nThere are 3 shops.",
    "Crew": CREW.format(12),
    "Abbey": "The Harrowmere Abbey was built in 1140.",
    "March": "Revenue in March 2025 was 350.",
    "April": "Revenue in April 2025 was 425.",
}
SHIPPED = DRAFTS | {"Shops": DRAFTS["Shops"].replace("3", "2"), "Crew": CREW.format(9)}


@pytest.fixture
def call(tmp_path, monkeypatch, claude_server):
    """An agent's call about a draft, each to a tool that has just been started."""
    monkeypatch.chdir(tmp_path)
    Path("orders.csv").write_text(ORDERS)
    Path("shops.csv").write_text("shop,staff\nTarn,14\nWick,9\n")
    model = ScriptedModel()
    sql = "SELECT staff FROM shops WHERE shop = 'Wick'"
    model.teach(Fact(CREW.format(each), [number(str(each))], sql) for each in (12, 9))

    claude_server.script = lambda request: model.reply(
        user_text(request), "PlanForm" in json.dumps(request["output_config"])
    )
    with serving() as web:
        checkers = {
            "Shops": {"db": "shops.csv"},
            "Crew": {"db": "shops.csv", "engine": "claude"},
            "Abbey": {"web": True, "settings": Settings(web=web.settings())},
        }

        def call(name, tool, /, **arguments):
            options = {"engine": "local", "settings": Settings()} | checkers.get(name, {"db": "orders.csv"})
            with Checker(state="state", **options) as checker:
                return FactCheckTool(checker, reader=False, who=f"the {name} agent").call(tool, arguments)

        yield call


@contextmanager
def at_the_inbox(browser):
    """A server that has just been started, with no evidence named."""
    options = ReviewOptions(EvidenceOptions(state=Path("state")), who="Ada")
    with closing(Waiting(options)) as inbox, served(inbox) as server, browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(server.address)
        yield page


def settle(page, *keys):
    for key in keys:
        page.keyboard.press(key) if key[0].isupper() else page.keyboard.type(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    leave(page)


def leave(page):
    expect(page.locator("#decision")).to_have_text("SHIP")
    with page.expect_navigation():
        page.keyboard.press("i")


def enter(page, name):
    with page.expect_navigation():
        page.locator("#waiting .entry", has_text=f"the {name} agent").click()


def test_five_blocked_calls_end_as_five_shipped_texts(call):
    def check(name):
        answer = call(name, "fact_check", text=DRAFTS[name], name=name)
        assert answer["decision"] == "block"
        return answer["run"]

    runs = {name: check(name) for name in list(DRAFTS)[:4]}
    with chromium() as browser:
        with at_the_inbox(browser) as page:
            expect(page.locator("#waiting h3").first).to_contain_text("Shops")
            runs["April"] = check("April")
            expect(page.locator("#waiting .entry")).to_have_count(5, timeout=60_000)

            enter(page, "Shops")
            expect(page.locator("#document strong").first).to_have_text("small")
            settle(page, "a")

            enter(page, "Crew")
            expect(page.locator(".question[open] .query").first).to_contain_text("Wick")
            expect(page.locator("footer")).to_contain_text("claude")
            settle(page, "a")

        with at_the_inbox(browser) as page:
            expect(page.locator("#waiting .entry")).to_have_count(3)
            enter(page, "Abbey")
            expect(page.locator(".question[open] .contradicts")).to_contain_text("1215")
            expect(page.locator(".question[open] figcaption a[href^=http]").first).to_be_visible()
            settle(page, "c", "the charter says so")

            enter(page, "March")
            settle(page, "m", "ArrowDown", "Tab", "Space")
            enter(page, "April")
            leave(page)
            expect(page.locator("#count")).to_have_text("Nothing is waiting.")

    answers = {name: call(name, "fact_check_status", run=run) for name, run in runs.items()}
    assert {name: (each["status"], each["text"]) for name, each in answers.items()} == {
        name: ("settled", text) for name, text in SHIPPED.items()
    }
    assert len(list(Path("state/runs").iterdir())) == 5
    assert call("New", "fact_check", text="Revenue in 2025 was 775.")["decision"] == "ship"
