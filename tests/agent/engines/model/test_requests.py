"""What the model is shown, how often it is asked, and how it is reached."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from loopback import user_text
from sample_bakery import MINUTES, WITH_VOID, change, employees, founder, most, staff, stops, takings
from sample_brain import PASSES, explained, levels
from scripted_model import TODAY, Fact, ScriptedModel, direction, name, number, prose, scripted, supported

from secondsource import Checker, Settings

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("queries_run_once")]


def second_time_right(*facts):
    """Their first queries name a column that is not there."""

    def twist(item, sound):
        is_first = item["claim"] in [fact.masked for fact in facts] and "rejected" not in item
        return Fact("", sql="SELECT nowhere FROM shops").plan if is_first else sound

    return {"plans": twist}


def test_plans_and_their_first_audit_are_blind(everything, table_folder, brain_folder):
    facts = [
        takings(6283),
        employees(7193),
        Fact("Zedwick has the most staff.", [name("Zedwick")], most("staff")),
        Fact("Orla's takings plunged.", [direction("plunged", "down")], change("Orla", "feb - jan")),
        Fact("8,462", [number("8,462")], "SELECT sum(total) FROM orders", wording="All orders came to {1}."),
    ]
    text = f"{prose(facts[:-1])}\n\n| Orders | Total |\n|---|---|\n| All | 8,462 |\n"
    made_by = [{"method": "sql", "query": "SELECT sum(total) AS producers_own FROM orders WHERE id > 0"}]
    everything.check(*facts, text=text, produced_by=made_by, twists=second_time_right(facts[0]))

    model = everything.model
    blind = [*model.requests("plans"), model.requests("questions")[0]]
    assert len(blind) == 3
    claimed, derived = ("6283", "7193", "Zedwick", "plunged", "8462"), ("3517", "9875")
    for request in blind:
        assert [each for each in (*claimed, *derived) if each in request.text.replace(",", "")] == []
    for request in model.asked:
        private = ("producers_own", str(table_folder.parent), str(brain_folder.parent))
        assert [each for each in private if each in request.text] == []


def test_a_planner_cannot_tell_whether_its_query_matched(tables):
    def plans(fact):
        tables.check(fact)
        return [each.text for step in ("plans", "questions") for each in tables.model.requests(step)]

    assert plans(takings()) == plans(takings(9999)) != []


def test_fifty_claims_take_six_requests_at_most(everything):
    kinds = [takings(), staff(), stops(), employees(), founder()]
    facts = [replace(kinds[at % 5], sentence=f"{word}, {kinds[at % 5].sentence}") for at, word in _openings()]
    report = everything.check(*facts, twists=second_time_right(*facts[::10]))
    assert [level in PASSES for level in levels(report)] == [True] * 50, explained(report)
    assert len(everything.model.requests("plans")) == 2
    assert report.usage.requests <= 6


def _openings():
    words = ["also", "again", "still", "indeed", "besides", "then", "now", "yes", "so", "well"]
    return ((at, words[at // 5]) for at in range(50))


def test_a_source_beyond_the_budget_is_searched():
    filler = [f"Batch {at} of the plain loaves was mixed, proved and baked as usual." for at in range(4200)]
    filler[3000] = "The van makes 23 stops a day."
    with scripted(sources={"name": "log", "text": "\n\n".join(filler)}) as rig:
        report = rig.check(stops())
    assert (report.decision, report.claims[0].receipts[0].line) == ("ship", 6001), explained(report)
    [evidence] = rig.model.requests("read")[0].body["evidence"]
    assert evidence["shown"]
    assert len(evidence["lines"]) < len("".join(filler)) / 2


def test_the_reader_is_shown_titles_dates_and_speakers():
    call = {"name": "Board call", "date": "2026-02-03", "text": "NURIA: I sold the van.\n\nOSKAR: Good.\n"}
    fact = Fact("Nuria sold the van, she said on 3 February 2026.", reading=supported("sold the van"))
    with scripted(sources=call) as rig:
        report = rig.check(fact)
    [evidence] = rig.model.requests("read")[0].body["evidence"]
    assert (evidence["title"], evidence["date"]) == ("Board call", "2026-02-03")
    assert "nuria" in evidence["lines"].lower()
    assert report.decision == "ship", explained(report)


def test_extract_needs_no_evidence_and_plans_nothing():
    facts = [takings(), staff()]
    with scripted() as rig:
        rig.model.teach(facts, misread={staff().sentence: []})
        report = rig.checker.extract(prose(facts), today=TODAY)
    assert [(claim.text, claim.level) for claim in report.claims] == [(f.sentence, None) for f in facts]
    assert [list(each.steps) for each in rig.model.asked] == [["sentences"], ["leftovers"]]


def test_a_check_through_the_sdk(claude_server, table_folder):
    facts, model = [takings(), stops(), staff(10)], ScriptedModel()
    model.teach(facts)

    def script(request):
        return model.reply(user_text(request), "PlanForm" in json.dumps(request["output_config"]))

    claude_server.script = script
    with Checker(db=table_folder, sources=MINUTES, engine="claude", settings=Settings()) as checker:
        report = checker.check(prose(facts), today=TODAY)
    assert (report.engine, report.decision, levels(report)) == ("claude", "block", [1, 2, 6])
    assert report.usage.requests == len(claude_server.requests) == 5
    assert report.usage.input_tokens == 500


def test_the_entailment_model_is_never_loaded(everything, monkeypatch):
    loaded = []
    monkeypatch.setattr("secondsource.checker.load_entailment", loaded.append)
    report = everything.check(
        takings(4417, sql=WITH_VOID), stops(), stops(24), founder(), Fact("Rye is back.")
    )
    assert (len(report.claims), loaded) == (5, [])


@pytest.fixture(scope="module")
def imported():
    program = (
        "import importlib, pkgutil, sys, secondsource.agent.engines.model as engine\n"
        "for each in pkgutil.walk_packages(engine.__path__, engine.__name__ + '.'):\n"
        "    importlib.import_module(each.name)\n"
        "print(*sys.modules)"
    )
    return subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout.split()


@pytest.mark.parametrize("package", ["local", "tables", "edges", "lanes.source"])
def test_nothing_of_the_local_engine_is_imported(imported, package):
    assert "secondsource.agent.engines.model.engine" in imported
    assert [each for each in imported if f"{each}.".startswith(f"secondsource.agent.{package}.")] == []


def test_struck_words_and_pictures_are_reported_and_change_no_request(sources):
    sources.model.asked.clear()
    sources.check(staff(10))
    plain = list(sources.model.asked)
    sources.model.asked.clear()
    report = sources.check(staff(10), text=f"{prose([staff(10)])}\n\n~~It has 85 ovens.~~ ![](ovens.png)")
    assert sources.model.asked == plain
    assert [(aside.reason, aside.text) for aside in report.set_aside] == [("struck", "It has 85 ovens.")]
    assert "ovens.png" in report.findings[-1].problem
