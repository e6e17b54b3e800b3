"""`secondsource check`: one document, one report, one exit status."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.groups import takes_groups
from secondsource.cli.options import (
    Claims,
    EvidenceOptions,
    ExtractOnly,
    Lang,
    ProducedBy,
    read_list,
)
from secondsource.cli.output import Format, FormatOption, show
from secondsource.cli.status import Status

if TYPE_CHECKING:
    from secondsource.document_files import DocumentFile
    from secondsource.schemas.report import Report

_log = logging.getLogger(__name__)


@takes_groups
def check(
    document: Annotated[
        str,
        typer.Argument(metavar="DOC", help="Markdown, text, JSON, HTML, DOCX or PDF; - is standard input."),
    ],
    evidence: EvidenceOptions,
    lang: Lang = None,
    produced_by: ProducedBy = None,
    claims: Claims = None,
    output: FormatOption = Format.TEXT,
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
    productions = read_list(produced_by, list[Production])
    given = read_list(claims, list[GivenClaim])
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
    if extract_only and output is Format.TEXT:
        _show_claims(report)
    else:
        show(report, text, document, output, evidence)
    raise typer.Exit(Status[report.decision.upper()].value)


def open_document(document: str) -> "DocumentFile":
    from secondsource.document_files import DocumentFile
    from secondsource.tools.files import read_stream

    if document == "-":
        return DocumentFile("Standard input", read_stream(sys.stdin.buffer, "Standard input"))
    return DocumentFile.read(Path(document))


def read_document(document: str) -> str:
    return open_document(document).text


def _show_claims(report: "Report") -> None:
    from rich.console import Console

    from secondsource.views.terminal import render_claims

    Console().print(render_claims(report))
