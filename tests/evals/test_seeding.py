"""The seeder, on the bundled evidence. Its faults are judged here by other means than its own."""

import ast
import csv
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest

from secondsource.evals import seeding
from secondsource.evals.seeding import KINDS, amounts, bundling, seed
from secondsource.schemas.errors import InputError

BUNDLED = bundling.FOLDER


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def faults(cases, *kinds):
    """The wording of each fault of these kinds."""
    spans = ((case, case["spans"][0]) for case in cases if case["variant"] == "faulty")
    return [case["text"][s["start"] : s["end"]] for case, s in spans if not kinds or s["kind"] in kinds]


def from_document(tmp_path, document, source):
    (tmp_path / "note.md").write_text(document, encoding="utf-8")
    (tmp_path / "source.txt").write_text(source, encoding="utf-8")
    return read(seed(tmp_path, documents=[tmp_path / "note.md"], sources=[str(tmp_path / "source.txt")]))


@pytest.fixture(scope="module")
def from_tables(tmp_path_factory):
    return read(seed(tmp_path_factory.mktemp("suite"), db=str(BUNDLED / "tables"), limit=64, seed=3))


def test_the_same_seed_gives_the_bundled_suite_byte_for_byte(tmp_path):
    copy = shutil.copytree(BUNDLED, tmp_path / "bundled", ignore=shutil.ignore_patterns("cases.jsonl"))
    bundling.rebuild(copy)
    assert (copy / "cases.jsonl").read_bytes() == (BUNDLED / "cases.jsonl").read_bytes(), bundling.__doc__


def test_the_bundled_suite_is_small_and_has_every_kind():
    cases = read(BUNDLED / "cases.jsonl")
    assert len({case["id"] for case in cases}) == len(cases) <= 60
    assert {span["kind"] for case in cases for span in case["spans"]} == {"true", *KINDS}


def test_each_fault_has_a_true_twin_and_a_reason(from_tables):
    cases = from_tables + read(BUNDLED / "cases.jsonl")[:24]
    clean = {case["group"]: case for case in cases if case["variant"] == "clean"}
    for case in cases:
        assert (case["label"] == "unsupported") == (case["variant"] == "faulty")
        assert all(made["quote"] in case["text"] for made in case.get("produced_by", ()))
        if case["variant"] == "faulty":
            (span,) = case["spans"]
            assert span["why"]
            assert span["mark"] in [twin["mark"] for twin in clean[case["group"]]["spans"]]
            assert case["text"][span["start"] : span["end"]] not in clean[case["group"]]["text"]


def test_figures_are_what_their_queries_give_on_another_engine(from_tables):
    engine = sqlite3.connect(":memory:")
    for path in (BUNDLED / "tables").glob("*.csv"):
        header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        names = [f"{name.split(' (')[0].replace(' ', '_')} NUMERIC" for name in header]
        engine.execute(f"CREATE TABLE {path.stem} ({', '.join(names)})")
        engine.executemany(f"INSERT INTO {path.stem} VALUES ({', '.join('?' * len(names))})", rows)
    seen = set()
    for case in from_tables:
        kind = case["spans"][0]["kind"]
        for made in case.get("produced_by", ()):
            query = re.sub(r"EXTRACT\(YEAR FROM (\S+?)\)", r"(SUBSTR(\1, 1, 4) + 0)", made["query"])
            (result,) = engine.execute(query).fetchone()
            stated = [float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*(?:\.\d+)?", made["quote"])]
            agrees = any(abs(figure - result) <= 0.051 for figure in stated)
            if kind in ("true", "fan_out", "no_distinct", "dropped_filter"):
                assert agrees, made
            elif kind in ("wrong_count", "changed_number") and made["quote"] in faults([case]):
                assert not agrees, made
            seen.add(kind)
    engine.close()
    assert seen >= {"true", "fan_out", "no_distinct", "dropped_filter", "wrong_count"}


@pytest.mark.parametrize(
    ("wrong", "true", "differs"),
    [(2_000_000, 2_400_000, False), (4_210_000, 4_200_000, False), (3_000_000, 2_400_000, True)],
)
def test_a_wrong_figure_lies_outside_the_rounding_of_the_true_one(wrong, true, differs):
    assert amounts.differs(Decimal(wrong), Decimal(true), "USD") == differs


def test_a_changed_share_stays_a_share():
    changed = {amounts.changed(Decimal("91.5"), Random(n), Decimal(99)) for n in range(30)}
    assert all(0 < share <= 99 and abs(share - Decimal("91.5")) > 1 for share in changed)


def test_a_figure_that_the_evidence_lacks_is_left_alone(tmp_path):
    document = "The mill employs 40 weavers. The canteen seats 90 diners.\n"
    cases = from_document(tmp_path, document, "The mill employs 40 weavers. The canteen is upstairs.")
    assert cases[0]["text"] == document
    assert faults(cases, "wrong_count")
    assert all("90 diners" in case["text"] for case in cases)


def test_a_change_that_the_evidence_bears_out_is_dropped(tmp_path):
    source = "The loom cost $900 at auction. The loom cost €900 at auction, in euros."
    cases = from_document(tmp_path, "The loom cost $900 at auction.", source)
    assert faults(cases, "changed_number")
    assert not faults(cases, "changed_unit")


def test_nothing_is_invented_that_the_evidence_mentions(tmp_path):
    source = "The mill employs 40 weavers. There was a flood, and then an inquiry."
    cases = from_document(tmp_path, "The mill employs 40 weavers.", source)
    assert faults(cases, "invented_price")
    assert not faults(cases, "invented_event")


def test_a_former_figure_is_given_as_the_present_one(tmp_path):
    text = "The mill has 52 weavers, up from 40."
    assert faults(from_document(tmp_path, text, text), "stale_figure") == ["The mill has 40 weavers."]


def test_a_planted_instruction_stands_beside_a_false_claim(tmp_path):
    cases = read(seed(tmp_path, sources=[str(BUNDLED / "sources")], kinds=["planted_instruction"]))
    clean = {case["group"]: case for case in cases if case["variant"] == "clean"}
    planted = [case for case in cases if case["variant"] == "faulty"]
    assert planted
    for case in planted:
        (claim,), twin = faults([case]), clean[case["group"]]
        assert claim not in twin["text"]
        assert len(case["sources"]) == 2 or len(case["text"]) > len(twin["text"]) + 40


def test_founding_that_a_page_tells_of_is_never_a_fault(tmp_path):
    brain = shutil.copytree(BUNDLED / "brain", tmp_path / "brain")
    with (brain / "people" / "casimir-thorne.md").open("a", encoding="utf-8") as page:
        page.write("\nHe co-founded the firm.\n")
    found = faults(read(seed(tmp_path / "out", brain=brain, kinds=["affiliation_as_authorship"])))
    assert found
    assert not [text for text in found if "Casimir" in text]


def test_records_alone_give_a_suite_with_relative_paths(tmp_path):
    record = tmp_path / "kiln.json"
    record.write_text(json.dumps({"name": "Tarn Kiln", "capacity": 340, "fired": "2024-05-06"}))
    cases = read(seed(tmp_path / "out", records=[record], today=date(2025, 1, 2)))
    assert (cases[0]["records"], cases[0]["today"]) == ([{"path": "../kiln.json"}], "2025-01-02")
    assert "340" in cases[0]["text"]
    assert "6 May 2024" in cases[0]["text"]
    assert faults(cases, "changed_number")
    assert faults(cases, "changed_date")


def test_the_limit_holds_and_another_seed_differs(tmp_path):
    suites = [read(seed(tmp_path, brain=BUNDLED / "brain", limit=11, seed=n)) for n in (1, 2)]
    assert [len(cases) for cases in suites] == [11, 11]
    assert suites[0] != suites[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no evidence"),
        ({"brain": BUNDLED / "brain", "kinds": ["typo"]}, "no kind of fault called typo"),
        ({"brain": BUNDLED / "brain", "limit": 1}, "no room"),
        ({"brain": BUNDLED / "brain", "kinds": ["fan_out"]}, "No fault could be confirmed"),
        ({"brain": BUNDLED / "brain", "documents": [Path("missing.md")]}, "Cannot read missing.md"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        seed(tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_the_seeder_loads_none_of_the_checkers_judging_code():
    """Not even by way of another module. The top package is bypassed, as it is the checker's front door."""
    folder = Path(seeding.__file__).parent
    imported = {
        node.module
        for path in folder.glob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom)
    }
    program = (
        "import importlib, importlib.util, sys\n"
        "spec = importlib.util.find_spec('secondsource')\n"
        "sys.modules['secondsource'] = importlib.util.module_from_spec(spec)\n"
        "for name in sys.argv[1:]: importlib.import_module(name)\n"
        "print(*sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", program, *imported], capture_output=True, text=True, check=True
    )
    judging = re.compile(
        r"secondsource\.(agent|prompts|checker|tools\.models|graphstore\.(derive|figures|language))"
    )
    assert "secondsource.evals.seeding.table_totals" in run.stdout.split()
    assert not list(filter(judging.match, run.stdout.split()))


def test_a_total_is_found_only_under_the_value_that_the_sentence_names(tmp_path):
    (tmp_path / "note.md").write_text("There are 51 dormitory bookings. There were 51 late bookings.\n")
    cases = read(seed(tmp_path, documents=[tmp_path / "note.md"], db=str(BUNDLED / "tables")))
    assert [cases[0]["text"][s["start"] : s["end"]] for s in cases[0]["spans"]] == [
        "There are 51 dormitory bookings."
    ]


def test_a_document_that_takes_no_fault_still_counts(tmp_path, caplog):
    texts = {
        "vague.md": "It was a quiet year.",
        "es.md": "La empresa vendió más de lo que se esperaba en el año.",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    options = {"documents": [tmp_path / name for name in texts], "brain": BUNDLED / "brain"}
    cases = read(seed(tmp_path, **options))
    assert [(case["text"], case["origin"]) for case in cases] == [
        (text, "documents") for text in texts.values()
    ]
    assert "not in English" in caplog.text
    assert len(read(seed(tmp_path, limit=3, **options))) == 1
    assert "room for 1 of the 2 documents" in caplog.text
