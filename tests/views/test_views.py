import io
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console
from sample_reports import report_of

from secondsource.schemas.claim import SetAside
from secondsource.schemas.report import Correction, Usage
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.views.markdown import render_markdown
from secondsource.views.terminal import render_claims, render_report
from secondsource.views.wording import one_line

TEXT = (
    "# Team\r\n\r\nIlka works at Marlpit and founded Quillmere. It is a joy to visit.\r\n\r\n"
    "# Money\r\n\r\nMarlpit may have 100 kilns. Sales rose. Costs fell.\r\n"
)


def span(quote):
    return {"start": TEXT.index(quote), "end": TEXT.index(quote) + len(quote)}


def claim(number, quote, level, **fields):
    return CheckedClaim(**span(quote), number=number, level=level, **{"text": quote} | fields)


def report_on(text, claims, set_aside=(), warnings=()):
    usage = Usage(requests=2, input_tokens=1200, cached_input_tokens=1000, output_tokens=30)
    return report_of(text, claims, engine="claude", set_aside=set_aside, warnings=warnings, usage=usage)


def page(stance, line, quote):
    return Receipt(path="pages", stance=stance, source="people/ilka.md", line=line, quote=quote)


REPORT = report_on(
    TEXT,
    [
        claim(
            1, "Ilka works at Marlpit", 1, section="Team", receipts=[page("confirms", 3, "company: Marlpit")]
        ),
        claim(
            2,
            "founded Quillmere",
            6,
            text="Ilka founded Quillmere.",
            section="Team",
            question="Did Ilka found Quillmere?",
            assumptions=["Ilka is people/ilka."],
            notes=["Ilka works_at Quillmere; its founder is Tove."],
            cure="Say that she works there.",
            receipts=[
                Receipt(path="graph", stance="contradicts", query="?x founded quillmere", result="tove"),
                *[page("context", line, f"Visit {line}") for line in range(10, 16)],
                page("contradicts", 4, "Joined Quillmere as a potter."),
            ],
        ),
        claim(3, "may have 100 kilns", 3, section="Money", reason="not_covered", red_flags=["round_number"]),
        claim(4, "Sales rose", None, section="Money", notes=["Claude refused."]),
        claim(5, "Costs fell", None, section="Money", notes=["Claude refused."], lane="web"),
    ],
    [SetAside(**span("It is a joy to visit."), text="It is a joy to visit.", reason="opinion")],
    ["notes/torn.md has broken YAML."],
)


def printed(renderable, width=200, colour=False):
    console = Console(
        file=io.StringIO(), width=width, color_system="standard" if colour else None, no_color=False
    )
    console.print(renderable)
    return console.file.getvalue()


def report_full_of(text):
    receipt = Receipt(path="pages", stance="context", source=text, quote=text, query=text, result=text)
    fields = {"start": 0, "end": len(text), "text": text, "section": text, "notes": [text], "cure": text}
    working = {"question": text, "assumptions": [text], "unattested": [text], "receipts": [receipt]}
    claims = [CheckedClaim(number=1, level=6, **fields, **working), CheckedClaim(number=2, **fields)]
    report = report_on(text, claims, [SetAside(start=0, end=1, text=text, reason="code")], [text])
    return report.model_copy(update={"corrections": (Correction(was=text, now=text, source=text),)})


def test_the_text_reads_without_colour():
    shown = printed(render_report(REPORT, TEXT))
    assert "3  Ilka works at Marlpit [#1 VERIFIED] and founded Quillmere [#2 FALSE]. It is a joy" in shown
    assert "7  Marlpit may have 100 kilns [#3 UNVERIFIED]. Sales rose [#4 UNCHECKED]." in shown
    assert "\\r" not in shown


def test_claims_are_coloured_and_the_worst_of_an_overlap_shows():
    claims = [claim(1, "works at", 5), claim(2, "Ilka works at Marlpit", 1)]
    shown = printed(render_report(report_on(TEXT, claims), TEXT), colour=True)
    assert "\x1b[32mIlka \x1b[0m\x1b[31mworks at\x1b[0m" in shown


def test_what_to_do_holds_the_receipts_that_matter():
    shown = printed(render_report(REPORT, TEXT))
    expected = [
        "FC1 P0  Team, line 3",
        "Did Ilka found Quillmere?",
        "contradicts: tove",
        "query: ?x founded quillmere",
        "contradicts: people/ilka.md:4 “Joined Quillmere as a potter.”",
        "and 2 more",
        "Say that she works there.",
        "FC2 P1  Money, line 7",
        "round number",
        "UNCHECKED  claims 4, 5",
        "notes/torn.md has broken YAML.",
        "BLOCK",
        "5 claims: 1 verified, 1 unverified, 1 false, 2 unchecked",
        "1 hard fail · claude engine, 2 requests, 1,200 tokens in (1,000 cached), 30 out",
    ]
    assert sorted(expected, key=shown.index) == expected
    assert "company: Marlpit" not in shown
    assert shown.count("Claude refused.") == 1


def test_a_narrow_terminal_cuts_nothing():
    text = "x" * 300
    shown = printed(render_report(report_on(text, []), text), width=30)
    assert shown.partition("Warnings")[0].removeprefix("The text").count("x") == 300


def test_a_report_that_ships_has_nothing_to_do():
    report = report_on(TEXT, [claim(1, "Sales rose", 2)])
    assert "What to do" not in printed(render_report(report, TEXT))
    assert "## Claims Requiring the User's Input\n\nNone." in render_markdown(report)


def test_extracted_claims_show_their_triage():
    shown = printed(render_claims(REPORT))
    expected = ["Team", "Ilka founded Quillmere.", "Money", "red flags: round number", "opinion  It is a joy"]
    assert sorted(expected, key=shown.index) == expected


@pytest.mark.parametrize("render", [render_report, lambda report, text: render_claims(report)])
def test_outside_text_cannot_drive_the_terminal(render):
    text = "[bold]a[/bold] [/none] :smile: \x1b[2J\x9b1m\x07\x08 b\rc \u202e"
    shown = printed(render(report_full_of(text), text))
    assert "[bold]a[/bold] [/none] :smile: \\x1b[2J\\x9b1m\\x07\\x08" in shown
    assert not re.search("[\x1b\x9b\x07\x08\r\u202e😄]", shown)
    assert shown.count("[bold]") == shown.count("[/none]") > 3


def test_markdown_holds_the_whole_report():
    shown = render_markdown(REPORT)
    expected = [
        "## Summary",
        "**Decision: BLOCK.**",
        "- Confidence: LOW\n- Hard fails: 1",
        "| Level | Data lane | Web lane | Total |",
        "| 6 FALSE | 1 | 0 | 1 |\n| UNCHECKED | 1 | 1 | 2 |\n| Total | 4 | 1 | 5 |",
        "## Corrections Applied\n\nNone.",
        "## Claims Requiring the User's Input",
        "- Fix: Say that she works there.",
        "**Unchecked** · claims 4, 5",
        "### Team",
        "- Source (pages, confirms): `people/ilka.md:3` “company: Marlpit”",
        "- Assumed: Ilka is people/ilka.",
        "- Source (graph, contradicts): `?x founded quillmere` → tove",
        "“Visit 15”",
        "- Note: Ilka works_at Quillmere",
        "### Money",
        "**Claim 3: UNVERIFIED (not covered)**",
        "- Red flags: round number",
        "- Lane: web",
        "## Set Aside\n\n- Opinion: “It is a joy to visit.”",
        "## Warnings",
    ]
    assert sorted(expected, key=shown.index) == expected


def parsed(text):
    """The structure of a report full of this text, and what a reader sees of its last warning."""
    blocks = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(render_markdown(report_full_of(text)))
    )
    inline = [child for block in blocks for child in block.children or ()]
    return [token.type for token in blocks + inline if token.type != "text"], inline[-1].content


PIECES = [*"\\`*_[]()<>&|~#!-+=.:\n\t 1a", "<b>", "&amp;", "```", "---", "<!--", "[a](b)", "1. ", "\n# "]


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip))
@example("![x](pixel.png) <script>alert(1)</script> **b** _c_ a | b\n\n## Summary")
def test_outside_text_adds_no_markdown(text):
    assert parsed(text) == (parsed("plain")[0], one_line(text))


def test_bare_addresses_and_extensions_are_escaped():
    shown = render_markdown(report_on("a", [], warnings=["https://a.example www.a.example $1 $2 %%b%%"]))
    assert r"https\://a.example www\.a.example \$1 \$2 \%\%b\%\%" in shown
