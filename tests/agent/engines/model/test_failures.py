"""Whatever goes wrong leaves a claim unchecked, and nothing that a model says crashes a check."""

from dataclasses import replace

import pytest
from loopback import user_text
from sample_bakery import MINUTES, PAGES, employees, most, of_shop, staff, stops, takings, write
from sample_brain import PASSES, explained, levels
from scripted_model import (
    STEPS,
    TODAY,
    Fact,
    ScriptedModel,
    day,
    direction,
    link,
    listed,
    name,
    number,
    scripted,
    supported,
)

from secondsource import Checker, Settings
from secondsource.agent.protocols import CutOff
from secondsource.schemas.errors import BudgetSpent, EngineError

pytestmark = pytest.mark.usefixtures("queries_run_once")

DANES = Fact("The Danish shop has the most staff.", [name("Danish")], most("staff", "country"))
EVERY_STEP = {"text": f"Here is the news.\n\n{DANES.sentence}", "means": {"Danish": ["Denmark"]}}


@pytest.fixture
def check_with(request):
    """Checks a true text that needs the given step."""

    def check(step, **script):
        if step in ("read", "readings"):
            return request.getfixturevalue("sources").check(stops(), **script)
        return request.getfixturevalue("tables").check(DANES, **EVERY_STEP, **script)

    return check


@pytest.mark.parametrize("step", STEPS)
def test_a_failed_step(check_with, step):
    def fail(request):
        if step in request.steps:
            raise EngineError("The line dropped.")

    report = check_with(step, before=fail)
    assert report.decision == "incomplete", explained(report)
    assert any(c.level is None and "The line dropped." in " ".join(c.notes) for c in report.claims)


@pytest.mark.parametrize("step", STEPS)
def test_an_item_that_is_always_skipped(check_with, step):
    report = check_with(step, twists={step: lambda item, sound: None})
    assert (report.decision, None in levels(report)) == ("incomplete", True), explained(report)


def test_an_item_that_is_skipped_once_is_asked_again_alone(sources):
    refit = Fact("The refit took 14 days.", [number("14")], reading=supported("14 days"))

    def skip(item, sound):
        return None if item["quote"] == refit.said and len(sources.model.requests("read")) == 1 else sound

    assert sources.check(stops(), refit, twists={"read": skip}).decision == "ship"
    assert [len(each.steps["read"]) for each in sources.model.requests("read")] == [2, 1]


@pytest.mark.parametrize(("fits", "expected"), [(1, [1, 1, 6]), (0, [None] * 3)])
def test_a_reply_that_is_cut_off_is_split_and_asked_again(tables, fits, expected):
    def cut(request):
        if sum(map(len, request.steps.values())) > fits:
            raise CutOff("The reply was cut off.")

    assert levels(tables.check(takings(), staff(), staff(3, "Orla"), before=cut)) == expected


def test_no_request_follows_a_spent_budget(everything):
    def spend(request):
        if len(everything.model.asked) > 2:
            raise BudgetSpent("The budget is spent.")

    report = everything.check(takings(), stops(), employees(), before=spend)
    assert (report.decision, levels(report), report.usage.requests) == ("incomplete", [None] * 3, 3)


def test_the_budget_of_the_settings_holds(claude_server):
    model = ScriptedModel()
    model.teach([stops()])
    claude_server.script = lambda request: model.reply(user_text(request), is_planning=False)
    with Checker(sources=MINUTES, engine="claude", settings=Settings(claude={"budget": 200})) as checker:
        report = checker.check(stops().sentence, today=TODAY)
    assert (report.decision, levels(report), len(claude_server.requests)) == ("incomplete", [None], 2)
    assert "budget" in report.claims[0].notes[0]


def test_a_page_that_is_edited_during_the_check(tmp_path):
    page = "companies/tarnbread.md"

    def edit(request):
        if "readings" in request.steps:
            write(tmp_path, {page: PAGES[page].replace("39", "400")})

    with scripted(brain=write(tmp_path, PAGES)) as rig:
        report = rig.check(employees(), before=edit)
    assert (report.decision, levels(report)) == ("incomplete", [None])
    assert page in report.claims[0].notes[0]


@pytest.mark.parametrize(
    "changes",
    [
        {"wording": " "},
        {"wording": "The van makes {2} stops."},
        {"wording": "The van makes {0} {1} stops."},
        {"quote": "not in the sentence"},
        {"quote": " "},
        {"results": [number("")]},
        {"results": [number("2")]},
        {"results": [number("van", value="1e999")]},
        {"results": [number("van")]},
        {"results": [day("day", "2025-13-45")]},
        {"results": [day("day", "0000")]},
        {"results": [day("day", "9999..0001")]},
        {"results": [direction("makes", "sideways")]},
        {"results": [listed("van", "", "")]},
    ],
    ids=str,
)
def test_an_odd_claim(sources, changes):
    false = stops(24)
    report = sources.check(
        false, twists={"sentences": {"claims": [false.form | changes], "uses": ["s0", "?"]}}
    )
    assert report.decision in ("block", "incomplete"), explained(report)


@pytest.mark.parametrize("formula", ["1 / 0", "2 ** 9999", "((", "nan", "inf", "1e999", "f(1)", "'7'", "\0"])
def test_an_odd_formula(sources, formula):
    reading = supported("cellar", "d1:0", "d1:9-1", ":", links=[link("15", "a fortnight", formula=formula)])
    report = sources.check(Fact("The cellar stays shut for 15 days.", [number("15")], reading=reading))
    assert (report.decision, levels(report)) == ("block", [3])


def test_an_odd_query_costs_only_its_own_claim(tables):
    columns = [
        "staff / 0",
        "(staff - 9) / 0",
        "[staff]",
        "shop",
        "staff, staff",
        "staff > 1",
        "1e308 * staff",
    ]
    columns += ["nullif(staff, 9)", "to_days(staff::INT)", "{'a': staff}", "shop::BLOB"]
    queries = [*(of_shop("Wick", each) for each in columns), "DROP TABLE shops", "SELECT (", "FROM nowhere"]
    odd = [
        Fact(f"Wick has 77 of kind {chr(97 + at)}.", [number("77")], sql) for at, sql in enumerate(queries)
    ]
    odd += [
        replace(staff(77), database="elsewhere"),
        Fact("Wick opened in 1999.", [day("1999", "1999")], of_shop("Wick", "staff / 0")),
        Fact("Wick shut in 1999.", [day("1999", "1999")], of_shop("Wick", "'infinity'::DATE + staff::INT")),
        Fact("Wick is run by Edda.", [name("Edda")], of_shop("Wick", "staff / 0")),
    ]
    report = tables.check(*odd, takings())
    assert [level in PASSES for level in levels(report)] == [*[False] * len(odd), True], explained(report)
