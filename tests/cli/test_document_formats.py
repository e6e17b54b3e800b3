"""The document itself as HTML, Word or PDF, and in other encodings."""

import hashlib
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_pdf import lines, pdf

from secondsource import InputError, fact_check
from secondsource.html_documents import checked_as_markdown, is_html_document
from secondsource.schemas.claim import SetAside
from secondsource.schemas.report import Report

TRUE = "Marit Solvane founded Kelpwright."
FALSE = "Tobias Renquist founded Brindlecask."
BODY = """<h1>Founders</h1>
<p>Marit&nbsp;Solvane <b>founded</b> Kelpwright.
Tobias Renquist founded <a href="b.html">Brindle&#99;ask</a>.</p>
<table><tr><th>Company</th><th>Employees</th></tr>
<tr><td>Brindlecask</td><td>24</td></tr></table>
"""
PAGE = f"<!DOCTYPE html>\n<style>p {{ content: 'Tobias Renquist' }}</style>\n<body>{BODY}</body>"


@pytest.mark.parametrize(("page", "line"), [(PAGE, 5), (BODY, 3)], ids=["page", "fragment"])
def test_a_report_on_html_points_into_the_html(run, page, line):
    Path("page.html").write_text(page)
    report = run("check page.html --brain brain --format json").report
    assert [(page[claim.start : claim.end], claim.level) for claim in report.claims] == [
        ("Marit&nbsp;Solvane <b>founded</b> Kelpwright", 1),
        ('Tobias Renquist founded <a href="b.html">Brindle&#99;ask', 5),
        ("24", 1),
    ]
    [finding] = report.findings
    assert (finding.location, finding.edit) == (f"Founders, line {line}", None)
    assert report.text_sha256 == hashlib.sha256(page.encode()).hexdigest()
    assert fact_check(page, brain="brain").model_dump() == report.model_dump()


def test_the_terminal_shows_no_markup(run):
    done = run("check - --brain brain", PAGE)
    assert "5  Tobias Renquist founded Brindlecask" in done.out
    assert "<" not in done.out


def test_markdown_inside_a_tag_is_markdown():
    assert not is_html_document('<div align="center">\n\n# Title\n\n- One\n\n</div>')


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(
        st.sampled_from([*'<>&;"é1 \n*|', "<p>", "</b>", "<td>", "<!--", "-->", "&amp;", '<img alt="a">'])
    )
)
def test_any_page_gets_spans_inside_it(pieces):
    page = f"<html>Words {''.join(pieces)}"

    def set_each_character_aside(text):
        asides = [SetAside(start=at, end=at + 1, text="", reason="code") for at in range(len(text))]
        fields = {"decision": "ship", "confidence": "HIGH", "hard_fails": 0, "engine": "local"}
        return Report(**fields, text_sha256="", set_aside=asides)

    report = checked_as_markdown(page, set_each_character_aside)
    assert all(0 <= aside.start < aside.end <= len(page) for aside in report.set_aside)


def write_word(path):
    document = docx.Document()
    document.add_paragraph(f"{TRUE} {FALSE}")
    document.save(path)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.docx", write_word),
        ("a.pdf", lambda path: Path(path).write_bytes(pdf(lines(TRUE, FALSE)))),
        ("a.html", lambda path: Path(path).write_text(f"<p>{TRUE} {FALSE}</p>", encoding="utf-16")),
    ],
)
def test_it_is_checked_but_not_mended(run, name, write):
    write(name)
    done = run(f"check {name} --brain brain --format json")
    assert (done.status, [claim.level for claim in done.report.claims]) == (1, [1, 5])
    assert fact_check(Path(name), brain="brain").model_dump() == done.report.model_dump()
    refused = run(f"fix {name} --brain brain -o out")
    assert (refused.status, Path("out").exists()) == (2, False)
    assert "checked but not mended" in refused.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("report.md", "pass it as a Path"),
        ("Half \ud83d a face.", "half a character at 5"),
        ("word " * 300_000, "over the limit of 1,000,000 characters"),
        ("<html><script>draw()</script></html>", "holds no text"),
    ],
    ids=["a file's name", "a surrogate", "too long", "an empty page"],
)
def test_what_is_no_document_is_refused(run, text, message):
    with pytest.raises(InputError, match=message):
        fact_check(text, brain="brain")


def test_a_dictionary_that_holds_itself_is_refused(run):
    document = {"title": TRUE}
    document["again"] = document
    with pytest.raises(InputError, match="levels of nesting"):
        fact_check(document, brain="brain")
