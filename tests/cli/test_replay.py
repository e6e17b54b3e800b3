import json
import shutil

import pytest
from sample_tables import write_tables

from secondsource import fact_check
from secondsource.cli import main
from secondsource.cli.demo import EXAMPLE

pytestmark = pytest.mark.large_model

TEXT = "Bookings came to $300 in 2025. Odile Varenne founded Brindlecask. Velmont Lodge opened in 1931.\n"
EVIDENCE = ["--db", "ferries", "--brain", "brain", "--source", "leaflet.txt"]


@pytest.fixture
def replay(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_tables(tmp_path / "ferries")
    shutil.copytree(EXAMPLE / "brain", "brain")
    (tmp_path / "leaflet.txt").write_text("Velmont Lodge opened in 1931.")
    (tmp_path / "doc.md").write_text(TEXT)
    report = fact_check(TEXT, db="ferries", brain="brain", sources="leaflet.txt", engine="local")
    assert report.decision == "ship"
    (tmp_path / "report.json").write_text(report.model_dump_json())

    def replay(evidence=EVIDENCE):
        with pytest.raises(SystemExit) as ended:
            main(["replay", "report.json", "--document", "doc.md", *evidence])
        return ended.value.code, capsys.readouterr().out

    return replay


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_all_holds(replay):
    status, said = replay()
    assert (status, "0 changed, 0 skipped" in said) == (0, True)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("doc.md", "$300", "$900", "The text has CHANGED"),
        ("ferries/bookings.csv", "150.00", "155.00", "gave $300, and now gives $305"),
        ("leaflet.txt", "1931", "1932", "leaflet.txt no longer holds"),
        ("brain/people/odile-varenne.md", "ten years", "two years", "odile-varenne.md no longer holds"),
    ],
)
def test_it_says_what_changed(replay, tmp_path, file, old, new, said):
    change(tmp_path / file, old, new)
    status, output = replay()
    assert (status, said in output) == (1, True)


def test_a_store_that_is_not_named_is_not_taken_from_the_report(replay):
    status, said = replay(EVIDENCE[2:])
    assert (status, "Name it with --db" in said) == (3, True)


def test_the_reports_queries_and_paths_are_not_trusted(replay, tmp_path):
    report = json.loads((tmp_path / "report.json").read_text())
    figure, founder, _ = report["claims"]
    figure["receipts"][0]["query"] = "COPY (SELECT 300) TO 'written.csv'"
    figure["assertions"].append({"ask": "value", "queries": [figure["receipts"][0]["query"], "SELECT 1"]})
    founder["receipts"][-1] |= {"source": "../doc.md", "quote": "Odile Varenne founded", "stance": "confirms"}
    (tmp_path / "report.json").write_text(json.dumps(report))
    status, said = replay()
    assert (status, "2 changed" in said) == (1, True)
    assert not (tmp_path / "written.csv").exists()


def test_new_line_ends_are_no_change_but_a_longer_figure_is(replay, tmp_path):
    (tmp_path / "doc.md").write_bytes(TEXT.replace("\n", "\r\n").encode())
    report = json.loads((tmp_path / "report.json").read_text())
    report["claims"][2]["receipts"][0]["quote"] = "opened in 1931"
    (tmp_path / "report.json").write_text(json.dumps(report))
    assert replay()[0] == 0
    change(tmp_path / "leaflet.txt", "1931", "19310")
    assert replay()[0] == 1


def test_a_receipt_that_cannot_be_run_is_not_passed_over(replay, tmp_path):
    report = json.loads((tmp_path / "report.json").read_text())
    edge = {"path": "edges", "stance": "confirms", "query": "Velmont —opened→ ?", "result": "1931"}
    report["claims"][2]["receipts"] = [edge]
    (tmp_path / "report.json").write_text(json.dumps(report))
    assert replay()[0] == 3
