"""`secondsource replay`: do a report's receipts still hold?"""

import hashlib
from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from secondsource.cli.options import EvidenceOptions, takes_evidence
from secondsource.cli.status import Status


@takes_evidence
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
    from secondsource.evidence import Named, OpenEvidence
    from secondsource.replaying import no_model
    from secondsource.replaying import replay as replay_receipts
    from secondsource.runs import Run
    from secondsource.schemas.report import Report
    from secondsource.tools.files import read_text
    from secondsource.validation import parsed_date, parsed_json, validated
    from secondsource.views.wording import one_line

    data = parsed_json(read_text(report), str(report))
    run = validated(Run, data, str(report)) if isinstance(data, dict) and "report" in data else None
    stored = run.report if run else validated(Report, data, str(report))
    text = read_text(document) if document else run.text if run else None
    is_the_text = text is None or hashlib.sha256(text.encode()).hexdigest() == stored.text_sha256
    if text is None:
        typer.echo("The text was not compared. Name it with --document.")
    else:
        typer.echo("The text is the one that was checked." if is_the_text else "The text has CHANGED.")
    named = Named(
        evidence.brain or (),
        evidence.db or (),
        (),
        (),
        evidence.source or (),
        evidence.record or (),
        evidence.web,
    )
    checked_on = parsed_date(run.checked_at[:10], str(report)) if run else date.today()
    with closing(OpenEvidence(named, evidence.settings, no_model, use_cache=False)) as opened:
        outcomes = list(replay_receipts(stored, opened.as_of(evidence.day or checked_on)))
    for each in dict.fromkeys(outcomes):
        if each.status != "holds":
            typer.echo(one_line(f"Claim {each.claim}, {each.path}: {each.status.upper()}. {each.detail}"))
    tally = Counter(each.status for each in outcomes)
    typer.echo(f"Receipts: {tally['holds']} hold, {tally['changed']} changed, {tally['skipped']} skipped.")
    changed = tally["changed"] or not is_the_text
    raise typer.Exit(
        (Status.BLOCK if changed else Status.INCOMPLETE if tally["skipped"] else Status.SHIP).value
    )
