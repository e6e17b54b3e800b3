"""Prints a report in the format that was asked for."""

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.options import EvidenceOptions

if TYPE_CHECKING:
    from secondsource.schemas.report import Report


class Format(StrEnum):
    TEXT = "text"
    MD = "md"
    JSON = "json"
    HTML = "html"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the report.")]


def show(
    report: "Report",
    text: str,
    name: str,
    output: Format,
    evidence: EvidenceOptions,
    original: str | None = None,
) -> None:
    """With `original`, the text is a mended one, and what changed is shown too."""
    if output is Format.JSON:
        print(json.dumps(report.model_dump(mode="json"), indent=2))
    elif output is Format.HTML:
        from secondsource.review.page import render_html
        from secondsource.review.surroundings import Surroundings

        around = Surroundings(evidence.brain or (), evidence.source or (), evidence.record or ())
        print(render_html(report, text, name, around))
    elif output is Format.MD:
        print(as_markdown(report, text, original), end="")
    else:
        _on_the_terminal(report, text, original)


def as_markdown(report: "Report", text: str, original: str | None = None) -> str:
    from secondsource.views.changes import diff_lines
    from secondsource.views.markdown import render_markdown
    from secondsource.views.profile_report import render_profile_markdown

    if original is None:
        return render_profile_markdown(report) if report.profile else render_markdown(report)
    mended = render_markdown(report, diff_lines(original, text))
    return mended + (render_profile_markdown(report) if report.profile else "")


def _on_the_terminal(report: "Report", text: str, original: str | None) -> None:
    from rich.console import Console

    from secondsource.views.profile_report import render_profile
    from secondsource.views.terminal import render_report

    if original is not None or not report.profile:
        Console().print(render_report(report, text, original))
    if report.profile:
        Console().print(render_profile(report))
