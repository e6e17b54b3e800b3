"""`secondsource check`: one document, one report, one exit status."""

import json
import logging
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from secondsource.cli.options import EngineOption, ExtractOnly, NoCache, Web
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


def check(
    document: Annotated[
        str, typer.Argument(metavar="DOC", help="A Markdown or text file; - is standard input.")
    ],
    brain: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A gbrain folder or an Obsidian vault. May repeat."),
    ] = None,
    db: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH|URL", help="A table file, a folder of them, or a database. May repeat."),
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="A file, folder or glob of transcripts, briefs or other texts. May repeat."
        ),
    ] = None,
    record: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A JSON record. May repeat.")
    ] = None,
    web: Web = False,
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
    today: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The date that now means.")] = None,
    we: Annotated[str | None, typer.Option(metavar="NAME", help='The page that "we" means.')] = None,
    engine: EngineOption = None,
    output: Annotated[Format, typer.Option("--format", help="How to print the report.")] = Format.TEXT,
    state: Annotated[Path, typer.Option(metavar="DIR", help="Where runs are kept.")] = Path(".secondsource"),
    extract_only: ExtractOnly = False,
    no_cache: NoCache = False,
) -> None:
    """Check a document and decide whether it may ship.

    Exit status: 0 ship, 1 block, 2 bad input, 3 incomplete (so also claims that were only extracted).
    """
    from secondsource import Checker
    from secondsource.runs import store_run
    from secondsource.schemas.claim import GivenClaim, Production
    from secondsource.settings_file import load_settings
    from secondsource.validation import parsed_date

    text = read_document(document)
    date = None if today is None else parsed_date(today, "--today")
    productions = _read_list(produced_by, list[Production])
    given = _read_list(claims, list[GivenClaim])
    settings = load_settings().model_copy(update={"we": we} if we else {})
    with Checker(
        brain or None,
        db=db,
        sources=source,
        records=record,
        web=web,
        engine=engine.value if engine else None,
        settings=settings,
        use_cache=not no_cache,
    ) as checker:
        if extract_only:
            report = checker.extract(text, today=date, lang=lang)
        else:
            report = checker.check(text, today=date, lang=lang, produced_by=productions, claims=given)
            _log.info("This run is kept in %s", store_run(state, report, text, document))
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
    from secondsource.views.terminal import render_claims, render_report

    if output is Format.JSON:
        print(json.dumps(report.model_dump(mode="json"), indent=2))
    elif output is Format.MD:
        print(render_markdown(report), end="")
    else:
        Console().print(render_claims(report) if extract_only else render_report(report, text))
