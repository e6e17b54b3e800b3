"""Questions, edits, the page and its server, on scripted verdicts and the real gate."""

import json
import logging
import re
import threading
from html import unescape

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_reports import report_of

from secondsource.agent.mending.applying import apply_edits
from secondsource.decisions import Decisions
from secondsource.review.edits import kept, placed
from secondsource.review.page import render_html
from secondsource.review.reviewer import Reviewer, Subject
from secondsource.review.server import ReviewServer
from secondsource.review.surroundings import Surroundings
from secondsource.schemas.claim import LaneName, Stretch
from secondsource.schemas.edit import Edit
from secondsource.schemas.errors import InputError
from secondsource.schemas.profile import ProfileOutcome
from secondsource.schemas.report import Finding
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Receipt

VERDICTS = {
    "The sky is blue": {"level": Level.VERIFIED},
    "The inn has a pool": {"level": Level.UNVERIFIED, "reason": Reason.NOT_COVERED},
    "The inn has 90 rooms": {"level": Level.FALSE},
    "The inn is new": {"level": Level.LIKELY_INACCURATE, "lane": LaneName.SOURCE},
    "The inn opened in May": {"level": Level.DISPUTED},
    "The inn is full": {"notes": ["The store timed out."]},
}
POOL = "The inn has a pool."


def report_on(text, verdicts=VERDICTS, findings=()):
    found = sorted((m.span(), said) for said in verdicts for m in re.finditer(re.escape(said), text))
    claims = [
        CheckedClaim(start=start, end=end, text=said, number=number, **verdicts[said])
        for number, ((start, end), said) in enumerate(found, 1)
    ]
    return report_of(text, claims, extra_findings=findings)


class Scripted(Subject):
    def __init__(self, text, name):
        self.text, self.name, self.findings, self.checks = text, name, [], 0
        self.title = name

    def read(self):
        return self.text

    def check(self, text, added):
        self.checks += 1
        if not text.strip():
            raise InputError("The text is empty.")
        sourced = {"The inn has a pool": {"level": Level.LIKELY_ACCURATE}} if added else {}
        return report_on(text, VERDICTS | sourced, self.findings)

    def surroundings(self, added):
        return Surroundings(sources=added)


@pytest.fixture
def reviewer_for(tmp_path):
    return lambda text, name="inn.md": Reviewer(Scripted(text, name), tmp_path, "Ada")


def test_questions_come_riskiest_first_and_once_each(reviewer_for):
    reviewer = reviewer_for(f"The sky is blue. The inn is full. {POOL} The inn has 90 rooms.\n\n{POOL}")
    assert [(each.ask, each.standing, len(each.claims)) for each in reviewer.review().questions] == [
        ("Should “The inn has 90 rooms” be corrected, or cut?", "open", 1),
        ("Can you vouch for “The inn has a pool”?", "open", 2),
        ("Can “The inn is full” be checked again, or cut?", "open", 1),
        ("The sky is blue.", "settled", 1),
    ]
    reviewer.confirm(reviewer.review(), "5", "I swam in it")
    assert [claim.number for claim in reviewer.review().report.claims if claim.approval] == [3, 5]
    assert reviewer.subject.checks == 1


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("The inn has 90 rooms.", "hard fail"),
        ("The inn is new.", "A source contra"),
        ("The inn is full.", "not checked"),
    ],
)
def test_what_cannot_be_confirmed(reviewer_for, tmp_path, text, why):
    reviewer = reviewer_for(text)
    with pytest.raises(InputError, match=why):
        reviewer.confirm(reviewer.review(), "1", "Trust me")
    assert Decisions(tmp_path).history() == []


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"{POOL} The sky is blue.\n", "The sky is blue.\n"),
        (f"The sky is blue. **{POOL}**\n", "The sky is blue.\n"),
        (f"- {POOL}\r\n- The sky is blue.\r\n", "- The sky is blue.\r\n"),
        (f"# Inn\n\n{POOL}\n\nThe sky is blue.", "# Inn\n\nThe sky is blue."),
        (f"The sky is blue. {POOL} {POOL}\n", "The sky is blue.\n"),
        (f"The sky is blue, and {POOL}", "The sky is blue."),
        (f'{{"body": "Caf\\u00e9s abound. {POOL}"}}', '{"body": "Caf\\u00e9s abound."}'),
    ],
)
def test_a_cut_leaves_whole_sentences(reviewer_for, text, left):
    reviewer = reviewer_for(text)
    reviewer.cut(reviewer.review(), "FC1", "")
    assert reviewer.draft().text == left


@pytest.mark.parametrize(
    ("text", "why"), [("The inn has a pool and The sky is blue.", "Edit it"), (POOL, "empty")]
)
def test_a_cut_that_would_do_harm_changes_nothing(reviewer_for, text, why):
    reviewer = reviewer_for(text)
    with pytest.raises(InputError, match=why):
        reviewer.cut(reviewer.review(), "1", "")
    assert reviewer.draft().history == []


def test_an_edit_keeps_json_valid(reviewer_for):
    reviewer = reviewer_for(json.dumps({"body": f'It is "grand". {POOL}'}))
    reviewer.edit(reviewer.review(), "1", 'Ask for "the pool".', "")
    assert json.loads(reviewer.draft().text) == {"body": 'It is "grand". Ask for "the pool".'}


def test_each_side_of_a_contradiction_can_be_edited(reviewer_for):
    reviewer = reviewer_for("It has 4 floors. It has 5 floors.")
    places = [Stretch(start=7, end=8), Stretch(start=24, end=25)]
    reviewer.subject.findings = [
        Finding(id="", severity="P0", claim=None, location="Line 1", problem="Clash.", fix="", places=places)
    ]
    reviewer.edit(reviewer.review(), "FC1", "It has a lift.", "", place=2)
    assert reviewer.draft().text == "It has 4 floors. It has a lift."


def test_edits_outlast_a_restart_and_are_undone_last_first(reviewer_for):
    text = f"The inn has 90 rooms. {POOL} The inn is new."
    reviewer = reviewer_for(text)
    first = reviewer.edit(reviewer.review(), "1", "The sky is blue.", "Miscounted")
    reviewer.cut(reviewer.review(), "3", "")

    again = reviewer_for(text)
    assert again.draft().text == f"The sky is blue. {POOL}"
    with pytest.raises(InputError, match="last first"):
        again.undo(again.draft(), first.id, "")
    for _ in range(2):
        again.undo(again.draft(), None, "")
    assert again.draft().text == text


def test_edits_are_not_applied_to_a_changed_file(reviewer_for):
    reviewer = reviewer_for(f"The inn has 90 rooms. {POOL}")
    reviewer.cut(reviewer.review(), "1", "")
    reviewer.subject.text = POOL * 2
    assert reviewer.draft().text == POOL * 2
    assert "the file has changed" in reviewer.review().notices[0]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(". ", ".\n").replace(" has ", "\nhas "),
        lambda text: f"\n{text.replace('. ', '.  ')}\n\n",
    ],
    ids=["crlf", "wrapped", "spaced"],
)
def test_edits_outlast_new_line_ends_and_wrapping(reviewer_for, resave):
    paragraph = f"The sky is blue. {POOL} The inn has 90 rooms. The inn is full."
    text = f"# Inn\n\n{paragraph}\n\n- The inn is new.\n- Go.\n"
    reviewer = reviewer_for(text)
    reviewer.cut(reviewer.review(), "2", "")
    reviewer.edit(reviewer.review(), "2", "It is small.", "")
    reviewer.cut(reviewer.review(), "3", "")
    reviewer.subject.text = resave(text)
    assert reviewer.draft().text == resave(
        "# Inn\n\nThe sky is blue. It is small. The inn is full.\n\n- Go.\n"
    )

    reviewer.cut(reviewer.review(), "2", "")
    reviewer.subject.text = text
    assert reviewer.draft().text == "# Inn\n\nThe sky is blue. It is small.\n\n- Go.\n"


@given(st.data())
@settings(derandomize=True, deadline=None, database=None, max_examples=200)
def test_an_edit_changes_the_same_words_in_any_layout(data):
    words = data.draw(st.lists(st.sampled_from(["a", "to", "inn."]), min_size=1, max_size=6))
    spaces = st.sampled_from([" ", "  ", "\n", "\r\n", "\n\n", " \n  "])
    old, new = ("".join(word + data.draw(spaces) for word in words) for _ in range(2))
    start, end = sorted(data.draw(st.integers(0, len(old))) for _ in range(2))
    edit = Edit(start=start, end=end, was=old[start:end], now="X", kind="replace", source="")
    moved = apply_edits(new, [placed(kept(edit, old), new)])
    assert "".join(moved.split()) == "".join(apply_edits(old, [edit]).split())


def test_an_action_on_an_overtaken_review_is_refused(reviewer_for):
    one, other = (reviewer_for(f"The inn has 90 rooms. {POOL}") for _ in range(2))
    seen = one.review()
    other.cut(other.review(), "1", "")
    with pytest.raises(InputError, match="came first"):
        one.cut(seen, "2", "")


def test_a_confirmation_holds_in_another_document_which_can_withdraw_it(reviewer_for):
    one, other = reviewer_for(POOL), reviewer_for(f"The sky is blue. {POOL}", "other.md")
    made = one.confirm(one.review(), "1", "I swam in it")
    assert (other.review().report.decision, other.review().borrowed) == ("ship", [made])
    other.undo(other.draft(), made.id, "")
    assert one.review().report.decision == "block"


def test_a_profiles_report_is_never_decided_again_by_the_gate_alone(reviewer_for):
    reviewer = reviewer_for(POOL)
    stored = report_on(POOL).model_copy(update={"profile": ProfileOutcome(name="strict")})
    reviewer.subject.check = lambda *_: stored
    reviewer.confirm(reviewer.review(), "1", "I swam in it")
    with pytest.raises(InputError, match="Name its profile"):
        reviewer.review()


def test_a_source_that_has_gone_no_longer_counts_and_can_be_undone(reviewer_for, tmp_path):
    reviewer = reviewer_for(POOL)
    made = reviewer.paste_source(reviewer.review(), "There is a pool.", "From the manager")
    assert reviewer.review().report.decision == "ship"
    next(tmp_path.glob("sources/pasted-by-ada-*.txt")).unlink()
    review = reviewer.review()
    assert review.report.decision == "block" and f"undo decision {made.id}" in review.notices[0]
    reviewer.undo(reviewer.draft(), None, "")
    assert reviewer.review().report.decision == "block"


def test_the_file_keeps_outside_text_as_text_and_loads_nothing():
    nasty = "<img src=x>\u202e{{ 6*7 }}"
    fields = dict.fromkeys(["source", "quote", "query", "speaker"], nasty)
    receipts = [
        Receipt(path="web", stance="confirms", url="javascript:alert(1)", **fields),
        Receipt(path="web", stance="contradicts", url='https://example.org/"a', quote="No."),
        Receipt(path="edges", stance="context", result=f"{nasty} —owns→ Inn"),
    ]
    report = report_on(nasty, {nasty: {"level": Level.DISPUTED, "receipts": receipts, "notes": [nasty]}})
    page = render_html(report, nasty, nasty)
    assert "&lt;img src=x&gt;\\u202e{{ 6*7 }}" in page
    assert not re.search(r"<img|\u202e|<form|<script src|url\(", page)
    assert set(re.findall(r'href="([^"#]+[^"]*)"', page)) == {"data:,", "https://example.org/&#34;a"}
    assert all(part in page for part in ("<h4>For", "<h4>Against", "<svg", "default-src &#39;none&#39;"))


def test_context_comes_only_from_the_named_evidence(tmp_path):
    (tmp_path / "brain").mkdir()
    for name in ("brain/inn.md", "call.txt", "private.md"):
        (tmp_path / name).write_text("It rained. We swam. We left.")
    named = Surroundings([tmp_path / "brain"], [tmp_path / "call.txt"])

    def around(path, source):
        quoted = {"line": 1, "place": "line 1", "quote": "We swam."}
        return named.around(Receipt(path=path, stance="context", source=str(source), **quoted))

    assert (
        around("pages", "inn.md") == around("source", tmp_path / "call.txt") == ("It rained. ", " We left.")
    )
    assert around("pages", "../private.md") == around("source", tmp_path / "private.md") == ("", "")


@pytest.fixture
def server(reviewer_for):
    server = ReviewServer(reviewer_for(f"{POOL} The inn has 90 rooms.\r\n"))
    thread = threading.Thread(target=server.run)
    thread.start()
    yield server
    server.stop()
    thread.join()


@pytest.fixture
def client():
    with httpx.Client(follow_redirects=True, trust_env=False) as client:
        yield client


def submit(client, page, headers=None, **fields):
    seen = re.search(r'name="seen" value="(\w+)"', page.text)[1]
    own = {"Origin": f"http://{page.url.netloc.decode()}"}
    return client.post(page.url, data={"seen": seen, **fields}, headers=own if headers is None else headers)


def test_a_token_works_once_and_a_new_one_follows(server, client):
    first = server.address
    page = client.get(first)
    with httpx.Client(trust_env=False, follow_redirects=True) as other:
        assert [other.get(each).status_code for each in (first, page.url, server.address)] == [403, 403, 200]
    assert client.get(page.url).status_code == 200


def test_the_token_is_needed_and_then_leaves_the_address(server, client, caplog):
    caplog.set_level(logging.DEBUG, "uvicorn")
    home, token = server.address.split("?token=")
    assert home.startswith("http://127.0.0.1:")
    assert {client.get(home + query).status_code for query in ("", "?token=", "?token=é")} == {403}

    page = client.get(server.address)
    assert page.status_code == 200
    assert token not in f"{page.url} {page.text} {client.cookies}"
    assert not [
        each for each in caplog.records if each.name.startswith("uvicorn") and token in each.getMessage()
    ]
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    client.cookies.clear()
    assert {client.get(page.url.join(path)).status_code for path in ("", "text")} == {403}


def test_foreign_hosts_and_origins_are_refused(server, client, tmp_path):
    page = client.get(server.address)
    assert client.get(server.address, headers={"Host": "example.org"}).status_code == 403
    for origin in ("http://example.org", "null", "http://127.0.0.1:1", None):
        headers = {"Origin": origin} if origin else {}
        assert submit(client, page, headers, action="confirm", question="1", why="Yes").status_code == 403
    assert Decisions(tmp_path).history() == []


def test_plain_forms_take_a_text_from_blocked_to_shipped(server, client):
    first = client.get(server.address)
    assert "your own data contradicts it" in first.text
    page = submit(client, first, action="cut", question="2")
    assert "changed while this page was open" in submit(client, first, action="cut", question="1").text
    page = submit(client, page, action="confirm", question="1", why="I swam in it")
    assert "It may ship, with 1 claim approved but not verified." in page.text
    download = client.get(page.url.join("text"))
    assert download.text == f"{POOL}\r\n"
    assert download.headers["content-disposition"].endswith("inn.mended.md")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"action": "confirm", "question": "1", "why": " "}, "needs a reason"),
        ({"action": "source", "question": "1", "path": "no/such.txt"}, 'value="no/such.txt"'),
        ({"action": "edit", "question": "1", "wording": "Yes.", "place": "x"}, "no place"),
        ({"action": "accept", "question": "9"}, 'no claim or finding "9"'),
        ({"action": "undo", "decision": "1"}, "no such decision"),
        ({}, "names no action"),
    ],
)
def test_a_refused_form_says_why(server, client, fields, message):
    page = submit(client, client.get(server.address), **fields)
    assert page.status_code == 409
    assert message in unescape(page.text)


def test_a_form_beyond_the_limit_changes_nothing(server, client, tmp_path):
    page = submit(client, client.get(server.address), action="source", text="a" * 4_000_001)
    assert (page.status_code, "over the limit of 4 MB" in page.text) == (413, True)
    assert Decisions(tmp_path).history() == []


def test_an_internal_error_shows_no_decision_and_the_page_then_works_again(server, client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Scripted, "check", lambda *_: 1 / 0)
        page = client.get(server.address)
    assert (page.status_code, "The text has not passed" in page.text) == (500, True)
    assert client.get(page.url).status_code == 200
