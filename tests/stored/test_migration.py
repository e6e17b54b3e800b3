"""A decisions store of version 1 becomes one of version 2, whatever befalls the process."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from full_disk import files_limited_to

from secondsource.decisions import Decision, Decisions
from secondsource.schemas.errors import InputError

DUMP = (Path(__file__).parent / "v1" / "decisions.sql").read_text(encoding="utf-8")
NEW = Decision(action="dismiss", who="Tam", why="Not a claim.", fingerprints=["abc"])
WRITER = """
import os, signal, sqlite3, sys
from pathlib import Path
from secondsource.decisions import Decision, Decisions

state, fatal, connect = Path(sys.argv[1]), sys.argv[2], sqlite3.connect

def doomed(*arguments, **options):
    db = connect(*arguments, **options)
    # With so small a cache, the file itself is half written at the kill.
    db.execute("PRAGMA cache_size = 1")
    db.set_trace_callback(lambda sql: sql.startswith(fatal) and os.kill(os.getpid(), signal.SIGKILL))
    return db

sqlite3.connect = doomed
print("ready", flush=True)
sys.stdin.read()
assert len(Decisions(state).history()) >= 4
Decisions(state).record(Decision(action="dismiss", who="Tam", why="Not a claim."))
"""


@pytest.fixture(params=[DUMP, DUMP.replace("PRAGMA user_version = 1;", "")], ids=["versioned", "bare dump"])
def old(request, tmp_path):
    decisions = Decisions(tmp_path)
    with closing(sqlite3.connect(decisions.path)) as db:
        db.executescript(request.param)
    return decisions


def asked(decisions, sql):
    with closing(sqlite3.connect(decisions.path)) as db:
        return db.execute(sql).fetchall()


def written_by(decisions, *fatal):
    """The exit status of a writer for each statement that is to kill it. They all begin at once."""
    commands = ([sys.executable, "-c", WRITER, decisions.path.parent, each] for each in fatal)
    writers = [subprocess.Popen(each, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for each in commands]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    for writer in writers:
        with writer:
            writer.wait()
    return [writer.returncode for writer in writers]


def test_reading_leaves_it_as_it_is_even_where_it_cannot_be_written(old, monkeypatch):
    before, connect = old.path.read_bytes(), sqlite3.connect
    # A file's mode would not stop root.
    monkeypatch.setattr(sqlite3, "connect", lambda at, *a, **k: connect(at.replace("=rw", "=ro"), *a, **k))
    assert [each.action for each in old.history()] == ["confirm", "cut", "undo", "edit"]
    assert (old.lessons(), len(old.confirming(old.history()[0].fingerprints))) == ([], 1)
    assert old.path.read_bytes() == before


def test_it_keeps_every_row_and_becomes_what_a_new_store_is(old, tmp_path):
    before, fresh = old.history(), Decisions(tmp_path / "fresh")
    made = old.record(NEW)
    fresh.record(NEW)

    assert (old.history(), made.id) == ([*before, made], 5)
    for sql in ("SELECT type, name, sql FROM sqlite_master ORDER BY name", "PRAGMA user_version"):
        assert asked(old, sql) == asked(fresh, sql)
    for sql in ("DELETE FROM decisions", "UPDATE decisions SET who = 'Eve'"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            asked(old, sql)


def test_a_refused_decision_or_a_full_disk_leaves_version_1(old):
    before = old.path.read_bytes()
    with pytest.raises(InputError, match="does not stand"):
        old.record(Decision(action="undo", who="Tam", why="Again.", undoes=2))
    with pytest.raises(InputError, match="has room"), files_limited_to(len(before)):
        old.record(NEW)
    assert (len(old.history()), old.path.read_bytes()) == (4, before)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_kill_at_any_step_loses_nothing(old):
    before = old.history()
    steps = ("CREATE TABLE", "DROP TABLE", "CREATE TRIGGER", "COMMIT")
    assert written_by(old, *steps) == [-signal.SIGKILL] * len(steps)
    assert old.history() == before
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        asked(old, "DELETE FROM decisions")
    assert old.record(NEW).id == 5


def test_processes_that_race_to_migrate_all_record(old):
    before = old.history()
    assert written_by(old, *["never"] * 4) == [0] * 4
    assert (old.history()[:4], len(old.history())) == (before, 8)
    assert asked(old, "PRAGMA integrity_check") == [("ok",)]
