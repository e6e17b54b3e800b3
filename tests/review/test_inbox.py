"""From an agent's blocked call, through the inbox, to the text that it may ship."""

import json
import os
import shutil
import time
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from maria import run_on
from postgres import PASSWORD

from secondsource import Checker, FactCheckTool, InputError, Settings
from secondsource.cli import main
from secondsource.cli.options import EvidenceOptions
from secondsource.cli.review import ReviewOptions, Waiting
from secondsource.extending import RowStore
from secondsource.inbox import read_inbox
from secondsource.schemas.settings import TableSettings

KITES = "id,colour,price\n1,red,10\n2,blue,30\n"
WRONG = "# Kites\n\nThere are 3 kites.\n"
UNKNOWN = "# Staff\n\nOrla Penn keeps bees.\n"


@pytest.fixture
def state(tmp_path, monkeypatch):
    """The agent works in one folder, and the operator in another."""
    for folder in ("agent", "operator"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "agent")
    Path("kites.csv").write_text(KITES)
    return tmp_path / "state"


@pytest.fixture
def call(state):
    """Each call is to a tool that has just been started."""

    def call(tool="fact_check", checker=None, **arguments):
        os.chdir(state.parent / "agent")
        options = {"db": "kites.csv", "settings": Settings()} | (checker or {})
        with Checker(engine="local", state=state, **options) as opened:
            return FactCheckTool(opened, reader=False, who="the sales agent").call(tool, arguments)

    return call


@pytest.fixture
def decide(state, capsys):
    def decide(*arguments):
        os.chdir(state.parent / "operator")
        with pytest.raises(SystemExit) as exited:
            main(["decide", *arguments, "--state", str(state)])
        return exited.value.code, "".join(capsys.readouterr())

    return decide


def waiting(state):
    return [each.title for each in read_inbox(state).waiting]


@pytest.mark.large_model
def test_it_lists_the_latest_run_of_each_document_riskiest_first(call, decide, state):
    call(text=UNKNOWN)
    call(text=WRONG.replace("3", "4"))
    run = call(text=WRONG)["run"]
    call(text="There are 2 kites.")

    status, said = decide("list")

    assert (status, waiting(state)) == (1, ["Kites", "Staff"])
    assert "Kites: 1 open question, just now, asked by the sales agent" in said
    assert f"DOC: {run}" in said and "[wrong] There are 3 kites" in said


def test_a_revision_that_ships_clears_its_document(call, state):
    call(text=WRONG)
    call(text=WRONG.replace("3", "2"))
    assert waiting(state) == []


def test_two_drafts_from_one_template_are_two_documents(call, state):
    for name in ("Orla Penn", "Ivo Lenk"):
        call(text=f"{name} keeps a dozen hives of bees on the roof of the shed.")
    for name in ("North", "South"):
        call(text=WRONG, name=name)
    assert len(waiting(state)) == 4


def test_every_action_works_with_no_options_and_the_agent_gets_the_text(call, decide, state):
    run = call(text=f"{WRONG}\nOrla Penn keeps bees.\n")["run"]
    assert call("fact_check_status", run=run)["status"] == "waiting"

    assert decide("edit", run, "1")[0] == 1
    assert call("fact_check_status", run=run)["open"] == ["Orla Penn keeps bees"]
    assert decide("confirm", run, "2", "--why", "I have seen them")[0] == 0

    answer = call("fact_check_status", run=run)
    assert (answer["status"], answer["text"]) == (
        "settled",
        "# Kites\n\nThere are 2 kites.\n\nOrla Penn keeps bees.\n",
    )
    assert waiting(state) == [] and len(list((state / "runs").iterdir())) == 1
    assert decide("undo", run, "1")[0] == 1
    assert (call("fact_check_status", run=run)["status"], waiting(state)) == ("waiting", ["Kites"])


def test_a_decision_under_a_runs_id_is_its_files(decide, state, capsys):
    Path("note.md").write_text(WRONG)
    with pytest.raises(SystemExit):
        main(["check", "note.md", "--db", "kites.csv", "--engine", "local", "--state", str(state)])
    [run] = (state / "runs").iterdir()

    assert decide("edit", run.stem, "1")[0] == 0
    assert decide("list", "../agent/note.md")[0] == 0
    assert decide("save", run.stem, "-o", "../agent/kites.csv")[0] == 2


@pytest.mark.large_model
def test_a_confirmation_in_one_document_settles_another(call, decide, state):
    call(text=f"{UNKNOWN}\nThere are 2 kites. The total price of the kites is 40. So much for that.\n")
    decide("confirm", call(text=UNKNOWN)["run"], "1", "--why", "I have seen them")
    assert (waiting(state), len(read_inbox(state).settled)) == ([], 2)


def test_changed_evidence_is_noticed(call, decide, state):
    run = call(text=WRONG)["run"]
    assert decide("edit", run, "1")[0] == 0
    time.sleep(0.02)  # File times are coarse.
    (state.parent / "agent" / "kites.csv").write_text(f"{KITES}3,green,5\n")

    assert call("fact_check_status", run=run)["status"] == "outdated"
    assert decide("list", run)[0] == 1


def test_evidence_and_definitions_given_in_python_are_remembered(call, decide):
    settings = Settings(tables=TableSettings(metrics={"takings": "sum of kites.price"}))
    given = {"db": None, "tables": [{"name": "kites", "csv": KITES}], "settings": settings}
    run = call(text="Takings were 45.", checker=given)["run"]

    assert decide("edit", run, "1", "--to", "Takings were 40.")[0] == 0


def test_a_programs_own_store_is_not_checked_without_it(call, decide):
    own = RowStore("shed", lambda: {"kites": [{"id": 1}, {"id": 2}]})
    run = call(text=WRONG, checker={"db": own})["run"]

    status, said = decide("edit", run, "1")

    assert status == 2 and "only that program" in said


def test_a_run_keeps_no_password_and_needs_leave_for_its_server(
    call, decide, state, postgres_url, monkeypatch
):
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE TABLE kites AS SELECT generate_series(1, 2) AS id")
        host = f"{connection.info.host}:{connection.info.port}"
    run = call(text=WRONG, checker={"db": postgres_url})["run"]
    kept = b"".join(each.read_bytes() for each in state.rglob("*") if each.is_file())
    assert PASSWORD.encode() not in kept and b"password" not in kept

    assert "db in the run leads to" in decide("edit", run, "1")[1]
    monkeypatch.setenv("SECONDSOURCE_ALLOW", host)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert decide("edit", run, "1")[0] == 0


def test_so_does_a_run_on_a_warehouse(call, decide, state, mariadb_url):
    run_on(mariadb_url, "CREATE TABLE kites AS SELECT seq AS id FROM seq_1_to_2")
    run = call(text=WRONG, checker={"db": mariadb_url})["run"]
    kept = b"".join(each.read_bytes() for each in state.rglob("*") if each.is_file())
    assert PASSWORD.encode() not in kept and mariadb_url.replace(f":{PASSWORD}", "").encode() in kept

    assert "SECONDSOURCE_ALLOW" in decide("edit", run, "1")[1]
    assert decide("edit", run, "1", "--db", mariadb_url)[0] == 0


def test_the_index_is_rebuilt_and_a_damaged_run_is_named(call, state):
    call(text=WRONG)
    shutil.copy(
        Path(__file__).parents[1] / "stored/v1/run.json", state / "runs/20261225T000000.000000Z-0.json"
    )
    (state / "runs/torn.json").write_text('{"version"')
    next(state.glob("index*")).unlink()

    inbox = read_inbox(state)

    assert [each.title for each in inbox.waiting] == ["note.md", "Kites"]
    assert "torn.json" in inbox.problems[0]


def test_the_tool_tells_of_no_run_but_a_tools(call, state):
    path = state / "runs" / f"{call(text=WRONG)['run']}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"is_from_a_tool": False}))
    for run in (path.stem, "../runs/x", ""):
        with pytest.raises(InputError):
            call("fact_check_status", run=run)


def opened_from_the_inbox(state, title, **evidence):
    """The review of one document, with evidence that is named for the whole inbox."""
    inbox = read_inbox(state)
    [entry] = (each for each in (*inbox.waiting, *inbox.settled) if each.title.endswith(title))
    with closing(Waiting(ReviewOptions(EvidenceOptions(state=state, **evidence)))) as documents:
        return documents.reviewer(entry.id).review()


@pytest.mark.parametrize("is_a_run", [True, False])
def test_evidence_named_for_the_inbox_replaces_no_runs_own(call, decide, state, is_a_run):
    Path("other.csv").write_text(f"{KITES}3,green,5\n")
    Path("Kites").write_text(WRONG)
    if is_a_run:
        call(text=WRONG)
    else:
        decide("list", "../agent/Kites", "--db", "../agent/kites.csv", "--engine", "local")
    (state.parent / "agent" / "other.csv").rename(other := state.parent / "kites.csv")

    review = opened_from_the_inbox(state, "Kites", db=[str(other)])

    assert review.report.claims[0].hard_fail
    assert [Path(each).name for each in waiting(state)] == ["Kites"]


def test_a_servers_password_opens_its_runs_and_leaves_the_others_alone(call, state, mariadb_url):
    run_on(mariadb_url, "CREATE TABLE kites AS SELECT seq AS id FROM seq_1_to_3")
    call(text=WRONG, name="On file")
    call(text=WRONG.replace("3", "4"), name="On the server", checker={"db": mariadb_url})
    run_on(mariadb_url, "INSERT INTO kites VALUES (4)")

    assert opened_from_the_inbox(state, "On file", db=[mariadb_url]).report.decision == "block"
    assert opened_from_the_inbox(state, "On the server", db=[mariadb_url]).report.decision == "ship"


def test_an_edit_is_not_approved_once_a_later_run_has_seen_other_evidence(call, decide, state):
    more = {"db": None, "tables": [{"name": "kites", "csv": f"{KITES}3,green,5\n4,pink,5\n"}]}
    assert decide("edit", call(text=WRONG)["run"], "1")[0] == 0

    run = call(text=WRONG, checker=more)["run"]

    assert call("fact_check_status", run=run)["status"] == "outdated"
    assert opened_from_the_inbox(state, "Kites").report.decision == "block"
    assert call("fact_check_status", run=run)["open"] == ["There are 2 kites"]


def test_a_settled_text_that_is_sent_again_leaves_the_inbox_when_it_is_opened(call, decide, state):
    decide("edit", call(text=WRONG)["run"], "1")
    run = call(text=WRONG)["run"]

    assert opened_from_the_inbox(state, "Kites").report.decision == "ship"
    assert (waiting(state), call("fact_check_status", run=run)["status"]) == ([], "settled")


def test_settling_an_earlier_draft_does_not_hide_the_latest(call, decide, state):
    earlier = call(text=WRONG, name="Kites")["run"]
    call(text=WRONG.replace("3", "5"), name="Kites")

    assert decide("edit", earlier, "1")[0] == 0

    assert [each.open[0].wording for each in read_inbox(state).waiting] == ["There are 5 kites"]
    assert "5 kites" in opened_from_the_inbox(state, "Kites").draft.text


def test_a_run_says_when_its_file_has_changed_since(state):
    Path("note.md").write_text(WRONG)
    with pytest.raises(SystemExit):
        main(["check", "note.md", "--db", "kites.csv", "--engine", "local", "--state", str(state)])
    assert opened_from_the_inbox(state, "note.md").notices == []

    Path("note.md").write_text(f"{WRONG}\nAll are red.\n")

    assert "note.md has changed since this run" in opened_from_the_inbox(state, "note.md").notices[0]


def test_a_cut_of_the_whole_text_is_refused(call, decide):
    status, said = decide("cut", call(text="There are 3 kites.")["run"], "1")
    assert status == 2 and "leave the document empty" in said
