"""The store of decisions, and how a later check honours them."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from full_disk import files_limited_to
from sample_reports import report_of

from secondsource.agent.approvals import fingerprint
from secondsource.decisions import Decision, Decisions, honoured
from secondsource.schemas.errors import InputError
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Receipt

TEXT = "Margins moved by 5%."
NEARBY = Receipt(path="source", stance="context", source="call.txt", line=3, quote="Margins were discussed.")
CLAIM = CheckedClaim(
    start=0, end=19, text=TEXT, number=1, level=Level.UNVERIFIED, reason=Reason.NOT_COVERED, receipts=[NEARBY]
)


@pytest.fixture
def decisions(tmp_path):
    return Decisions(tmp_path / "state ?#%")


def confirm(decisions, claim=CLAIM, **more):
    decision = Decision(action="confirm", who="Ada", why="I was there", fingerprints=[fingerprint(claim)])
    return decisions.record(decision, **more)


def undo(decisions, number):
    return decisions.record(Decision(action="undo", who="Tam", why="Too hasty", undoes=number))


def checked(decisions, claim=CLAIM):
    report = report_of(TEXT, [claim])
    return honoured(report, TEXT, decisions)


def nearby(**changes):
    return {"receipts": (NEARBY.model_copy(update=changes),)}


def test_reading_creates_nothing(decisions):
    assert checked(decisions).decision == "block"
    assert decisions.history() == []
    assert not decisions.path.parent.exists()


def test_an_approval_opens_the_gate_but_verifies_nothing_and_can_be_undone(decisions):
    made = confirm(decisions)
    report = checked(decisions)
    [claim] = report.claims
    assert (report.decision, claim.level) == ("ship", Level.UNVERIFIED)
    assert dict(claim.approval) == {
        "who": "Ada",
        "when": made.when,
        "why": "I was there",
        "kind": "confirmed",
    }

    undo(decisions, made.id)
    assert honoured(report, TEXT, decisions) == checked(decisions)
    assert checked(decisions).decision == "block"
    assert [(each.action, each.undone) for each in decisions.history()] == [
        ("confirm", True),
        ("undo", False),
    ]


@pytest.mark.parametrize(
    ("change", "decision"),
    [
        ({"start": 1, "number": 7, "text": "Margins moved\nby 5%"}, "ship"),
        (nearby(line=90, place="line 90", source="./call.txt", fetched="2030-01-01", sha256="f"), "ship"),
        ({"text": "Margins moved by -5%."}, "block"),
        ({"section": "May"}, "block"),
        ({"level": Level.DISPUTED, "reason": None}, "block"),
        ({"reason": Reason.AMBIGUOUS}, "block"),
        (nearby(quote="Margins were not discussed."), "block"),
        (nearby(result="4"), "block"),
        ({"receipts": ()}, "block"),
    ],
)
def test_an_approval_lasts_until_the_claim_or_its_evidence_changes(decisions, change, decision):
    confirm(decisions)
    assert checked(decisions, CLAIM.model_copy(update=change)).decision == decision


@pytest.mark.parametrize("level", [Level.LIKELY_INACCURATE, Level.FALSE, None])
def test_no_row_lifts_a_wrong_or_unchecked_claim(decisions, level):
    claim = CLAIM.model_copy(update={"level": level})
    confirm(decisions, claim)
    report = checked(decisions, claim)
    assert report.decision != "ship"
    assert report.claims[0].approval is None


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE decisions SET who = 'Eve'",
        "DELETE FROM decisions",
        "INSERT OR REPLACE INTO decisions SELECT * FROM decisions",
    ],
)
def test_rows_cannot_be_changed(decisions, statement):
    confirm(decisions)
    with closing(sqlite3.connect(decisions.path)) as db, pytest.raises(sqlite3.Error, match="append-only"):
        db.execute(statement)


def test_what_is_refused(decisions):
    first = confirm(decisions, after=0)
    with pytest.raises(InputError, match="came first"):
        confirm(decisions, after=0)
    with pytest.raises(InputError, match="needs a reason"):
        decisions.record(Decision(action="confirm", who="Ada", why=" "))
    for number in (undo(decisions, first.id).id, first.id, 99):
        with pytest.raises(InputError, match="does not stand"):
            undo(decisions, number)
    assert len(decisions.history()) == 2


def test_a_newer_or_damaged_store_is_an_input_error(decisions):
    confirm(decisions)
    with closing(sqlite3.connect(decisions.path)) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(InputError, match="version 3"):
        checked(decisions)
    decisions.path.write_text("Not a database at all. " * 20)
    with pytest.raises(InputError, match=r"Cannot use .*decisions\.sqlite3"):
        checked(decisions)


def test_a_damaged_row_is_an_input_error(decisions):
    confirm(decisions)
    with closing(sqlite3.connect(decisions.path)) as db:
        db.executescript("DROP TRIGGER no_update; UPDATE decisions SET edits = '[{'")
    with pytest.raises(InputError, match="Restore it"):
        decisions.history()


def test_a_store_that_was_restored_from_a_dump_keeps_its_decisions(decisions, tmp_path):
    made = confirm(decisions)
    with (
        closing(sqlite3.connect(decisions.path)) as old,
        closing(sqlite3.connect(Decisions(tmp_path).path)) as new,
    ):
        new.executescript("\n".join(old.iterdump()))
    assert [made, confirm(Decisions(tmp_path))] == Decisions(tmp_path).history()


@pytest.mark.parametrize("room", [100, 100_000])
def test_a_full_disk_refuses_a_decision_and_loses_none(decisions, room):
    first = confirm(decisions)
    with pytest.raises(InputError, match="has room"), files_limited_to(room):
        decisions.record(Decision(action="confirm", who="Ada", why="x" * 200_000))
    assert [first, confirm(decisions)] == decisions.history()


WRITER = """
import os, signal, sqlite3, sys
from pathlib import Path
from secondsource.decisions import Decision, Decisions

state, who, connect = Path(sys.argv[1]), sys.argv[2], sqlite3.connect

def doomed(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda sql: sql == "COMMIT" and os.kill(os.getpid(), signal.SIGKILL))
    return db

print("ready", flush=True)
sys.stdin.read()
for number in range(15):
    why = f"reason {number}"
    if who == "0" and number == 5:
        # More than SQLite's page cache holds, so the file itself is half written at the kill.
        sqlite3.connect, why = doomed, "x" * 5_000_000
    print(Decisions(state).record(Decision(action="confirm", who=who, why=why)).id, why, flush=True)
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_eight_processes_lose_nothing_though_one_is_killed_mid_write(decisions):
    command = [sys.executable, "-c", WRITER, decisions.path.parent]
    writers = [
        subprocess.Popen([*command, str(who)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for who in range(8)
    ]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 8
    for writer in writers:
        writer.stdin.close()
    acknowledged = set()
    for who, writer in enumerate(writers):
        with writer:
            acknowledged |= {(str(who), line.strip()) for line in writer.stdout}

    assert [writer.returncode for writer in writers] == [-signal.SIGKILL] + [0] * 7
    assert len(acknowledged) == 7 * 15 + 5
    assert {(each.who, f"{each.id} {each.why}") for each in decisions.history()} == acknowledged
    with closing(sqlite3.connect(decisions.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
