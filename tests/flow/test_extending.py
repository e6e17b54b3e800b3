"""A user's own store, lane, check, model and engine."""

import hashlib
import runpy

import pytest
from manual import ROOT

from secondsource import Checker, InputError, Settings
from secondsource.extending import Level, Receipt, RowStore, Verdict
from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.settings import TableSettings

KITES = [{"name": "kites", "csv": "id,colour\n1,red\n2,blue\n"}]


@pytest.mark.parametrize("example", sorted((ROOT / "examples/extending").glob("*.py")), ids=lambda p: p.stem)
def test_an_example_prints_what_it_says(example, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example))
    assert example.read_text().endswith(f"# {capsys.readouterr().out}")
    assert example.name in (ROOT / "docs/extending.md").read_text()


class Says:
    def __init__(self, level, stance=""):
        receipts = (Receipt(path="sql", stance=stance, source="ours", result="so"),) if stance else ()
        self.verdict = Verdict(level=level, receipts=receipts)

    def verify(self, context, verdicts):
        return dict.fromkeys(verdicts, self.verdict)

    def replay(self, receipt):
        return None


class Fails(Says):
    def verify(self, context, verdicts):
        raise OSError("no route")

    def run(self, context, claims):
        raise KeyError("rule")


def check(text, **parts):
    with Checker(**{"tables": KITES} | parts, engine="local", settings=Settings()) as checker:
        return checker.check(text)


@pytest.mark.parametrize(
    ("text", "lane", "level"),
    [
        ("Orla Penn paints murals.", Says(Level.VERIFIED, "confirms"), 2),
        ("Orla Penn paints murals.", Says(Level.FALSE, "contradicts"), 5),
        ("Orla Penn paints murals.", Says(Level.VERIFIED), None),
        ("Orla Penn paints murals.", Says(Level.VERIFIED, "context"), None),
        ("There are 3 kites.", Says(Level.VERIFIED, "confirms"), 4),
        ("There are 2 kites.", Says(Level.UNVERIFIED), 1),
        ("There are 2 kites.", Fails(None), None),
    ],
)
def test_a_lane_is_held_to_the_laws(text, lane, level):
    [claim] = check(text, lanes=[lane]).claims
    assert claim.level == level


@pytest.mark.large_model
def test_a_document_without_claims_ships_and_each_warning_is_said_once():
    class Warns:
        def run(self, context, claims):
            context.warnings += ["Twice.", "Twice."]
            return []

    report = check("Hello!", checks=[Warns()])

    assert (report.decision, report.text_sha256) == ("ship", hashlib.sha256(b"Hello!").hexdigest())
    assert report.warnings[0] == "Twice." and "no checkable claim" in report.warnings[1]


def test_a_check_that_fails_blocks():
    report = check("There are 2 kites.", checks=[Fails(None)])
    assert report.decision == "block" and "KeyError" in report.findings[0].problem


@pytest.mark.parametrize("part", ["lanes", "checks"])
def test_what_fits_no_protocol_is_refused(part):
    with pytest.raises(InputError, match="str is no"):
        check("There are 2 kites.", **{part: ["rule"]})


def test_a_store_of_ones_own_is_used_and_left_open():
    store = open_store(KITES, TableSettings())
    assert check("There are 2 kites.", tables=None, db=store).decision == "ship"
    assert store.rows("SELECT count(*) FROM kites") == [(2,)]
    store.close()


def test_rows_are_read_again_and_a_failure_is_named():
    tables = {"kites": [{"id": 1}, {"id": 2}]}
    with Checker(db=RowStore("shed", lambda: tables), engine="local", settings=Settings()) as checker:
        assert checker.check("There are 2 kites.").decision == "ship"
        tables["kites"].append({"id": 3})
        assert checker.check("There are 2 kites.").decision == "block"
        tables["kites"] = 7
        with pytest.raises(InputError, match="Cannot read shed"):
            checker.check("There are 2 kites.")
