"""What a user has stored opens in every later release. Never change a sample: add a folder."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from endpoint import Endpoint

from secondsource import Checker, FactCheckTool, Report, Settings
from secondsource.agent.engines.caller.attempts import Attempt
from secondsource.audit import AuditLog
from secondsource.decisions import Decision, Decisions, honoured
from secondsource.evals.suites.comparing import Comparison
from secondsource.evals.suites.reading import Suite
from secondsource.evals.suites.results import Results
from secondsource.evals.suites.scoring import Scores
from secondsource.inbox import read_inbox
from secondsource.ledger import recorded
from secondsource.profile_files import load_profile
from secondsource.review.drafts import Draft
from secondsource.review.page import render_html
from secondsource.runs import load_run, working_copy, working_path
from secondsource.schemas.audit import AuditLine, AuditSettings
from secondsource.schemas.claim import GivenClaim
from secondsource.tool.attempts import with_earlier_attempts

V1, V2 = (Path(__file__).parent / name for name in ("v1", "v2"))
CALLER_READING = Path(__file__).parent / "caller_reading"


@pytest.fixture
def state(tmp_path):
    (tmp_path / "runs").mkdir()
    shutil.copy(V1 / "run.json", tmp_path / "runs")
    for name in ("audit.jsonl", "assertions.jsonl"):
        shutil.copy(V1 / name, tmp_path)
    with closing(sqlite3.connect(tmp_path / "decisions.sqlite3")) as db:
        db.executescript((V1 / "decisions.sql").read_text(encoding="utf-8"))
    return tmp_path


def test_a_report():
    report = Report.model_validate_json((V1 / "report.json").read_bytes())
    assert (report.decision, [claim.level for claim in report.claims]) == ("block", [6, 2, 1, 3])
    assert (report.findings[0].edit.now, report.profile.name) == ("3", "house")


def test_a_run(state):
    run = load_run(state)
    assert "Ada Quill keeps bees" in render_html(run.report, run.text, run.document)


def test_decisions_still_confirm_and_edit_and_take_more(state):
    run, decisions = load_run(state), Decisions(state)
    assert honoured(run.report, run.text, decisions).claims[3].approval.why == "I have seen the hives"
    assert Draft(run.text, decisions.history("note.md")).text == run.text.replace("8 kites", "3 kites")
    assert decisions.record(Decision(action="undo", who="Tam", why="They are wasps.", undoes=1)).id == 5


def test_an_audit_log(state):
    stored = [json.loads(line) for line in (V1 / "audit.jsonl").read_bytes().splitlines()]
    assert AuditLine(**stored[0]).check_id == "FC1"
    with Endpoint(lambda _: (200, None)) as endpoint:
        AuditLog(state, AuditSettings(url=endpoint.url)).flush()
    assert json.loads(endpoint.requests[0].body) == stored


def test_an_assertions_log(state):
    other = {"ask": "value", "figure": {"function": "count", "table": "sails"}, "answer": "3"}
    claims = with_earlier_attempts([GivenClaim(quote="There are 3 kites", assertion=other)], state)
    assert [claim.assertion.figure.table for claim in claims] == ["sails", "kites"]


def test_a_profile():
    assert list(load_profile(V1 / "profile.toml").rules) == ["embeds", "summary_length", "boasts"]


def test_a_suite():
    assert [(case.id, case.is_good) for case in Suite(V1 / "suite.jsonl")] == [
        ("kites#clean", True),
        ("kites#0", False),
    ]


def test_eval_results_can_be_scored_and_compared_with_a_new_run_of_their_suite():
    results = Results(V1 / "results")
    assert Scores(results).figures["told_apart"] == 100
    assert Comparison(results, results).flips == []
    assert results.run.sha256 == Suite(V1 / "suite.jsonl").survey.sha256


@pytest.fixture
def state_with_an_open_exchange(tmp_path):
    return shutil.copytree(CALLER_READING / "state", tmp_path / "state")


def test_a_report_of_what_an_agent_read_and_asserted():
    report = Report.model_validate_json((CALLER_READING / "report.json").read_bytes())
    assert [claim.origin for claim in report.claims] == ["caller_reading", "caller"]
    assert (report.assertions[0].outcome, report.set_aside[0].reason) == ("used", "struck")
    assert (report.model, report.usage.searches) == ("", 0)


def test_a_log_of_questions(state_with_an_open_exchange):
    [attempt] = recorded([], state_with_an_open_exchange / "questions.jsonl", Attempt)
    assert (attempt.failed, attempt.sql) == (("120",), "SELECT sum(price) FROM kites")


@pytest.mark.large_model
def test_an_open_exchange_takes_its_answer(state_with_an_open_exchange):
    """An exchange that could not be read would have no open request, and the answer would be refused."""
    tables = [{"name": "kites", "csv": "name,price\nKestrel,10\nPlover,20\nHeron,60\n"}]
    sql = "SELECT max(price) FROM kites"
    query = {"database": "tables1", "question": "The top price?", "sql": sql, "second": "", "rival": ""}
    answers = {"r4beb99": {"claims": [{"id": "s1.1", "queries": [query]}]}}
    run = max(state_with_an_open_exchange.glob("runs/*.json")).stem
    with Checker(tables=tables, engine="local", state=state_with_an_open_exchange) as checker:
        result = FactCheckTool(checker).call("fact_check_answer", {"run": run, "answers": answers})
    assert result["requests"]
    [exchange] = state_with_an_open_exchange.glob("exchanges/*.json")
    assert sql in exchange.read_text(encoding="utf-8")


@pytest.fixture
def state_2(tmp_path):
    copy = working_path(tmp_path, json.loads((V2 / "run.json").read_bytes())["key"])
    for name, path in {"run.json": tmp_path / "runs" / "run.json", "working_copy.json": copy}.items():
        path.parent.mkdir()
        shutil.copy(V2 / name, path)
    with closing(sqlite3.connect(tmp_path / "decisions.sqlite3")) as db:
        db.executescript((V2 / "decisions.sql").read_text(encoding="utf-8"))
    return tmp_path


def test_a_run_and_a_working_copy_of_version_2(state_2):
    run = load_run(state_2)
    copy = working_copy(state_2, run.key)
    assert (run.origin.db, run.asked_by) == (("/home/ada/shop/orders.csv",), "ada")
    assert [each.holds for each in run.report.claims[0].readings] == [False, True]
    assert copy.text == Draft(copy.original, Decisions(state_2).history(run.key)).text != run.text
    assert "It is of refunds" in render_html(copy.report, copy.text, copy.document)
    assert [each.answers for each in read_inbox(state_2).settled] == [("1 not a claim", "1 confirmed")]


def test_decisions_of_version_2_still_teach_and_take_more(state_2):
    text = working_copy(state_2, load_run(state_2).key).text
    with Checker(db=V2 / "orders.csv", engine="local", state=state_2, settings=Settings()) as checker:
        report, other = checker.check(text), checker.check("Revenue in the South was 375.")
    assert [each.rests_on_a_person for each in report.claims] == [True, False, True, True, True]
    assert (report.decision, other.decision) == ("ship", "ship")
    assert Decisions(state_2).record(Decision(action="undo", who="Tam", why="No.", undoes=3)).id == 8
