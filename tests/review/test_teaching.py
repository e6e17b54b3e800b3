"""Answers that teach: not a claim, a chosen reading, a kept definition and a corrected question."""

import json
from contextlib import chdir, closing
from pathlib import Path

import pytest
from browsing import chromium, served
from playwright.sync_api import expect
from scripted_model import Fact, contradicted, number, scripted

from secondsource import Checker, FactCheckTool, Settings
from secondsource.agent.verdicts import as_reading
from secondsource.cli import main
from secondsource.cli.demo import EXAMPLE
from secondsource.cli.options import EvidenceOptions
from secondsource.cli.review import ReviewOptions, Waiting
from secondsource.decisions import Decision, Decisions
from secondsource.inbox import read_inbox
from secondsource.lessons.lane import Trial
from secondsource.review.questions import questions
from secondsource.runs import load_run
from secondsource.schemas.verdict import PossibleReading
from secondsource.testing import assert_suite

ORDERS = """id,placed,region,status,total
1,2025-03-03,North,paid,100
2,2025-03-12,South,paid,250
3,2025-03-20,North,refunded,40
4,2025-04-02,North,paid,300
5,2025-04-15,South,refunded,70
6,2025-04-21,South,paid,125
"""
MARCH, APRIL = "Revenue in March 2025 was 350.", "Revenue in April 2025 was 425."
MEANING = "sum of orders.total where orders.status is not refunded"


@pytest.fixture(autouse=True)
def state(tmp_path):
    (tmp_path / "orders.csv").write_text(ORDERS)
    with chdir(tmp_path):
        yield tmp_path / "state"


@pytest.fixture
def call(state):
    def call(tool="fact_check", evidence=None, **arguments):
        with Checker(
            **evidence or {"db": "orders.csv"}, engine="local", state=state, settings=Settings()
        ) as opened:
            return FactCheckTool(opened, reader=False).call(tool, arguments)

    return call


@pytest.fixture
def check(state):
    """With one checker, which was open before anything was decided."""
    with Checker(db="orders.csv", engine="local", state=state, settings=Settings()) as opened:
        yield opened.check


@pytest.fixture
def decide(state, capsys):
    def decide(*arguments):
        with pytest.raises(SystemExit) as exited:
            main(
                ["decide", *arguments, "--state", str(state), *["--who", "Ada"] * (arguments[0] != "export")]
            )
        return exited.value.code, "".join(capsys.readouterr())

    return decide


def waiting(state):
    return {each.title: each.open[0].kind for each in read_inbox(state).waiting}


def test_not_a_claim_needs_no_reason_lasts_and_is_told_from_a_confirmation(call, check, decide, state):
    status, said = decide("not-a-claim", call(text="Orla Penn keeps bees.")["run"], "1")
    assert status == 0 and "NOT A CLAIM" in said

    report = check("Orla Penn keeps bees.\n\nThere are 6 orders.")
    assert (report.decision, report.claims[0].approval.kind) == ("ship", "not_a_claim")
    assert "Ada said" in report.findings[0].problem
    assert [each.answers for each in read_inbox(state).settled] == [("1 not a claim",)]


def test_a_refuted_claim_is_a_claim(call, decide, state):
    status, said = decide("not-a-claim", call(text="There are 9 paid orders.")["run"], "1")
    assert status == 2 and "hard fail" in said
    assert Decisions(state).history() == []


def test_a_trap_gives_each_reading_with_its_value_and_no_period_or_subject_in_its_definition(check):
    [claim] = check("Revenue in the North in March 2025 was 100.").claims
    assert [(each.value, each.holds, each.term, each.definition) for each in claim.readings] == [
        ("The tables give 140.", False, "revenue", "sum of orders.total"),
        ("The tables give 100.", True, "revenue", MEANING),
    ]


def test_a_chosen_reading_settles_its_own_claim_only_and_follows_its_figure(call, check, decide):
    run = call(text=MARCH)["run"]
    assert "Reading 2:" in decide("list", run)[1]
    assert decide("choose", run, "1", "3")[0] == 2
    assert decide("choose", run, "1", "2")[0] == 0

    [claim] = check(MARCH).claims
    assert (claim.level, claim.question_by.who, claim.rests_on_a_person) == (2, "Ada", True)
    assert check(MARCH.replace("350", "390")).claims[0].hard_fail
    assert check(APRIL).claims[0].reason == "ambiguous"


def test_a_reading_that_refutes_leads_to_an_edit(call, decide):
    run = call(text=MARCH)["run"]
    status, said = decide("choose", run, "1", "1")
    assert status == 1 and "“350” → “390”" in said
    assert decide("edit", run, "1")[0] == 0


def test_a_kept_definition_settles_other_documents_until_it_is_undone(call, check, decide, state):
    march, april = call(text=MARCH, name="March")["run"], call(text=APRIL, name="April")["run"]
    call(text="Orla Penn keeps bees.", name="Staff")
    assert check(APRIL).decision == "block"

    assert decide("choose", march, "1", "2", "--define", "Revenue")[0] == 0
    [claim] = check(APRIL).claims
    assert (claim.level, claim.rests_on_a_person) == (1, False)
    assert MEANING in claim.receipts[0].definition and "Ada" in claim.receipts[0].definition
    assert check("Revenue in the North was 440.").claims[0].hard_fail
    assert check("Revenue from refunded orders was 110.").claims[0].level == 1
    assert check("Revenue including refunded orders was 885.").hard_fails == 0
    assert MEANING in json.dumps(call("describe_evidence"))
    assert waiting(state) == {"April": "outdated", "Staff": "unread"}
    assert call("fact_check_status", run=april)["status"] == "outdated"
    assert decide("list", april)[0] == 0
    assert call("fact_check_status", run=april)["status"] == "settled"
    later = call(text="Revenue in the North was 400.", name="North")
    assert (later["decision"], list(waiting(state))) == ("ship", ["Staff"])

    assert decide("undo", april, "1")[0] == 1
    assert check(APRIL).decision == "block"
    assert waiting(state) == {
        "March": "outdated",
        "North": "outdated",
        "April": "unverified",
        "Staff": "unread",
    }
    assert {call("fact_check_status", run=each)["status"] for each in (march, later["run"])} == {"outdated"}
    assert not Path("secondsource.toml").exists()


def test_a_definition_may_keep_every_row_and_settles_no_other_trap(call, check, decide):
    decide("choose", call(text=MARCH)["run"], "1", "1", "--define", "revenue")
    assert check(APRIL.replace("425", "495")).claims[0].level == 1

    header, *rows = ORDERS.splitlines()
    rows = [f"{row},{'EUR' if at % 2 else 'USD'}" for at, row in enumerate(rows)]
    Path("orders.csv").write_text("\n".join([f"{header},currency", *rows]))
    [claim] = check(APRIL.replace("425", "495")).claims
    assert (claim.reason, claim.readings) == ("ambiguous", ())


def test_a_definition_that_no_longer_fits_only_warns(call, check, decide):
    decide("choose", call(text=MARCH)["run"], "1", "2", "--define", "revenue")
    Path("orders.csv").write_text(ORDERS.replace("status", "stage"))
    assert "kept definition is not used" in check(APRIL).warnings[0]


@pytest.mark.parametrize("term", ["", "profit", "North", "March 2025", "revenue in the North"])
def test_a_term_is_the_claims_word_and_not_its_period_or_subject(call, decide, state, term):
    run = call(text="Revenue in the North in March 2025 was 100.")["run"]
    assert decide("choose", run, "1", "2", "--define", term)[0] == 2
    assert Decisions(state).history() == []


def test_a_models_rival_is_a_reading_and_a_kept_definition_is_shown_to_it(call, decide, state):
    every = "SELECT sum(total) FROM orders WHERE placed BETWEEN '2025-03-01' AND '2025-03-31'"
    fact = Fact(MARCH, [number("350")], every, rival=f"{every} AND status <> 'refunded'")
    with scripted(db="orders.csv", state=state) as rig:
        [claim] = rig.check(fact).claims
        assert [(each.holds, each.definition) for each in claim.readings] == [
            (False, "sum of orders.total"),
            (True, MEANING),
        ]
        trial = Trial(claim, claim.readings[1], "revenue")
        rig.checker.check(MARCH, _trial=trial)
        assert (trial.question.held, trial.definition.meaning) == (True, MEANING)
        assert MEANING not in str(rig.model.asked)

        decide("choose", call(text=APRIL)["run"], "1", "2", "--define", "revenue")
        [claim] = rig.check(Fact(MARCH, [number("350")], fact.rival)).claims
        assert MEANING in str(rig.model.asked) and MEANING in claim.receipts[0].definition


def test_a_models_query_is_corrected_and_compared_with_the_claims_own_qualifier(state):
    def fact(figure):
        said = f"We took just over {figure} up north."
        return Fact(said, [number(figure, "just_over")], "SELECT sum(total) FROM orders")

    with scripted(db="orders.csv", state=state) as rig:
        [claim] = rig.check(fact("430")).claims
        north = PossibleReading(
            question="", value="", query="SELECT sum(total) FROM orders WHERE region = 'North'"
        )
        rig.checker.check(claim.text, _trial=(trial := Trial(claim, north)))
        Decisions(state).record(Decision(action="ask", who="Ada", why="North only", question=trial.question))
        levels = [rig.check(fact(each)).claims[0].level for each in ("430", "435", "880")]
    assert (claim.hard_fail, levels) == (True, [2, 2, 5])


def test_a_source_that_contradicts_the_claim_still_disputes_it(state):
    fact = Fact("We had 6 orders.", [number("6")], reading=contradicted("We had 9 orders."))
    with scripted(db="orders.csv", sources={"name": "call", "text": "We had 9 orders."}, state=state) as rig:
        [claim] = rig.check(fact).claims
        trial = Trial(claim, PossibleReading(question="", value="", query="SELECT count(*) FROM orders"))
        rig.checker.check(claim.text, _trial=trial)
        Decisions(state).record(Decision(action="ask", who="Ada", why="Count", question=trial.question))
        assert (claim.level, rig.check(fact).claims[0].level) == (5, 4)


@pytest.mark.large_model
def test_a_kept_definition_is_shown_to_the_calling_agent(call, decide, state):
    decide("choose", call(text=MARCH)["run"], "1", "2", "--define", "revenue")
    with Checker(db="orders.csv", engine="local", state=state, settings=Settings()) as opened:
        fact = Fact("The till swallowed a cool 775 overall.", [number("775")])
        tool = FactCheckTool(opened)
        asked = tool.call("fact_check", {"text": fact.sentence})
        reply = {"sentences": [{"id": "s1", "kind": "claims", "claims": [fact.form]}]}
        answer = tool.call(
            "fact_check_answer", {"run": asked["run"], "answers": {asked["requests"][0]["id"]: reply}}
        )
    assert MEANING in json.dumps(answer["requests"])


def test_a_corrected_question_lifts_a_hard_fail_and_outlasts_a_corrected_figure(call, check, decide, state):
    text = "# Sales\n\nThe highest total in the South was 125.\n"
    assert check(text).hard_fails == 1
    latest = "SELECT max(total) FROM orders WHERE region = 'South' AND placed >= '2025-04-01'"
    assert decide("ask", call(text=text)["run"], "1", "--sql", latest, "--why", "It is of April")[0] == 0

    report = check(text)
    assert (report.decision, report.claims[0].level) == ("ship", 2)
    assert "The question is Ada's" in report.findings[0].problem
    with Checker(db="orders.csv", engine="local", settings=Settings()) as other:
        assert [each.status for each in other.replay(report)] == ["holds"]
    [claim] = check(text.replace("125", "250")).claims
    assert (claim.hard_fail, claim.rests_on_a_person, claim.question_by.who) == (True, False, "Ada")
    for elsewhere in (text.replace("Sales", "Costs"), f"{text}\nIt covers May 2025.\n"):
        assert check(elsewhere).claims[0].question_by is None


@pytest.mark.parametrize(
    ("sql", "why"),
    [
        (" ", "empty"),
        ("SELECT 437 FROM orders", "cannot be used"),
        ("SELECT 400 + 37", "reads none"),
        ("SELECT 400 + 37 FROM orders", "does not take its value"),
        ("SELECT max(total) * 0 + 437 FROM orders", "written into it"),
        ("SELECT count(*) > 0 FROM orders", "a number for “437”"),
        ("SELECT max(total) FROM orders WHERE region = 'West'", "neither bears"),
        ("SELECT sum(a.total) FROM orders a JOIN orders b ON a.region = b.region", "cannot be used"),
        ("SELECT max(cost) FROM orders", "cost"),
        ("DELETE FROM orders", "not one SELECT"),
        ("SELECT max(length(content)) FROM orders, read_text('orders.csv')", "cannot be used"),
    ],
)
def test_no_query_waves_a_claim_through(call, decide, state, sql, why):
    status, said = decide(
        "ask", call(text="The highest total in the South was 437.")["run"], "1", "--sql", sql
    )
    assert status == 2 and why in said
    assert Decisions(state).history() == []


def test_a_question_that_stops_deciding_leaves_the_hard_fail(call, check, decide):
    text = "The highest total in the South was 70."
    sql = "SELECT max(total) FROM orders WHERE region = 'South' AND status = 'refunded'"
    assert decide("ask", call(text=text)["run"], "1", "--sql", sql)[0] == 0
    Path("orders.csv").write_text(ORDERS.replace("South,refunded", "South,paid"))
    report = check(text)
    assert report.hard_fails == 1 and "decision 1 was not used" in report.warnings[0]


@pytest.mark.large_model
def test_a_claim_that_was_not_read_takes_a_query(call, decide):
    run = call(text="Up north the till swallowed about 400 from baskets of over 50.")["run"]
    sql = "SELECT sum(total) FROM orders WHERE region = 'North' AND total > 50"
    assert decide("ask", run, "1", "--sql", sql)[0] == 0


@pytest.mark.large_model
def test_a_brains_question_is_corrected_in_sql(call, decide, state):
    brain = {"brain": EXAMPLE / "brain"}
    run = call(evidence=brain, text="Our little black book runs to 5 souls.")["run"]
    assert decide("ask", run, "1", "--sql", "SELECT count(*) FROM pages WHERE type = 'person'")[0] == 0

    run = call(evidence=brain, text="Tobias Renquist founded Brindlecask.")["run"]
    status, said = decide("ask", run, "1", "--sql", "SELECT count(*) > 0 FROM pages")
    assert status == 2 and "does not mention Tobias Renquist" in said
    [question] = questions(load_run(state, run).report, "Tobias Renquist founded Brindlecask.")
    assert "may have it" in decide("ask", run, "1", "--sql", question.query)[1]
    assert decide("ask", run, "1", "--sql", question.query.replace("founded", "works_at"))[0] == 0


def test_a_typed_reading_of_a_brain_is_derived_again_with_the_claims_present_figure(state):
    said = "Wrenfold Capital backs 2 companies."
    with Checker(EXAMPLE / "brain", engine="local", state=state, settings=Settings()) as checker:
        [claim] = checker.check(said).claims
        checker.check(said, _trial=(trial := Trial(claim, as_reading(claim))))
        Decisions(state).record(Decision(action="choose", who="Ada", why="Just so", question=trial.question))
        assert [checker.check(said.replace("2", each)).claims[0].level for each in "23"] == [5, 2]


@pytest.mark.slow
def test_in_a_browser_from_the_inbox_by_keys_alone(call, state):
    call(text=f"{MARCH}\n\nThe highest total in the South was 70.\n\nOrla Penn keeps bees.\n")
    options = ReviewOptions(EvidenceOptions(state=state), who="Ada")
    with closing(Waiting(options)) as inbox, served(inbox) as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(120_000)

        def press(*keys):
            for key in keys[:-1]:
                page.keyboard.press(key)
            with page.expect_navigation():
                page.keyboard.press(keys[-1])

        page.goto(server.address)
        press("j", "Enter")
        expect(page.locator(".question[open] [data-key=n]")).to_have_count(0)
        page.keyboard.press("q")
        query = page.locator(".question[open] [name=sql]")
        refunded = f"{query.input_value()} AND status = 'refunded'"
        query.fill("SELECT 70")
        press("Enter")
        expect(page.locator("#refused")).to_contain_text("reads none")
        query.fill(refunded)
        press("Enter")
        for key in ("m", "ArrowDown", "Tab", "Space"):
            page.keyboard.press(key)
        press("Enter")
        press("n")
        expect(page.locator("#decision")).to_have_text("SHIP")
        expect(page.locator("header")).to_contain_text("3 rest on a person’s word")
        expect(page.locator("#history")).to_contain_text(f"defined “revenue” as the {MEANING}")


def test_decisions_are_exported_with_their_evidence_as_the_operators(call, decide):
    kites = {"tables": [{"name": "kites", "csv": "id,price\n1,10\n2,30\n"}]}
    decide("edit", call(evidence=kites, text="There are 3 kites.")["run"], "1")
    decide("not-a-claim", call(text="Orla Penn keeps bees.")["run"], "1")
    decide("choose", call(text=MARCH)["run"], "1", "2")

    assert decide("export", "-o", "orders.csv")[0] == 2
    assert decide("export", "-o", "suite/cases.jsonl")[0] == 0
    cases = [json.loads(line) for line in Path("suite/cases.jsonl").read_text().splitlines()]
    assert [(each["text"], each.get("label"), each.get("checkworthy"), each.get("db")) for each in cases] == [
        ("There are 2 kites.", "supported", None, None),
        ("There are 3 kites.", "unsupported", None, None),
        ("Orla Penn keeps bees.", None, False, "../orders.csv"),
        (MARCH, "supported", None, "../orders.csv"),
    ]
    assert {each["labelled_by"] for each in cases} == {"operator: Ada"}
    assert assert_suite("suite", engine="local", fail_under={"told_apart": 100})["told_apart"] == 100


@pytest.mark.slow
def test_one_key_checks_all_that_a_definition_has_outdated(call, decide, state):
    Path("gone").mkdir()
    Path("gone/orders.csv").write_text(ORDERS)
    call(text=APRIL, name="Lost", evidence={"db": "gone"})
    april = call(text=APRIL, name="April")["run"]
    decide("choose", call(text=MARCH)["run"], "1", "2", "--define", "revenue")
    Path("gone").rename("elsewhere")
    options = ReviewOptions(EvidenceOptions(state=state), who="Ada")
    with closing(Waiting(options)) as inbox, served(inbox) as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.goto(server.address)
        expect(page.locator("#check")).to_contain_text("2 outdated documents")

        with page.expect_navigation():
            page.keyboard.press("r")

        expect(page.get_by_role("alert")).to_contain_text("Lost was not checked")
        assert waiting(state) == {"Lost": "outdated"}
        assert call("fact_check_status", run=april)["status"] == "settled"
        page.get_by_role("link", name="Lost").click()
        page.get_by_role("link", name="go to the inbox").click()
        expect(page.locator("#settled")).to_contain_text("April")
