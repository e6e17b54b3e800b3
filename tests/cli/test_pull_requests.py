"""`check --format sarif` and `--format github`."""

import json
import re
import shutil
from pathlib import Path

import docx
import pytest
from manual import ROOT
from sample_pdf import lines, pdf

TRUE = "Marit Solvane founded Kelpwright."
FALSE = "Tobias Renquist founded Brindlecask."


@pytest.fixture
def results(run):
    def results(arguments, stdin=""):
        [only] = json.loads(run(f"check {arguments} --format sarif", stdin).out)["runs"]
        rules = only["tool"]["driver"]["rules"]
        assert all(rules[each["ruleIndex"]]["id"] == each["ruleId"] for each in only["results"])
        return only["results"]

    return results


def place(result):
    [location] = result["locations"]
    return location["physicalLocation"]["artifactLocation"]["uri"], location["physicalLocation"].get("region")


def cut(text, region):
    """The UTF-16 of what lies before, in and after a region."""
    rows = [row.encode("utf-16-le") for row in text.splitlines(keepends=True)]
    start, end = (
        sum(map(len, rows[: region[f"{side}Line"] - 1])) + 2 * (region[f"{side}Column"] - 1)
        for side in ("start", "end")
    )
    whole = b"".join(rows)
    return [part.decode("utf-16-le") for part in (whole[:start], whole[start:end], whole[end:])]


@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_a_region_holds_its_claim_and_its_fix_makes_the_text_ship(run, results, end, encoding):
    text = f"# Founders{end}{end}<!-- 🦀 -->{end}{end}🦀 {TRUE} {FALSE}{end}"
    Path("a.md").write_bytes(text.encode(encoding))
    [result] = results("a.md --brain brain")
    assert (result["ruleId"], result["level"]) == ("likely-inaccurate", "error")
    assert cut(text, place(result)[1])[1] == FALSE.removesuffix(".")
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    before, _, after = cut(text, replacement["deletedRegion"])
    assert run("check - --brain brain", before + replacement["insertedContent"]["text"] + after).status == 0


def test_fingerprints_differ_on_one_line_and_survive_edits_elsewhere(results):
    def fingerprints(text):
        Path("a.md").write_text(text)
        return [each["partialFingerprints"] for each in results("a.md --brain brain")]

    faults = f"{FALSE} Tobias Renquist founded Kelpwright."
    first, second = fingerprints(faults)
    assert first != second
    assert fingerprints(f"{TRUE}\n\n{faults}") == [first, second]


def test_a_path_runs_from_the_root_of_the_repository(results, monkeypatch):
    Path(".git").mkdir()
    Path("docs").mkdir()
    Path("docs/año#1.md").write_text(FALSE)
    monkeypatch.chdir("docs")
    [result] = results(f"{Path.cwd() / 'año#1.md'} --brain ../brain")
    assert place(result)[0] == "docs/a%C3%B1o%231.md"


def test_lines_that_are_not_the_files_are_not_given(run, results):
    word = docx.Document()
    word.add_heading("Founders")
    word.add_paragraph(FALSE)
    word.save("a.docx")
    Path("a.pdf").write_bytes(pdf(lines(TRUE, FALSE)))
    found = results("a.docx a.pdf - --brain brain", FALSE)
    assert list(map(place, found)) == [("a.docx", None), ("a.pdf", None), ("Standard%20input", None)]
    assert not any("fixes" in each for each in found)
    assert [each["message"]["text"].split(":")[0] for each in found] == [
        "FC1 P0 (Founders)",
        "FC1 P0",
        "FC1 P0 (Line 1)",
    ]
    commands = run("check a.docx - --brain brain --format github", FALSE).out
    assert re.findall(r"^::error title=[^,:]+(.*?)::", commands, re.MULTILINE) == [",file=a.docx", ""]


def test_html_is_marked_in_its_own_lines(results):
    page = f"<html>\n<style>\n</style>\n<p>{TRUE}</p><p>\n{FALSE}</p></html>"
    Path("a.html").write_text(page)
    [result] = results("a.html --brain brain")
    assert cut(page, place(result)[1])[1] == FALSE.removesuffix(".")


def test_unchecked_claims_and_bad_files_are_errors(results):
    Path("a.md").write_text(f"\n{TRUE}")
    unchecked, gone = results("a.md gone.md --extract-only")
    assert [(each["ruleId"], each["level"]) for each in (unchecked, gone)] == [
        ("unchecked", "error"),
        ("no-report", "error"),
    ]
    assert place(unchecked)[1]["startLine"] == 2


def test_findings_on_no_claim_show(run, results):
    Path("a.md").write_text(f"{TRUE}\n\n![](chart.png)\n")
    [picture] = results("a.md --brain brain")
    assert (picture["ruleId"], picture["level"], place(picture)[1]["startLine"]) == ("document", "note", 3)
    done = run("check a.md --brain brain --format github")
    assert (done.status, done.out.split()[0]) == (0, "::notice")


def test_a_profiles_findings_show(run, results):
    shutil.copy(ROOT / "examples/profiles/deal/record.json", ".")
    Path("page.json").write_text(json.dumps({"title": "Half price at the spa"}))
    arguments = "page.json --record record.json --profile deal"
    report, found = run(f"check {arguments} --format json").report, results(arguments)
    assert len(found) == len(report.findings) + sum(claim.level is None for claim in report.claims)
    marked = [
        cut(Path("page.json").read_text(), place(each)[1])[1] for each in found if each["ruleId"] == "profile"
    ]
    assert "Half price" in marked


def test_a_command_marks_the_claim(run):
    Path("a.md").write_text(f"{TRUE}\n\n{FALSE}\n")
    done = run("check a.md --brain brain --format github")
    command, decision = done.out.splitlines()
    assert command.startswith(
        "::error title=Likely inaccurate claim,file=a.md,line=3,endLine=3,col=1,endColumn=35::a.md:3: FC1 P0:"
    )
    assert (done.status, decision.split()) == (1, ["BLOCK", "a.md"])


def test_text_and_names_start_no_command(run):
    name = "::a,line=9%0A##[group].md"
    Path(name).write_text("Marit Solvane sold 5% of ##[group] Kelpwright%0A::group::x in 1999.")
    done = run(f"check {name} ##[group]gone.md --brain brain --format github")
    commands = [line for line in done.out.splitlines() if line.startswith("::")]
    assert "file=%3A%3Aa%2Cline=9%250A##[group].md,line=1," in commands[0]
    assert "Kelpwright%250A::group::x" in commands[0]
    assert all(line.startswith(("::error ", "::warning ", "::notice ")) for line in commands)
    others = [line for line in (done.out + done.err).splitlines() if line not in commands]
    assert not any("##[" in line or line.lstrip().startswith("::") for line in others)


@pytest.mark.parametrize("output", ["github", "sarif"])
@pytest.mark.parametrize("arguments", ["##[group].md --brain brain", "report.md --brain ##[group]"])
def test_an_error_starts_no_command(run, arguments, output):
    done = run(f"check {arguments} --format {output}")
    assert (done.status, "##[" in done.err) == (2, False)


def test_text_makes_no_link_or_placeholder_in_sarif(results):
    [result] = results("[a](b){0}.md --brain brain")
    assert r"\[a\](b){{0}}.md" in result["message"]["text"]


def test_fix_does_not_offer_them(run):
    done = run("fix report.md --brain brain -o out.md --format sarif")
    assert (done.status, Path("out.md").exists()) == (2, False)


def test_a_finding_on_the_whole_document_has_no_line(results):
    rule = 'id = "T1"\ntype = "length"\nfields = ["title"]\nrequired = true\nmax = 60'
    Path("house.toml").write_text(f'version = 1\nname = "house"\n[rules.title]\n{rule}')
    Path("a.md").write_text(TRUE)
    [whole] = results("a.md --brain brain --profile house.toml")
    assert (place(whole), whole["level"]) == (("a.md", None), "error")
    assert whole["message"]["text"].startswith("T1 P1 (Whole document): The document has no title.")
