"""The whole flow with the Claude engine, through the real SDK and a scripted server."""

import json

import pytest
from loopback import Reply, schema_name, user_text
from sample_brain import FAILS, PASSES, TODAY, explained, levels

from secondsource import Checker
from secondsource.schemas.settings import ClaudeSettings, Settings

FOUNDED = "Nerys Halloway founded Pellwick."
STAFF = "Pellwick has 40 employees."
PUMPS = "Pellwick makes pumps for fish farms."
JOBS = ["Extracted", "Plans", "Judgements"]
ANSWERS = ["40", "41", "about 900", "more", "fewer", "2022", "2019"]


def extract(request):
    claims = [
        {"quote": line, "wording": line, "answers": [answer for answer in ANSWERS if answer in line]}
        for line in request["text"].split("\n\n")
    ]
    for claim in claims:
        if "most" in claim["quote"]:
            claim["answers"] = claim["quote"].split()[:1]
    return {"claims": claims, "set_aside": []}


def plan(items):
    def assertion(item):
        if "founded" in item["text"]:
            source, target = (page.split()[0] for page in item["pages"].values())
            link = {"source": source, "relation": "founded", "target": target, "tense": "ever"}
            return {"kind": "relation", "links": [link]}
        if item["text"] == "Pellwick has [figure 1] employees.":
            measure = {"of": "companies/pellwick", "attribute": "employees"}
            return {"kind": "attribute", "measure": measure, "answer": 1}
        return {"kind": "statement"}

    return {"plans": [{"number": i["number"], "readings": [{"assertions": [assertion(i)]}]} for i in items]}


def judge(items):
    def judgement(item):
        cited = [int(number) for number, text in item["passages"].items() if text == item["claim"]]
        return {"number": item["number"], "stance": "supported" if cited else "unsupported", "cited": cited}

    return {"judgements": list(map(judgement, items))}


def honest(request):
    jobs = dict(zip(JOBS, (extract, plan, judge), strict=True))
    return jobs[schema_name(request)](json.loads(user_text(request)))


def failing_at(job, reply):
    """`reply` is given the honest answer's JSON."""
    return lambda request: (
        reply(json.dumps(honest(request))) if schema_name(request) == job else honest(request)
    )


@pytest.fixture
def claude(claude_server, brain_folder):
    claude_server.script = honest

    def run(*lines, **settings):
        with Checker(
            brain_folder, settings=Settings(claude=ClaudeSettings(**settings)), use_cache=False
        ) as checker:
            return checker.check("\n\n".join(lines), today=TODAY)

    return run


def assert_unchecked(report, says):
    assert (report.engine, report.decision) == ("claude", "incomplete"), explained(report)
    assert levels(report) == [None], explained(report)
    assert says in " ".join(report.claims[0].notes)


def test_a_true_report_ships_after_one_request_for_each_job(claude, claude_server):
    report = claude(FOUNDED, STAFF, PUMPS)
    assert (report.engine, report.decision, levels(report)) == ("claude", "ship", [1, 1, 2]), explained(
        report
    )
    assert list(map(schema_name, claude_server.requests)) == JOBS
    assert (report.usage.requests, report.usage.input_tokens, report.usage.output_tokens) == (3, 300, 30)
    assert PUMPS in report.claims[2].receipts[0].quote


def test_a_false_report_is_blocked(claude):
    report = claude("Corin Ashdale founded Pellwick.", "Pellwick has 41 employees.", PUMPS)
    founder, figure, statement = levels(report)
    assert founder in FAILS and figure in FAILS and statement in PASSES
    assert report.decision == "block"


# The local engine verifies each of these texts, so falling back to it would show as a pass.
@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("reply", "says"),
    [
        pytest.param(lambda answer: Reply(answer, stop_reason="refusal"), "refused", id="refusal"),
        pytest.param(lambda answer: Reply(answer, stop_reason="max_tokens"), "cut off", id="cut off"),
        pytest.param(lambda answer: Reply(answer[:-3]), "not valid JSON", id="invalid JSON"),
        pytest.param(lambda _: Reply("slow down", status=429, headers={"retry-after": "0"}), "429", id="429"),
    ],
)
def test_a_failure_at_any_job_ends_as_unchecked(claude, claude_server, monkeypatch, job, reply, says):
    monkeypatch.setattr("secondsource.agent.claude.failures.LONGEST_WAIT", 0)
    claude_server.script = failing_at(job, reply)
    assert_unchecked(claude(PUMPS), says)


@pytest.mark.parametrize("job", ["Plans", "Judgements"])
def test_a_missing_verdict_ends_as_unchecked(claude, claude_server, job):
    sound, claude_server.script = claude_server.script, failing_at(job, lambda _: {job.lower(): []})
    assert_unchecked(claude(PUMPS), "no verdict")
    claude_server.script = sound
    assert claude(PUMPS).decision == "ship"


def test_a_plan_that_never_compares_the_figure_verifies_nothing(claude, claude_server):
    staffed = {"of": "companies/pellwick", "attribute": "employees", "op": "over", "values": ["0"]}
    readings = [{"assertions": [{"kind": "relation", "filters": [staffed], "answer": 1}]}]
    claude_server.script = failing_at("Plans", lambda _: {"plans": [{"number": 1, "readings": readings}]})
    assert claude("Pellwick has 41 employees.").decision == "block"


def test_claims_missing_from_the_extraction_are_put_back_and_checked(claude, claude_server):
    claude_server.script = failing_at("Extracted", lambda _: {"claims": [], "set_aside": []})
    report = claude("Corin Ashdale founded Pellwick.")
    assert (report.decision, report.hard_fails) == ("block", 1)
    assert report.claims[0].origin == "cross_check"


@pytest.mark.parametrize("job", ["Plans", "Judgements"])
def test_a_budget_spent_before_a_job_ends_as_unchecked(claude, claude_server, job):
    done = JOBS.index(job)
    assert_unchecked(claude(PUMPS, budget=110 * done), "budget")
    assert list(map(schema_name, claude_server.requests)) == JOBS[:done]


def test_a_budget_spent_during_extraction_leaves_the_rest_unread(claude, claude_server, monkeypatch):
    monkeypatch.setattr("secondsource.agent.claude.extracting._BATCH", 40)
    claude_server.script = lambda request: {"claims": [], "set_aside": []}
    report = claude(FOUNDED, PUMPS, budget=1, concurrency=1)
    assert (report.decision, levels(report), len(claude_server.requests)) == ("incomplete", [None, None], 1)
    assert "not read" in report.claims[1].notes[0] and "budget" in report.claims[1].notes[0]


def test_a_failed_second_look_at_an_absent_edge_does_not_ship(claude, claude_server):
    claude_server.script = failing_at("Judgements", lambda answer: Reply(answer, stop_reason="refusal"))
    assert claude("Corin Ashdale founded Pellwick.").decision == "block"


@pytest.mark.parametrize(
    ("frame", "answers"),
    [
        ("Pellwick has {} employees.", ["40", "41", "about 900"]),
        ("Corin Ashdale joined Pellwick in {}.", ["2022", "2019"]),
        ("{} is the company with the most employees.", ["Pellwick", "Dovetree"]),
        ("Pellwick has {} employees than Marrowgate.", ["more", "fewer"]),
    ],
)
@pytest.mark.parametrize("extraction", ["names the answer", "omits the claim"])
def test_the_planner_cannot_tell_which_answer_is_claimed(claude, claude_server, frame, answers, extraction):
    if extraction == "omits the claim":
        claude_server.script = failing_at("Extracted", lambda _: {"claims": [], "set_aside": []})
    for answer in answers:
        claude(frame.format(answer))
    asked = [request for request in claude_server.requests if schema_name(request) == "Plans"]
    assert len(asked) == len(answers)
    assert len(set(map(user_text, asked))) == 1, list(map(user_text, asked))
    assert all(request == asked[0] for request in asked)
