import json

import pytest
from loopback import Reply, schema_name, user_text

IN_2025 = {"of": "bookings.booking_date", "values": ["2025"]}
IN_NORWAY = {"of": "customers.country", "values": ["Norway"]}
TAKINGS = {"function": "sum", "table": "bookings", "of": "bookings.amount_usd", "where": [IN_2025]}


def script(claims, *assertions):
    """Claude finds these claims, each a text and its answers, and plans every one the same way."""

    def reply(request):
        if schema_name(request) == "Extracted":
            found = [{"quote": text, "wording": text, "answers": answers} for text, answers in claims]
            return {"claims": found, "set_aside": []}
        cases = json.loads(user_text(request))["cases"]
        readings = [{"assertions": [each]} for each in assertions]
        return {"plans": [{"number": case["number"], "readings": readings} for case in cases]}

    return reply


def planning(server):
    return [request for request in server.requests if schema_name(request) == "TablePlans"]


@pytest.mark.parametrize(
    ("wording", "answers"),
    [
        ("Bookings came to {} in 2025", ["$300", "$570", "about $4M"]),
        ("{} was the largest customer in 2025", ["Aldous Timber", "Corrin Tours", "Nobody Ltd"]),
        ("Revenue in 2025 {} on 2024", ["rose", "fell"]),
    ],
)
def test_planning_is_blind(claude_server, check_with, monkeypatch, tmp_path, wording, answers):
    for number, answer in enumerate(answers):
        monkeypatch.setenv("SECONDSOURCE_CACHE", str(_without_replies(tmp_path / str(number))))
        text = wording.format(answer)
        claude_server.script = script([(text, [answer])])
        made = [{"method": "sql", "query": f"SELECT {number} AS telltale FROM bookings"}]
        check_with(f"# Review\n\n{text}.", engine="claude", produced_by=made)
    first, *others = planning(claude_server)
    assert others == [first] * (len(answers) - 1)
    assert "telltale" not in json.dumps(claude_server.requests)


def _without_replies(folder):
    from secondsource.tools.files import cache_folder

    folder.mkdir()
    (folder / "models").symlink_to((cache_folder() / "models").resolve())
    return folder


@pytest.mark.parametrize(("figure", "level"), [("$300", 1), ("$570", 6)])
def test_code_compares_the_figure(claude_server, check_with, figure, level):
    text = f"Bookings came to {figure} in 2025"
    claude_server.script = script([(text, [figure])], {"ask": "value", "figure": TAKINGS, "answers": [1]})
    report = check_with(f"{text}.", engine="claude")
    assert [claim.level for claim in report.claims] == [level]
    assert report.usage.requests == 2


@pytest.mark.parametrize(
    "text",
    [
        "Bookings from Norway came to $300 in 2025",
        "Bookings came to $300 in 2023",
        "Bookings that are not paid came to $300 in 2025",
        "Bookings over $40 came to $300 in 2025",
    ],
)
def test_a_plan_that_drops_a_part_of_the_claim_verifies_nothing(claude_server, check_with, text):
    claude_server.script = script([(text, ["$300"])], {"ask": "value", "figure": TAKINGS, "answers": [1]})
    assert check_with(f"{text}.", engine="claude").claims[0].reason == "cannot_plan"


@pytest.mark.parametrize(
    ("text", "idle"),
    [
        ("Bookings came to $999 in 2025", {"ask": "exists", "figure": TAKINGS | {"function": "count"}}),
        ("Bookings came to $999 in 2025", {"negated": True}),
        ("Bookings from Norway came to $300 in 2025", {"queries": ["SELECT 'Norway'"]}),
        ("Bookings from Norway came to $300 in 2025", {"baseline": TAKINGS | {"where": [IN_NORWAY]}}),
        ("Bookings that are not paid came to $300 in 2025", {"allows_ties": True}),
    ],
)
def test_a_plan_that_only_seems_to_use_a_part_verifies_nothing(claude_server, check_with, text, idle):
    planned = {"ask": "value", "figure": TAKINGS, "answers": [1]} | idle
    claude_server.script = script([(text, [text.split()[-3]])], planned)
    assert check_with(f"{text}.", engine="claude").claims[0].reason == "cannot_plan"


def test_rival_readings_that_differ_make_a_question(claude_server, check_with):
    text, paid = "Bookings came to $300 in 2025", {"of": "bookings.status", "values": ["paid"]}
    rivals = [
        {"ask": "value", "figure": TAKINGS | {"where": where}, "answers": [1]}
        for where in ([IN_2025], [IN_2025, paid])
    ]
    claude_server.script = script([(text, ["$300"])], *rivals)
    assert check_with(f"{text}.", engine="claude").claims[0].reason == "ambiguous"


@pytest.mark.parametrize(
    ("second", "ships"),
    [
        ("SELECT count(*) FROM (SELECT booking_id FROM extras GROUP BY 1)", True),
        ("SELECT count(DISTINCT e.booking_id) FROM extras AS e", False),
        ("SELECT 4", False),
    ],
)
def test_written_queries_must_differ_and_read_the_tables(claude_server, check_with, second, ships):
    text = "Four bookings have extras"
    queries = ["SELECT count(DISTINCT booking_id) FROM extras", second]
    claude_server.script = script([(text, ["Four"])], {"ask": "value", "queries": queries, "answers": [1]})
    assert (check_with(f"{text}.", engine="claude").decision == "ship") is ships


def test_a_failed_plan_leaves_the_claim_unchecked(claude_server, check_with):
    text = "Bookings came to $300 in 2025"
    extract = script([(text, ["$300"])])
    claude_server.script = lambda request: (
        extract(request) if schema_name(request) == "Extracted" else Reply("no", status=400)
    )
    assert check_with(f"{text}.", engine="claude").decision == "incomplete"
