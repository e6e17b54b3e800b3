"""`secondsource replay`: do a report's receipts still hold?"""

from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.groups import takes_groups
from secondsource.cli.options import EvidenceOptions
from secondsource.cli.status import Status

if TYPE_CHECKING:
    from secondsource.replaying import Replayed
    from secondsource.runs import Run
    from secondsource.schemas.report import Report


@takes_groups
def replay(
    report: Annotated[Path, typer.Argument(metavar="REPORT.json", help="A JSON report, or a stored run.")],
    evidence: EvidenceOptions,
    document: Annotated[
        Path | None, typer.Option(metavar="DOC", help="The text, to compare with the report's hash.")
    ] = None,
) -> None:
    """Run each receipt of a report again, against the evidence named here. No claim is judged anew.

    Exit status: 0 all holds, 1 something changed, 2 bad input, 3 a receipt could not be run.
    """
    from secondsource.cli.check import read_document
    from secondsource.views.wording import one_line

    stored, run = _read(report)
    text = read_document(str(document)) if document else run.text if run else None
    has_changed = text is not None and stored.text_sha256 not in _digests(text)
    if text is None:
        typer.echo("The text was not compared. Name it with --document.")
    else:
        typer.echo("The text has CHANGED." if has_changed else "The text is the one that was checked.")
    outcomes = _replayed(stored, evidence, evidence.day or _day_of(run, report))
    for each in dict.fromkeys(outcomes):
        if each.status != "holds":
            typer.echo(one_line(f"Claim {each.claim}, {each.path}: {each.status.upper()}. {each.detail}"))
    tally = Counter(each.status for each in outcomes)
    typer.echo(f"Receipts: {tally['holds']} hold, {tally['changed']} changed, {tally['skipped']} skipped.")
    if has_changed or tally["changed"]:
        raise typer.Exit(Status.BLOCK.value)
    raise typer.Exit(Status.INCOMPLETE.value if tally["skipped"] else 0)


def _read(path: Path) -> tuple["Report", "Run | None"]:
    from secondsource.runs import Run
    from secondsource.schemas.report import Report
    from secondsource.tools.files import read_text
    from secondsource.validation import parsed_json, validated

    data = parsed_json(read_text(path), str(path))
    if isinstance(data, dict) and "report" in data:
        run = validated(Run, data, str(path))
        return run.report, run
    if isinstance(data, dict):
        # A line of `batch` is a report with its case's id.
        data.pop("id", None)
    return validated(Report, data, str(path)), None


def _digests(text: str) -> set[str]:
    """With either kind of line end too, since git changes those from one machine to the next."""
    from secondsource.schemas.report import sha256_of

    unix = text.replace("\r\n", "\n")
    return {sha256_of(each) for each in (text, unix, unix.replace("\n", "\r\n"))}


def _day_of(run: "Run | None", path: Path) -> date:
    from secondsource.validation import parsed_date

    return parsed_date(run.checked_at[:10], str(path)) if run else date.today()


def _replayed(report: "Report", options: EvidenceOptions, today: date) -> list["Replayed"]:
    from secondsource import replaying
    from secondsource.destinations import announce
    from secondsource.evidence import Named, OpenEvidence
    from secondsource.steps import open_lanes

    named = Named(
        brains=options.brain or (),
        databases=options.db or (),
        sources=options.source or (),
        records=options.record or (),
        web=options.web,
    )
    settings = options.settings
    announce(settings, web=named.web, databases=options.db or ())
    with closing(OpenEvidence(named, settings, use_cache=False)) as opened:
        evidence, lanes = opened.as_of(today), open_lanes(opened.fetcher)
        return list(replaying.replay(report, evidence, lanes, settings.partial_relations))
