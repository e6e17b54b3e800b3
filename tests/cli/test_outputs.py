"""No command writes over evidence, settings or state, and what is kept is the user's alone."""

import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from secondsource import Checker, FactCheckTool
from secondsource.graphstore.graph.brain.snapshot import Snapshot, location, save
from secondsource.tools.files import cache_folder

pytestmark = pytest.mark.slow

EVIDENCE = "--brain brain --db shop --source calls --source memo-*.txt --record deal.json --profile own.toml"
PROTECTED = [
    "shop/orders.csv",
    "brain/people/odile-varenne.md",
    "calls/may/monday.txt",
    "memo-1.txt",
    "linked.txt",
    "deal.json",
    "own.toml",
    "base.toml",
    "made.json",
    "secondsource.toml",
    "named-in-settings.csv",
    ".secondsource/audit.jsonl",
    ".secondsource/decisions.sqlite3",
    ".secondsource/runs/old.json",
]


@pytest.fixture
def project(run):
    for name in PROTECTED[2:]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("[]" if name.endswith(".json") else "")
    Path("calls/linked.txt").symlink_to("../linked.txt")
    Path("own.toml").write_text('version = 1\nextends = "base.toml"')
    Path("base.toml").write_text("version = 1")
    Path("secondsource.toml").write_text('db = "named-in-settings.csv"')


@pytest.mark.parametrize("command", ["fix", "decide save"])
def test_an_output_that_is_evidence_settings_or_state_is_refused(run, project, command):
    for number, name in enumerate(PROTECTED):
        before = Path(name).read_bytes()
        Path(f"link{number}").symlink_to(name)
        Path(f"folder{number}").symlink_to(Path(name).parent.absolute())
        for out in (name, f"link{number}", f"folder{number}/{Path(name).name}"):
            done = run(f"{command} report.md {EVIDENCE} --produced-by made.json -o {out}")
            assert (done.status, "never overwritten" in done.err) == (2, True), out
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize("out", ["hard.csv", "shop/secondsource.toml", "assertions.jsonl"])
def test_so_is_a_hard_link_and_a_file_that_would_become_settings_or_state(run, out):
    os.link("shop/orders.csv", "hard.csv")
    assert "never overwritten" in run(f"fix sales.md --db shop --state . -o {out}").err


def test_in_place_is_refused_for_named_evidence_but_not_for_a_note_among_others(run):
    assert "never overwritten" in run("fix shop/orders.csv --in-place --db shop").err
    assert "never overwritten" in run("fix report.md --in-place --source report.md").err
    Path("brain/draft.md").write_text("Brindlecask has 24 employees.")
    assert run("fix brain/draft.md --in-place --brain brain").status == 0


def test_an_earlier_output_beside_the_tables_and_the_state_is_replaced(run):
    Path("shop/out.md").write_text("Old.")
    run("fix sales.md --db shop --state shop -o shop/out.md")
    assert Path("shop/out.md").read_text() != "Old."


def test_a_source_that_a_review_added_is_evidence_too(run):
    Path("call.txt").write_text("It rained.")
    run("decide add-source report.md call.txt --brain brain")
    for command in ("decide save report.md", "eval export"):
        for out in ("call.txt", ".secondsource/decisions.sqlite3", "brain/people/marit-solvane.md"):
            assert "never overwritten" in run(f"{command} --brain brain -o {out}").err


def test_the_eval_commands_keep_files_that_are_not_theirs(run):
    Path("shop/cases.jsonl").write_text('{"case": 1}\n')
    assert "never overwritten" in run("eval seed --db shop -o shop").err
    Path("run.json").write_text('{"distance": 5}')
    assert "not from `eval run`" in run("eval run --limit 1 --restart -o .").err
    assert Path("run.json").read_text() == '{"distance": 5}'


def open_to_others(*folders):
    paths = [path for folder in map(Path, folders) for path in (folder, *folder.rglob("*"))]
    return [str(path) for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]


@pytest.fixture
def _no_umask():
    before = os.umask(0)
    yield
    os.umask(before)


@pytest.mark.usefixtures("_no_umask")
def test_state_and_caches_are_private(run, monkeypatch, tmp_path):
    Path("cache").mkdir()
    Path("cache/models").symlink_to((cache_folder() / "models").resolve())
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(tmp_path / "cache"))
    Path("secondsource.toml").write_text('state = "kept/state"')
    run("check report.md --brain brain")
    run("decide cut report.md 1 --brain brain")
    run("eval run --limit 1")
    count = {"ask": "value", "figure": {"function": "count", "table": "orders"}, "answer": "six"}
    with Checker(db="shop") as checker:
        claims = [{"quote": "six orders", "assertion": count}]
        FactCheckTool(checker).call("fact_check", {"text": "We took six orders.", "claims": claims})
    # Only large stores are cached.
    Path("large.csv").write_text("id,note\n" + "".join(f"{n},{'x' * 200}\n" for n in range(30_000)))
    Checker(db="large.csv").close()
    save(location(tmp_path), Snapshot())
    kept = {each.name for each in Path("kept/state").iterdir()}
    assert kept >= {"runs", "evals", "audit.jsonl", "decisions.sqlite3", "assertions.jsonl"}
    assert open_to_others("kept", "cache/brains", "cache/tables") == []


def test_what_an_earlier_release_left_open_is_closed(run):
    run("decide cut report.md 1 --brain brain")
    for name in ("audit.jsonl", "decisions.sqlite3"):
        Path(".secondsource", name).chmod(0o644)
    run("decide list report.md --brain brain")
    assert open_to_others(".secondsource") == []


def test_a_locked_sqlite_file_is_called_locked(run):
    with closing(sqlite3.connect("shop.db", isolation_level=None)) as writer:
        writer.executescript("CREATE TABLE orders (id); BEGIN EXCLUSIVE; INSERT INTO orders VALUES (1);")
        done = run("check sales.md --db shop.db")
    assert (done.status, "is locked by a program" in done.err, "whole" in done.err) == (2, True, False)
