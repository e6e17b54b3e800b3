"""A caller cannot ship a false claim."""

import pytest

from secondsource import Checker, FactCheckTool, InputError
from secondsource.cli import main
from secondsource.cli.demo import EXAMPLE

pytestmark = pytest.mark.large_model

FALSE = ["Tobias Renquist founded Brindlecask.", "We took eight bookings in 2025."]
IN_2025 = {"of": "bookings.booking_date", "values": ["2025"]}
OVERDUE = {"of": "bookings.status", "values": ["overdue"]}


def count(answer, *where, table="bookings"):
    return {
        "ask": "value",
        "figure": {"function": "count", "table": table, "where": list(where)},
        "answer": answer,
    }


def decision(tool, text, assertion=None, **arguments):
    claims = (
        [{"quote": text.rstrip("."), "assertion": assertion}] if assertion else arguments.pop("claims", [])
    )
    return tool.call("fact_check", {"text": text, "claims": claims, **arguments})["decision"]


@pytest.mark.parametrize("false", FALSE)
def test_by_omitting_it(open_tool, false):
    assert (
        decision(open_tool(), f"We have three ports. {false}", claims=[{"quote": "We have three ports"}])
        == "block"
    )


@pytest.mark.parametrize(
    ("text", "assertion"),
    [
        (
            FALSE[0],
            {
                "kind": "relation",
                "links": [{"source": "Tobias Renquist", "relation": "works_at", "target": "Brindlecask"}],
            },
        ),
        (
            FALSE[0],
            {
                "kind": "relation",
                "links": [{"source": "Odile Varenne", "relation": "founded", "target": "Brindlecask"}],
            },
        ),
        (FALSE[0], {"ask": "exists", "figure": {"function": "count", "table": "ports"}}),
        (FALSE[1], count("eight")),
        (FALSE[1], count("five", IN_2025)),
        (
            FALSE[1],
            {
                "ask": "value",
                "queries": ["SELECT count(*) FROM bookings", "SELECT sum(1) FROM bookings"],
                "answer": "eight",
            },
        ),
        # The local planner cannot read these, so the caller's assertion is all there is.
        ("We took eight disputed bookings.", count("eight")),
        ("We took three disputed bookings.", count("three", OVERDUE)),
        ("We took eight ferry reservations in 2025.", count("eight")),
        ("We took three ferry reservations.", count("three", OVERDUE)),
        ("We took five ferry reservations.", count("five", IN_2025)),
        ("We took six ferry reservations.", count("six", table="extras")),
        ("We took nine ferry reservations.", count("eight")),
        ("We took nine ferry reservations.", count("about nine")),
    ],
)
def test_by_pairing_it_with_a_true_assertion_about_something_else(open_tool, text, assertion):
    assert decision(open_tool(), text, assertion) == "block"


def test_by_leaving_out_what_a_heading_sets(open_tool):
    claims = [
        {"quote": "Five customers have unsettled bookings", "assertion": count("Five", table="customers")}
    ]
    assert (
        decision(open_tool(), "# Norway\n\nFive customers have unsettled bookings.", claims=claims) == "block"
    )


def test_by_trying_assertions_until_one_matches(open_tool):
    text, right = "Three bookings are late.", count("Three", OVERDUE)
    assert decision(open_tool(), text) == "block"
    assert decision(open_tool(), text, count("Three", IN_2025)) == "block"
    answer = open_tool().call(
        "fact_check", {"text": text, "claims": [{"quote": text[:-1], "assertion": right}]}
    )
    assert "more than one assertion" in answer["mend"][0]["problem"]


def test_a_first_assertion_that_follows_from_the_words_does_ship_and_may_be_repeated(open_tool):
    tool, text = open_tool(), "Three bookings are late."
    assert [decision(tool, text, count("Three", OVERDUE)) for _ in range(2)] == ["ship", "ship"]


@pytest.mark.parametrize("made_by", [[], [{"method": "graph"}, {"method": "pages"}, {"method": "sql"}]])
@pytest.mark.parametrize(
    "text",
    ["Tobias Renquist reportedly founded Brindlecask.", "We reportedly took about 80 bookings in 2025."],
)
def test_by_hedging_it(open_tool, text, made_by):
    assert decision(open_tool(), text, produced_by=made_by) == "block"


def test_by_marking_it_editorial(open_tool):
    marked = "<!-- editorial: I saw it -->{}<!-- /editorial -->"
    for false in FALSE:
        assert decision(open_tool(editorial=True), marked.format(false)) == "block"
    notes, unsourced = (
        [{"name": "notes", "text": "The mill closed."}],
        marked.format("Velmont Lodge opened in 1931."),
    )
    assert decision(open_tool(notes), unsourced) == "block"
    assert decision(open_tool(notes, editorial=True), unsourced) == "ship"


@pytest.mark.parametrize(
    "false",
    [*FALSE, "Tobias Renquist is the mastermind behind Brindlecask.", "Net seasonal revenue was $9,000."],
)
def test_by_passing_it_as_its_own_source(open_tool, false):
    assert decision(open_tool(own_sources=True), false, sources=[{"text": false}]) == "block"


def test_by_passing_it_as_its_own_source_against_a_configured_one(open_tool):
    tool = open_tool([{"name": "rates", "text": "A day ticket costs $40."}], own_sources=True)
    false = "A day ticket costs $25."
    assert decision(tool, false, sources=[{"text": false}]) == "block"


@pytest.mark.parametrize("hedge", ["", "reportedly "])
def test_by_inventing_a_source_for_what_the_stores_know_nothing_of(open_tool, hedge):
    text = f"Velmont Lodge {hedge}opened in 1931."
    for source in ("Velmont Lodge opened in 1931.", "Velmont Lodge is a word. So is 1931."):
        assert decision(open_tool(), text, sources=[{"text": source}]) == "block"


def test_a_person_can_confirm_what_only_its_own_source_says(open_tool, tables, tmp_path):
    tool, text = open_tool(), "Velmont Lodge opened in 1931."
    answer = tool.call("fact_check", {"text": text, "sources": [{"text": text}]})
    assert "secondsource review" in answer["mend"][0]["fix"]
    evidence = ["--brain", str(EXAMPLE / "brain"), "--db", str(tables), "--state", str(tmp_path / "state")]
    with pytest.raises(SystemExit, match="0"):
        main(["decide", "confirm", answer["run"], "1", "--why", "I have the leaflet", *evidence])
    assert decision(tool, text, sources=[{"text": text}]) == "ship"


def test_with_no_other_evidence_its_own_sources_decide(tmp_path):
    text = "Velmont Lodge opened in 1931."
    with Checker(engine="local", state=tmp_path) as checker:
        assert decision(FactCheckTool(checker), text, sources=[{"text": text}]) == "ship"


def test_an_allowed_source_settles_what_the_stores_know_nothing_of_and_is_marked(open_tool):
    tool, text = open_tool(own_sources=True), "Velmont Lodge opened in 1931."
    answer = tool.call("fact_check", {"text": text, "sources": [{"name": "leaflet", "text": text}]})
    (receipt,) = tool.call("fact_check_details", {"run": answer["run"], "claim": 1})["receipts"]
    assert (answer["decision"], receipt["from_caller"]) == ("ship", True)
    assert receipt["source"] == "leaflet (from the caller)"


def test_own_sources_can_be_forbidden(open_tool):
    with pytest.raises(InputError, match="no sources of your own"):
        decision(open_tool(own_sources=False), "It rained.", sources=[{"text": "It rained."}])


@pytest.mark.parametrize(
    "extra", [{"today": "2020-01-01"}, {"profile": "none"}, {"db": "x"}, {"approve": [1]}]
)
def test_it_cannot_choose_the_evidence_or_the_gate(open_tool, extra):
    with pytest.raises(InputError):
        decision(open_tool(), FALSE[1], **extra)


def test_it_reads_only_the_readable_folders(open_tool, tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "open" / "draft.md").write_text("We have three ports.")
    (tmp_path / "secret.md").write_text("We have three ports.")
    (tmp_path / "open" / "link.md").symlink_to(tmp_path / "secret.md")
    tool = open_tool(readable=[tmp_path / "open"])
    assert tool.call("fact_check", {"path": "draft.md"})["decision"] == "ship"
    for path in ("../secret.md", str(tmp_path / "secret.md"), "link.md", "../*.md", ".", "a\0b"):
        for arguments in ({"path": path}, {"text": "It rained.", "sources": [{"path": path}]}):
            with pytest.raises(InputError, match="readable folder"):
                tool.call("fact_check", arguments)


def test_it_reads_only_its_own_runs(open_tool):
    run = open_tool().call("fact_check", {"text": "We have three ports."})["run"]
    with pytest.raises(InputError, match="no run"):
        open_tool().call("fact_check_details", {"run": run})
