"""`secondsource check`: one document, one report, one exit status."""

import json
import logging
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from secondsource.cli.options import EvidenceOptions, ExtractOnly, takes_evidence
from secondsource.cli.status import Status
from secondsource.schemas.errors import InputError

if TYPE_CHECKING:
    from secondsource.schemas.report import Report

_Item = TypeVar("_Item")
_log = logging.getLogger(__name__)


class Format(StrEnum):
    TEXT = "text"
    MD = "md"
    JSON = "json"


@takes_evidence
def check(
    document: Annotated[
        str, typer.Argument(metavar="DOC", help="A Markdown or text file; - is standard input.")
    ],
    evidence: EvidenceOptions,
    lang: Annotated[
        str | None, typer.Option(metavar="en|es", help="The text's language. Detected by default.")
    ] = None,
    produced_by: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="JSON that says how the text was made. That path is no check."),
    ] = None,
    claims: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON with the producer's own claims.")
    ] = None,
    output: Annotated[Format, typer.Option("--format", help="How to print the report.")] = Format.TEXT,
    extract_only: ExtractOnly = False,
) -> None:
    """Check a document and decide whether it may ship.

    Exit status: 0 ship, 1 block, 2 bad input, 3 incomplete (so also claims that were only extracted).
    """
    from secondsource.agent.given import Caller
    from secondsource.runs import store_run
    from secondsource.schemas.claim import GivenClaim, Production

    text = read_document(document)
    date = evidence.day
    productions = _read_list(produced_by, list[Production])
    given = _read_list(claims, list[GivenClaim])
    with evidence.checker() as checker:
        if extract_only:
            report = checker.extract(text, today=date, lang=lang)
        else:
            report = checker.check(
                text,
                today=date,
                lang=lang,
                produced_by=productions,
                claims=given,
                _caller=Caller(page=document),
            )
            _log.info("This run is kept in %s", store_run(evidence.state, report, text, document))
    _show(report, text, output, extract_only)
    raise typer.Exit(Status[report.decision.upper()].value)


def read_document(document: str) -> str:
    from secondsource.tools.files import decode, read_text

    name = "Standard input" if document == "-" else document
    text = decode(sys.stdin.buffer.read(), name) if document == "-" else read_text(Path(document))
    if not text.strip():
        raise InputError(f"{name} is empty. Give the text that is to be checked.")
    return text


def _read_list(path: Path | None, shape: type[list[_Item]]) -> list[_Item]:
    from secondsource.tools.files import read_text
    from secondsource.validation import parsed_json, validated

    return [] if path is None else validated(shape, parsed_json(read_text(path), str(path)), str(path))


def _show(report: "Report", text: str, output: Format, extract_only: bool) -> None:
    from rich.console import Console

    from secondsource.views.markdown import render_markdown
    from secondsource.views.profile_report import render_profile, render_profile_markdown
    from secondsource.views.terminal import render_claims, render_report

    if output is Format.JSON:
        print(json.dumps(report.model_dump(mode="json"), indent=2))
    elif output is Format.MD:
        print(render_profile_markdown(report) if report.profile else render_markdown(report), end="")
    elif report.profile:
        Console().print(render_profile(report))
    else:
        Console().print(render_claims(report) if extract_only else render_report(report, text))
