"""Stores of very many tables, of which a check opens and shows only a part."""

import json
import sqlite3
from contextlib import closing

import duckdb
import pytest

from secondsource import Checker
from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.settings import TableSettings
from secondsource.testing import ScriptedModel

SAID, COUNT = "There are 3 ferries.", "SELECT count(*) FROM ferries"
FERRIES = [("ferry_id", "port_id", "seats"), (1, 1, 120), (2, 1, 80), (3, 2, 45)]
TABLES = {
    "ferries": FERRIES,
    "ports": [("port_id", "town"), (1, "Tolby"), (2, "Harwick")],
    "zq_log": [("entry_id", "knots"), (1, 7), (2, 9)],
    **{f"misc{at}": [("id", "amount"), (1, at), (2, 5)] for at in range(110)},
}


def as_folder(folder, tables):
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    return str(folder)


def statements(tables):
    for name, (headers, *rows) in tables.items():
        types = ("TEXT" if isinstance(cell, str) else "INTEGER" for cell in rows[0])
        yield f"CREATE TABLE {name} ({', '.join(map(' '.join, zip(headers, types, strict=True)))})"
        yield f"INSERT INTO {name} VALUES {', '.join(map(repr, rows))}"


@pytest.fixture(params=["folder", "sqlite", "duckdb", "postgres"])
def wide(request, tmp_path):
    script, path = ";".join(statements(TABLES)), str(tmp_path / "wide.db")
    if request.param == "folder":
        return as_folder(tmp_path / "wide", TABLES)
    if request.param == "sqlite":
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"BEGIN; {script}; COMMIT")
    elif request.param == "duckdb":
        with duckdb.connect(path) as connection:
            connection.execute(f"BEGIN; {script}; COMMIT")
    else:
        import psycopg

        with psycopg.connect(path := request.getfixturevalue("postgres_url")) as connection:
            connection.execute(script)
    return path


def check(db, text, **options):
    with Checker(db=db, **(options or {"engine": "local"})) as checker:
        return checker.check(text)


def plans(model):
    return [body for body in map(json.loads, model.requests) if "databases" in body and "claims" in body]


def test_only_the_tables_that_are_asked_for_are_opened(wide):
    with closing(open_store(wide, TableSettings())) as store:
        assert store.schema.tables == ()
        assert store.untrusted_results([COUNT]) == [[(3,)]]
        assert list(store.schema.by_name) == ["ferries"]
        store.refresh()
        assert store.schema.tables == ()


def test_the_local_engine_verifies_refutes_and_replays(wide):
    with Checker(db=wide, engine="local") as checker:
        report = checker.check(SAID)
        assert [claim.level for claim in report.claims] == [1]
        assert [claim.level for claim in checker.check("There are 4 ferries.").claims] == [6]
        assert {each.status for each in checker.replay(report)} == {"holds"}


def test_the_planner_sees_the_part_with_its_joins_whatever_is_claimed(tmp_path):
    db, seen = as_folder(tmp_path, TABLES), []
    for figure, level in (("3", 1), ("57", 6)):
        text = SAID.replace("3", figure)
        model = ScriptedModel(queries={text: (figure, COUNT)})
        with Checker(db=db, model=model, use_cache=False) as checker:
            assert checker.check(text).claims[0].level == level
        seen.append(plans(model))
    assert seen[0] == seen[1]
    shown = seen[0][0]["databases"]["tables1"]
    assert set(shown["tables"]) == {"ferries", "ports"}
    assert shown["joins"] == ["ferries.port_id -> ports.port_id"]


class AskingModel(ScriptedModel):
    def _answer(self, step, item, body):
        if step == "plans" and "zq_log" not in body["databases"]["tables1"].get("tables", {}):
            return {"queries": [], "more": ["knots"]}
        return super()._answer(step, item, body)


def test_the_planner_can_ask_once_for_more(tmp_path):
    text = "The top speed was 9."
    model = AskingModel(queries={text: ("9", "SELECT max(knots) FROM zq_log")})
    assert check(as_folder(tmp_path, TABLES), text, model=model).claims[0].level == 1
    assert len(plans(model)) == 2


@pytest.mark.parametrize("figure", ["3", "2"])
def test_namesakes_that_were_not_seen_leave_a_claim_open(tmp_path, figure):
    db = as_folder(tmp_path, TABLES | {f"ferries_{at}": FERRIES[:3] for at in range(200, 290)})
    text = SAID.replace("3", figure)
    for report in (check(db, text), check(db, text, model=ScriptedModel(queries={text: (figure, COUNT)}))):
        assert [claim.level for claim in report.claims] == [3]


def test_a_broken_or_empty_file_stops_no_other_claim(tmp_path):
    db = as_folder(tmp_path, TABLES | {"barges": [("barge_id", "seats")]})
    (tmp_path / "broken.parquet").write_text("no table")
    assert check(db, SAID).claims[0].level == 1


@pytest.mark.large_model
def test_a_table_that_is_added_is_found_by_the_next_check(tmp_path):
    with Checker(db=as_folder(tmp_path, TABLES), engine="local") as checker:
        assert checker.check("There are 2 barges.").claims[0].level == 3
        as_folder(tmp_path, {"barges": [("barge_id", "tons"), (1, 30), (2, 40)]})
        assert checker.check("There are 2 barges.").claims[0].level == 1
