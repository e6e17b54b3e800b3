"""`check` with more than one document."""

from pathlib import Path

import pytest

from secondsource.cli.status import Status, worst

TRUE = "Marit Solvane founded Kelpwright."
FALSE = "Tobias Renquist founded Brindlecask."


@pytest.fixture(autouse=True)
def documents(run):
    Path("true.md").write_text(TRUE)
    Path("false.md").write_text(FALSE)
    Path("empty.md").write_text("")


def test_each_report_is_a_line_and_the_same_as_alone(run):
    done = run("check true.md false.md --brain brain --format json")
    assert (done.status, done.err.count("This run is kept")) == (1, 2)
    for line, name in zip(done.lines, ["true.md", "false.md"], strict=True):
        alone = run(f"check {name} --brain brain --format json").report
        assert line == {"document": name} | alone.model_dump(mode="json")


def test_a_bad_file_loses_no_other_result(run):
    Path("script.html").write_text("<html><script>draw()</script></html>")
    done = run("check gone.md true.md empty.md script.html - --brain brain --format json", FALSE)
    assert done.status == 2
    assert [line.get("decision", "error") for line in done.lines] == [
        "error",
        "ship",
        "error",
        "error",
        "block",
    ]
    assert all(name in done.err for name in ("gone.md", "empty.md", "script.html"))


def test_the_text_names_each_report_and_ends_with_the_decisions(run):
    done = run("check false.md gone.md true.md --brain brain")
    assert done.out.index("==> false.md <==") < done.out.index("Odile") < done.out.index("==> true.md <==")
    assert done.out.splitlines()[-3:] == [
        "BLOCK        false.md",
        "NOT CHECKED  gone.md",
        "SHIP         true.md",
    ]


def test_markdown_has_a_title_for_each(run):
    done = run("check true.md gone.md --brain brain --format md")
    titles = [line for line in done.out.splitlines() if line.startswith("# ")]
    assert titles == ["# Fact-check report: `true.md`", "# Not checked: `gone.md`"]


def test_a_document_that_is_named_twice_is_checked_once(run):
    done = run("check - - --brain brain --format json", TRUE)
    assert (done.status, len(done.lines)) == (0, 1)


def test_claims_are_extracted_from_each(run):
    done = run("check true.md false.md --extract-only")
    assert (done.status, done.out.count("1 claim, none checked")) == (3, 2)


@pytest.mark.parametrize("option", ["--produced-by sales.json", "--claims sales.json", "--format html"])
def test_what_belongs_to_one_document_is_refused(run, option):
    done = run(f"check true.md false.md --brain brain {option}")
    assert (done.status, done.out) == (2, "")
    assert "is for one document, and 2 are named" in done.err


def test_evidence_that_cannot_be_opened_is_said_once(run):
    done = run("check true.md false.md --brain nowhere")
    assert (done.status, done.err.count("secondsource: ")) == (2, 1)


def test_a_block_is_not_hidden_by_an_incomplete_check():
    assert worst([Status.INCOMPLETE, Status.BLOCK, Status.SHIP]) is Status.BLOCK
    assert worst([Status.SHIP, Status.INCOMPLETE]) is Status.INCOMPLETE
