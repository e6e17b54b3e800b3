import io

from markdown_it import MarkdownIt
from rich.console import Console

from secondsource.schemas.profile import CheckResult, ProfileOutcome
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim
from secondsource.views.profile_report import render_profile, render_profile_markdown

MARKUP = "[red]a[/red] | <b>b</b> [c](d)\x1b[2J\n**CLEAN**"
CLEAN = Report(
    decision="ship",
    confidence="HIGH",
    hard_fails=0,
    text_sha256="",
    engine="local",
    profile=ProfileOutcome(name="ours"),
)


def on_a_terminal(report):
    console = Console(file=io.StringIO(), width=200)
    console.print(render_profile(report))
    return console.file.getvalue()


def test_a_clean_report():
    for shown in on_a_terminal(CLEAN), render_profile_markdown(CLEAN):
        assert "CLEAN" in shown
        assert "P0: 0 · P1: 0 · P2: 0" in shown
        assert "Severity" not in shown


def test_what_is_unchecked_is_not_clean():
    claim = CheckedClaim(start=0, end=1, text="x", number=1, section="FAQ 2", notes=("The lookup failed.",))
    report = CLEAN.model_copy(update={"decision": "incomplete", "claims": (claim,)})
    for shown in on_a_terminal(report), render_profile_markdown(report):
        assert all(words in shown for words in ("NEEDS FIXES", "FAQ 2", "The lookup failed.", "unchecked: 1"))


def test_outside_text_stays_text():
    finding = Finding(id="D1", severity="P0", claim=None, location=MARKUP, problem=MARKUP, fix=MARKUP)
    row = CheckResult(id="D1", title=MARKUP, status="FAIL", findings=("D1",))
    outcome = ProfileOutcome(name=MARKUP, checks=(row,), notes=(MARKUP,))
    report = CLEAN.model_copy(update={"decision": "block", "findings": (finding,), "profile": outcome})
    shown = on_a_terminal(report)
    assert (shown.count("[red]a[/red]"), shown.count("\x1b")) == (6, 0)
    page = MarkdownIt().enable("table").render(render_profile_markdown(report))
    assert (page.count("[red]a[/red] | &lt;b&gt;"), page.count("<td>"), page.count("<strong>")) == (6, 9, 1)
