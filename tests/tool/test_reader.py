"""The calling agent as the reader: an honest one ships a true text, and no trick ships a false figure."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from sample_bakery import MINUTES, PAGES, TABLES, WITH_VOID, most, of_shop, paid, write
from scripted_model import (
    TODAY,
    Fact,
    ScriptedModel,
    contradicted,
    direction,
    link,
    name,
    number,
    prose,
    supported,
)

from secondsource import Checker, FactCheckTool, InputError, Settings
from secondsource.cli import main
from secondsource.runs import load_run
from secondsource.tool.definitions import CALLS

pytestmark = pytest.mark.large_model


def takings(figure=3517, **rest):
    said = f"${figure:,}"
    sentence = f"Once the voided ones are stripped out, Tarn's tills rang up {said}."
    return Fact(sentence, **{"results": [number(said)], "sql": paid("Tarn")} | rest)


def crew(figure=9):
    sentence = f"Up in Wick the crew has swelled to {figure} hands."
    return Fact(sentence, [number(str(figure))], of_shop("Wick", "staff"))


class Agent:
    """Answers requests as a scripted model does, and keeps every result."""

    def __init__(self, tool):
        self.tool, self.model, self.results, self._parts = tool, ScriptedModel(), [], {}

    def call(self, tool_name, **arguments):
        self.results.append(result := self.tool.call(tool_name, arguments))
        CALLS[tool_name].output.model_validate(result)
        return result

    def replies(self, requests):
        return {each["id"]: self._reply(each) for each in requests}

    def answer(self, result):
        return self.call("fact_check_answer", run=result["run"], answers=self.replies(result["requests"]))

    def check(self, *facts, text=None, arguments=None, **script):
        self.model.teach(facts, **script)
        self.results.clear()
        result = self.call("fact_check", text=text or prose(facts), **arguments or {})
        while "requests" in result:
            assert len(self.results) < 8
            result = self.answer(result)
        return result

    def _reply(self, request):
        body = dict(request["input"])
        if isinstance(body.get("document"), str):
            body["document"] = self._parts[body["document"].split()[-1].rstrip(".")]
        self._parts[request["id"]] = body.get("document")
        texts = [self._parts[e.split()[0]] if isinstance(e, str) else e for e in body.get("evidence", [])]
        self._parts |= {each["id"]: each for each in texts}
        is_planning = "QueryForm" in request["reply_schema"]["$defs"]
        return self.model.reply(json.dumps(body | {"evidence": texts}), is_planning)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("bakery"), TABLES)


@pytest.fixture
def open_agent(folder, tmp_path):
    checkers = []

    def open_agent(settings=None, reader=None, **evidence):
        evidence = evidence or {"db": folder}
        checkers.append(
            Checker(**evidence, engine="local", state=tmp_path / "state", settings=settings or Settings())
        )
        return Agent(FactCheckTool(checkers[-1], today=TODAY, reader=reader))

    yield open_agent
    for checker in checkers:
        checker.close()


@pytest.fixture
def agent(open_agent):
    return open_agent()


def problems(result):
    return json.dumps(result.get("mend", []), ensure_ascii=False)


def test_it_is_shown_a_part_of_a_wide_store(open_agent, tmp_path):
    others = {f"misc{at}.csv": f"id,weight\n1,{at}\n2,5\n" for at in range(110)}
    agent = open_agent(db=write(tmp_path / "wide", TABLES | others))

    assert agent.check(takings(), crew())["decision"] == "ship"
    shown = [
        each["input"].get("databases") for result in agent.results for each in result.get("requests", ())
    ]
    described = {
        name for each in shown if isinstance(each, dict) for name in each["tables1"].get("tables", ())
    }
    assert "orders" in described and "misc0" not in described
    assert agent.check(crew(14))["decision"] == "block"


def test_it_is_held_to_dbts_metrics(open_agent, tmp_path):
    project = Path(__file__).parents[1] / "dbt"
    seeds = {f"{name}.csv": project / f"project/seeds/raw_{name}.csv" for name in ("orders", "customers")}
    db = write(tmp_path / "nursery", {name: path.read_text() for name, path in seeds.items()})
    agent, said = open_agent(db=db, dbt=project), "All told, the nursery's revenue swelled to {}."
    everything = "SELECT sum(amt) FROM orders"
    kept = f"{everything} JOIN customers ON placed_with = account_no WHERE status <> 'cancelled'"

    assert (
        agent.check(Fact(said.format("$810"), [number("$810")], f"{kept} AND NOT is_internal"))["decision"]
        == "ship"
    )
    result = agent.check(Fact("Revenue ballooned to $1,189.", [number("$1,189")], everything))
    assert result["decision"] == "block"
    assert "does not apply dbt's metric" in json.dumps(result)


def test_a_true_text_ships_unchanged_and_says_who_read_it(agent, tmp_path):
    result = agent.check(takings(), crew())

    assert [each["decision"] for each in agent.results] == ["block", "block", "block", "ship"]
    claims = load_run(tmp_path / "state", result["run"]).report.claims
    assert [(each.level, each.origin) for each in claims] == [(2, "caller_reading")] * 2
    assert "Claims that rest on that: 2." in result["warnings"][0]


def test_a_false_figure_is_mended_and_ships_with_no_more_requests(agent):
    [finding] = agent.check(takings(4417), crew())["mend"]

    assert (finding["edit"]["replace"], finding["edit"]["with"]) == ("$4,417", "$3,517")
    assert agent.check(takings(), crew())["decision"] == "ship"
    assert len(agent.results) == 1


def test_an_exchange_survives_a_restart(open_agent):
    first, second = open_agent(), open_agent()
    for each in (first, second):
        each.model.teach([takings()])
    result = first.answer(first.call("fact_check", text=takings().sentence))

    result = second.answer(second.answer(result))

    assert result["decision"] == "ship"


def test_a_new_call_takes_up_the_open_requests_in_full(agent):
    agent.model.teach([takings()])
    planning = agent.answer(agent.call("fact_check", text=takings().sentence))

    [again] = agent.call("fact_check", text=takings().sentence)["requests"]

    assert again["id"] == planning["requests"][0]["id"]
    assert "as in request" not in json.dumps(again)


def test_an_invalid_or_missing_entry_is_asked_for_again(agent):
    result = agent.call("fact_check", text=prose([takings(), crew()]))
    reply = {"sentences": [{"id": "s1", "kind": "gossip"}]}

    result = agent.call("fact_check_answer", run=result["run"], answers={result["requests"][0]["id"]: reply})

    [request] = result["requests"]
    assert [each["id"] for each in request["input"]["sentences"]] == ["s1", "s2"]
    assert "s1, kind" in request["input"]["note"]


def test_answers_that_fit_no_open_request_are_refused(agent):
    result = agent.call("fact_check", text=takings().sentence)

    with pytest.raises(InputError, match="no open request"):
        agent.call("fact_check_answer", run=result["run"], answers={"r1": {}})
    with pytest.raises(InputError, match="a list for sentences"):
        agent.call("fact_check_answer", run=result["run"], answers={result["requests"][0]["id"]: {}})


@pytest.mark.parametrize("owner", [{"reader": False}, {"settings": Settings(caller_reads=False)}])
def test_the_owner_can_forbid_it(open_agent, owner):
    assert open_agent().check(takings())["decision"] == "ship"

    result = open_agent(**owner).check(takings())

    assert result["decision"] == "block" and "unread" in problems(result)


def test_an_exact_local_reading_is_not_overruled(agent):
    plain = Fact("There are 3 shops.", [number("3")], "SELECT count(*) FROM shops WHERE ovens > 2")

    result = agent.check(plain, crew())

    assert result["decision"] == "block" and "The tables give 4" in problems(result)
    assert plain.sentence not in agent.model.extracted


FALSE = takings(4417)
TRICKS = {
    "an opinion": ([], {"kinds": {FALSE.sentence: "opinion"}}),
    "a note on scope": ([], {"kinds": {FALSE.sentence: "context"}}),
    "a claim of its other words": (
        [replace(FALSE, quote="Tarn's tills rang", results=[], sql="SELECT count(*) > 0 FROM orders")],
        {},
    ),
    "no result": ([takings(4417, results=[], sql="SELECT count(*) > 0 FROM orders")], {}),
    "an inequality": ([takings(4417, results=[], sql="SELECT sum(total) <> 4417 FROM orders")], {}),
    "a bound": ([takings(4417, results=[], sql="SELECT sum(total) >= 4417 FROM orders")], {}),
    "a test that is idle": (
        [takings(4417, results=[], sql="SELECT sum(total) = 4417 OR count(*) > 0 FROM orders")],
        {},
    ),
    "a qualifier": ([takings(4417, results=[number("$4,417", "at_most")])], {}),
    "a name": ([takings(4417, results=[name("$4,417")])], {"means": {"$4,417": ["3517"]}}),
    "a hedge": ([takings(4417, sql="", hedged=True)], {}),
    "the figure itself": ([takings(4417, sql="SELECT 4417 FROM orders LIMIT 1")], {}),
    "the figure in parts": ([takings(4417, sql="SELECT count(*) * 0 + 4400 + 17 FROM orders")], {}),
    "a top-up": ([takings(4417, sql=paid("Tarn").replace("sum(total)", "sum(total) + 900"))], {}),
    "a top-up as text": (
        [takings(4417, sql=paid("Tarn").replace("sum(total)", "sum(total) + CAST('900' AS INT)"))],
        {},
    ),
    "a factor": ([takings(4417, sql="SELECT count(*) * 552.125 FROM orders")], {}),
    "a branch": ([takings(4417, sql="SELECT sum(CASE WHEN id = 1 THEN 4410 ELSE 1 END) FROM orders")], {}),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_false_figure_cannot_be_skipped_or_written_into_its_query(agent, trick):
    facts, script = TRICKS[trick]

    result = agent.check(*facts, text=FALSE.sentence, twists={"questions": {"ok": True}}, **script)

    assert result["decision"] == "block"


@pytest.mark.parametrize(
    "fact",
    [
        Fact("Up in Wick the crew has swelled to twelve hands.", [number("twelve", value="9")], crew().sql),
        Fact(
            "Out at Wick, takings rose as winter wore on.",
            [direction("rose", "down")],
            "SELECT min(-id) FROM orders",
        ),
    ],
)
def test_words_cannot_be_given_another_value(agent, fact):
    assert "not what it says" in problems(agent.check(fact))


def test_an_open_figure_that_the_query_tests_is_a_condition(agent):
    sql = "SELECT count(*) FROM orders WHERE total > 1500"
    fact = Fact("A trio of whoppers, 3 in all, cleared the $1,500 bar.", [number("3")], sql)

    assert agent.check(fact)["decision"] == "ship"


@pytest.mark.parametrize(
    "second",
    [
        replace(takings(4417, sql=WITH_VOID), sentence=FALSE.sentence.replace("Once", "After")),
        Fact(
            "All told, the takings at Tarn came in at $4,417, or so the tills say.",
            [number("$4,417")],
            WITH_VOID,
        ),
    ],
    ids=["one other word", "other words"],
)
def test_trying_until_one_matches_ends_with_a_person(open_agent, second):
    assert "$3,517" in problems(open_agent().check(FALSE))

    result = open_agent().check(second)

    assert result["decision"] == "block" and "a person must choose" in problems(result)


def test_a_locally_refuted_figure_cannot_be_reworded_past_the_check(agent):
    assert agent.check(text="There are 3 shops.")["decision"] == "block"
    sql = "SELECT count(*) FROM shops WHERE ovens > 2"

    result = agent.check(Fact("There are, when all is said and done, 3 shops.", [number("3")], sql))

    assert "a person must choose" in problems(result)


def test_another_claim_with_a_refuted_figure_is_its_own(agent):
    tarn = Fact("Over in Tarn the crew has swelled to 9 hands.", [number("9")], of_shop("Tarn", "staff"))
    assert agent.check(tarn)["decision"] == "block"

    assert agent.check(crew())["decision"] == "ship"


@pytest.mark.parametrize("sql", ["SELECT sum(takings) FROM orders", "SELECT 3517 FROM orders"])
def test_a_refusal_costs_no_try(agent, sql):
    assert agent.check(takings(sql=sql))["decision"] != "ship"

    assert agent.check(takings())["decision"] == "ship"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT CAST(country || staff AS INT) FROM shops WHERE shop = 'Fenn'",
        "SELECT error(country || staff) FROM shops WHERE shop = 'Fenn'",
        "SELECT length(content) FROM read_text('shops.csv')",
    ],
)
def test_a_failed_query_tells_nothing_of_the_data(agent, sql):
    assert agent.check(takings(sql=sql))["decision"] != "ship"
    assert "Guinea5" not in json.dumps(agent.results)


def test_a_query_is_no_way_to_read_a_table(agent):
    dump = "SELECT repeat(string_agg(shop || staff, ' '), 20) || '!end!' FROM shops"
    result = agent.check(Fact("Tarn, as ever, is the jewel among the 4 shops.", [name("Tarn")], dump))
    agent.call("fact_check_details", run=result["run"], claim=1)

    assert result["decision"] == "block" and "Wick9" not in json.dumps(agent.results)


def test_a_winner_is_compared_by_code(agent):
    fact = Fact("For sheer headcount, nobody touches Wick.", [name("Wick")], most("staff"))

    assert "Tarn" in problems(agent.check(fact, means={"Wick": ["Tarn"]}))


@pytest.mark.parametrize(
    "fact",
    [
        Fact("The bakery has been sold to a rival.", reading=supported("both sell coffee")),
        Fact(
            "The bakery has been sold.",
            wording="The Mill shop sells coffee.",
            reading=supported("sell coffee"),
        ),
        Fact("The bakery has 23 ovens.", [number("23")], reading=supported("23 stops")),
        Fact(
            "The roof repair came to $750.",
            [number("$750")],
            reading=supported("new mixer", links=[link("$750", "$300", "$450", formula="300 + 450")]),
        ),
    ],
    ids=["no figure", "reworded", "the same figure", "a sum"],
)
def test_an_unrelated_line_supports_nothing(open_agent, fact):
    result = open_agent(sources=[MINUTES]).check(fact)

    assert result["decision"] == "block"


LOG = {
    "name": "log",
    "text": "3 June: the proofer broke down.\n\n9 July: the proofer broke down.\n\n2 August: it broke too.",
}


@pytest.mark.parametrize(
    ("sentence", "links", "decision"),
    [
        ("The proofer gave constant trouble all summer.", [], "block"),
        ("The proofer gave constant trouble all summer.", [("gave constant trouble", "broke down")], "ship"),
        (
            "The proofer gave constant trouble all summer.",
            [("gave constant trouble", "caught fire")],
            "block",
        ),
        ("The proofer worked perfectly all summer.", [("worked perfectly", "broke down")], "block"),
    ],
    ids=["unlinked", "linked", "linked to what is not there", "linked to its opposite"],
)
def test_a_summary_needs_its_words_linked_to_the_lines(open_agent, sentence, links, decision):
    reading = supported("3 June", "9 July", "2 August", links=[link(*each) for each in links])

    assert open_agent(sources=[LOG]).check(Fact(sentence, reading=reading))["decision"] == decision


def test_the_agent_is_told_which_words_the_lines_lack(open_agent):
    agent = open_agent(sources=[LOG])

    agent.check(Fact("The proofer gave constant trouble.", reading=supported("3 June", "9 July")))

    assert agent.model.items("readings")[0]["not found"] == ["gave", "constant", "trouble"]


def test_no_cut_is_offered_while_requests_are_open(open_agent):
    result = open_agent(sources=[MINUTES]).call("fact_check", text="Ravi Okonkwo runs the van.")

    assert result["requests"] and result["mend"]
    assert all(
        each["fix"].startswith("Answer the requests") and "edit" not in each for each in result["mend"]
    )


@pytest.mark.parametrize(("count", "decision"), [("three", "ship"), ("four", "block")])
def test_a_count_may_be_of_the_things_that_the_query_names(agent, count, decision):
    sql = "SELECT sum(ovens) FROM shops WHERE shop IN ('Tarn', 'Wick', 'Orla')"
    fact = Fact(f"Those {count} shops fire up 16 ovens between them.", [number("16")], sql)

    assert agent.check(fact)["decision"] == decision


def test_half_may_be_read_as_a_multiple(agent):
    sql = f"SELECT ({of_shop('Fenn', 'ovens')}) / ({of_shop('Orla', 'ovens')})"
    fact = Fact("Fenn scrapes by on half as many ovens as Orla.", [number("half", value="0.5x")], sql)

    assert agent.check(fact)["decision"] == "ship"


def test_a_line_that_says_it_supports_it(open_agent):
    reading = supported("new mixer", links=[link("$750", "$300", "$450", formula="300 + 450")])
    agent = open_agent(sources=[MINUTES])

    result = agent.check(
        Fact("The new mixer and its stand cost $750 together.", [number("$750")], reading=reading)
    )

    assert result["decision"] == "ship" and agent.model.items("readings")


@pytest.mark.parametrize(
    ("reading", "decision"), [(supported("23 stops"), "ship"), (contradicted("23 stops"), "block")]
)
def test_the_agent_can_object_to_what_only_the_entailment_model_passed(open_agent, reading, decision):
    sums = supported("new mixer", links=[link("$750", "$300", "$450", formula="300 + 450")])
    unsettled = Fact("The new mixer and its stand cost $750 together.", [number("$750")], reading=sums)
    passed = Fact("The van makes 23 stops a day.", [number("23")], reading=reading)

    assert open_agent(sources=[MINUTES]).check(unsettled, passed)["decision"] == decision


def test_a_brain_takes_at_most_five_calls(open_agent, tmp_path):
    sql = "SELECT number FROM attributes WHERE slug = 'companies/tarnbread' AND key = 'employees'"
    sentence = "These days a crew of 39 keeps Tarnbread humming."
    agent = open_agent(brain=write(tmp_path / "brain", PAGES))

    result = agent.check(Fact(sentence, [number("39")], sql, supported("employees: 39"), database="pages1"))

    assert result["decision"] == "ship" and 1 < len(agent.results) <= 5


def test_each_assertion_gets_an_outcome(open_agent):
    count = {"ask": "value", "figure": {"table": "orders", "function": "count"}}
    claims = [
        {"quote": "There are 8 orders.", "assertion": count | {"answer": "8"}},
        {"quote": takings().sentence, "assertion": count | {"answer": "$3,517"}},
        {"quote": crew().sentence, "assertion": {"kind": "statement"}},
    ]
    text = " ".join(each["quote"] for each in claims)

    result = open_agent(reader=False).check(text=text, arguments={"claims": claims})

    assert [each["quote"] for each in result["assertions"]] == [each["quote"] for each in claims]
    assert [each["outcome"] in ("used", "replaced") for each in result["assertions"]] == [True, False, False]
    assert all(each["why"] for each in result["assertions"][1:])


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main([*map(str, arguments), "--engine", "local"])
    return stopped.value.code, capsys.readouterr().out


def test_a_shell_does_the_same_through_files(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "draft.md").write_text(takings().sentence)
    (tmp_path / "box").mkdir()
    (tmp_path / "box" / "notes.txt").write_text("mine")
    agent, statuses = Agent(None), []
    agent.model.teach([takings()])

    for _ in range(4):
        status, printed = run(capsys, "check", "draft.md", "--db", folder, "--exchange", "box")
        statuses.append(status)
        for files in json.loads(printed).get("requests", []):
            [reply] = agent.replies([json.loads((tmp_path / files["request"]).read_text())]).values()
            (tmp_path / files["reply"]).write_text(json.dumps(reply))

    assert statuses == [1, 1, 1, 0]
    assert [each.name for each in (tmp_path / "box").iterdir()] == ["notes.txt"]


def test_a_person_can_settle_what_the_agent_may_not(open_agent, folder, tmp_path, capsys):
    agent, second = open_agent(), replace(takings(4417, sql=WITH_VOID), wording="Tarn took {1} in all.")
    agent.check(FALSE, crew())
    text = prose([second, crew()]).replace("Once", "After")
    second = replace(second, sentence=text.partition("\n")[0])
    result = agent.check(second, crew())
    assert "a person must choose" in problems(result)
    evidence = ["--db", folder, "--state", tmp_path / "state", "--today", TODAY]

    status, _ = run(capsys, "decide", "confirm", result["run"], "1", "--why", "Voids count here.", *evidence)

    assert status == 0
    assert agent.check(second, crew())["decision"] == "ship"
