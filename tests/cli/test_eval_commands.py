"""`eval` and the pytest helper, with the real checker on a small table."""

import json
from pathlib import Path

import pytest

from secondsource import Checker
from secondsource.cli import main
from secondsource.cli.demo import EXAMPLE
from secondsource.decisions import Decision, Decisions, KeptEdit
from secondsource.evals.suites.reading import BUNDLED, Suite
from secondsource.testing import assert_suite

pytestmark = pytest.mark.slow

CSV = "name,price\nKestrel,10\nPlover,20\nHeron,60\n"
TRUE, FALSE = "There are 3 kites.", "There are 8 kites."


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("kites.csv").write_text(CSV)
    labels = [(TRUE, "supported"), (FALSE, "unsupported"), ("", "unsupported")]
    cases = [
        {"id": f"[red]{n}", "text": text, "label": label, "db": "kites.csv"}
        for n, (text, label) in enumerate(labels)
    ]
    Path("kites.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))

    def run(command):
        with pytest.raises(SystemExit) as exited:
            main(["eval", *command.split()])
        return exited.value.code, *capsys.readouterr()

    return run


def test_a_run_is_scored_gated_resumed_and_compared(run):
    status, out, err = run("run kites.jsonl --out a --json --fail-under 75")
    figures = json.loads(out)
    assert (status, figures["balanced_accuracy"], figures["errors"]) == (0, 75, 1)
    assert "Checked 3 of 3" in err and "The text is empty" in err
    status, out, err = run("run kites.jsonl --out a --fail-under 70 --fail-under negatives_right=60")
    assert status == 1 and "balanced_accuracy" in out
    assert "Resuming: 3 of 3" in err and "negatives_right is 50, under 60." in err
    Path("secondsource.toml").write_text('we = "Kestrel"')
    status, _, err = run("run kites.jsonl --out a")
    assert status == 2 and "differs in its settings" in err
    Path("kites.csv").write_text(CSV + "".join(f"Tern {letter},5\n" for letter in "ABCDE"))
    assert run("run kites.jsonl --out b")[0] == 0
    status, out, _ = run("compare a b --fail-if-worse")
    assert status == 0 and "settings, evidence" in out and "[red]1 [unsupported]: block → ship" in out
    assert json.loads(run("compare b a --json")[1])["changes"]["positives_right"]["gained"] == 1


def test_a_run_in_which_nothing_could_be_checked_does_not_succeed(run):
    Path("kites.csv").unlink()
    assert run("run kites.jsonl")[0] == 3
    assert list(Path(".secondsource/evals").glob("kites-*/report.html"))


def test_one_command_goes_from_a_database_to_a_page(run):
    Path("shop").symlink_to(EXAMPLE / "shop")
    status, out, _ = run("run --db shop --limit 4 --out out --json")
    assert (status, json.loads(out)["errors"], json.loads(out)["headline"]) == (0, 0, "told_apart")
    assert json.loads(out)["origin"] == "templates"
    assert "Evaluation of shop" in Path("out/report.html").read_text()
    suite = Path("out/suite/cases.jsonl").read_bytes()
    status, _, err = run("run --db shop --limit 4 --out out --seed 1")
    assert status == 2 and "other options" in err
    assert run("seed --db shop --limit 4 --out also/suite")[0] == 0
    assert Path("also/suite/cases.jsonl").read_bytes() == Path("out/suite/cases.jsonl").read_bytes() == suite


def test_own_reports_are_named_as_arguments_and_an_edit_is_noticed(run):
    Path("mine").mkdir()
    Path("mine/a.md").write_text(TRUE)
    Path("mine/b.txt").write_text(FALSE)
    found = json.loads(run("run mine/a.md mine/b.txt --db kites.csv --limit 6 --json")[1])
    assert (found["origin"], found["caution"], found["true_reports_shipped"]["hits"]) == (
        "documents",
        None,
        1,
    )
    assert run("run mine --db kites.csv --limit 6 --fail-under clean_shipped=90")[0] == 1
    Path("mine/b.txt").write_text(TRUE)
    status, out, _ = run("run mine --db kites.csv --limit 6 --fail-under clean_shipped=90")
    assert status == 0 and "2 of 2 true reports ship" in out


def test_a_marked_up_report_is_still_a_suite(run):
    Path("a.md").write_text("---\ndb: kites.csv\n---\n{{There are 3 kites || There are 8 kites || count}}.")
    assert json.loads(run("run a.md --json")[1])["told_apart"] == 100


def test_the_bundled_suite_is_readable_and_its_evidence_is_there():
    survey = Suite(BUNDLED).survey
    assert survey.paths and all(path.exists() for path in survey.paths)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run absent", "no suite at absent"),
        ("run kites.jsonl kites.csv", "runs alone"),
        ("run kites.jsonl --db kites.csv", "its own evidence"),
        ("run kites.jsonl --fail-under high", "is no floor"),
        ("run kites.jsonl --fail-under false_block=5", "cannot have a floor"),
        ("run kites.jsonl --fail-under nan", "from 0 to 100"),
        ("run kites.jsonl --out kites.csv/a", "Cannot write"),
        ("compare . .", "holds no run"),
        ("export -o a.jsonl", "No evidence"),
        ("export -o a.jsonl --db kites.csv", "No decision"),
    ],
)
def test_bad_input_gets_one_line(run, command, message):
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_standing_decisions_become_a_suite_that_runs(run):
    store, edit = (
        Decisions(Path(".secondsource")),
        KeptEdit(start=0, end=1, was="8", now="3", kind="replace", source=""),
    )

    def record(action, claim, **details):
        return store.record(Decision(action=action, who="Ada", why="I looked.", claim=claim, **details))

    record("edit", FALSE[:-1], edits=(edit,))
    record("undo", "", undoes=record("confirm", "There are 5 kites").id)
    record("cut", "There are 9 kites")
    record("confirm", "The average price of kites is 30")
    assert run("export -o suite/cases.jsonl --db kites.csv")[0] == 0
    assert [(case.text, case.is_good) for case in Suite(Path("suite"))] == [
        (TRUE, True),
        (FALSE, False),
        ("There are 9 kites.", False),
        ("The average price of kites is 30.", True),
    ]
    assert assert_suite("suite", fail_under=100)["told_apart"] == 100


def test_the_pytest_helper_fails_under_a_floor(run):
    with pytest.raises(
        AssertionError, match=r"1 error\): balanced_accuracy is 75, under 80\..*not measure caught"
    ):
        assert_suite("kites.jsonl", fail_under={"balanced_accuracy": 80, "caught": 1}, out="out")
    assert Path("out/report.html").exists()


def test_a_failure_of_the_checker_fails_the_run_and_is_tried_again(run, monkeypatch):
    check = Checker.check
    with monkeypatch.context() as patch:
        patch.setattr(Checker, "check", lambda self, text, **_: 1 / 0 if text == FALSE else check(self, text))
        status, _, err = run("run kites.jsonl --out a --fail-under 10")
        assert status == 3 and "Internal error" in err
        with pytest.raises(AssertionError, match="The checker failed"):
            assert_suite("kites.jsonl", fail_under=10)
    status, _, err = run("run kites.jsonl --out a --fail-under 75")
    assert status == 0 and "Resuming: 1 of 3" in err


def test_an_exported_suite_holds_no_password(run):
    Decisions(Path(".secondsource")).record(Decision(action="cut", who="Ada", why="Wrong.", claim=FALSE))
    assert run("export -o a.jsonl --db postgresql://ada:hush@127.0.0.1/shop")[0] == 0
    assert json.loads(Path("a.jsonl").read_text())["db"] == "postgresql://ada@127.0.0.1/shop"


def test_seeding_takes_the_evidence_from_the_settings(run):
    Path("secondsource.toml").write_text(f"db = '{EXAMPLE / 'shop'}'")
    assert run("seed --limit 4 --out suite")[0] == 0
    assert Suite(Path("suite")).survey.size == 4
