"""`secondsource decide`: the review page's actions as commands."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from secondsource.cli.groups import takes_groups
from secondsource.cli.options import EvidenceOptions, State
from secondsource.cli.review import AnyDocument, Document, ReviewOptions
from secondsource.cli.status import Status
from secondsource.schemas.errors import InputError, SecondsourceError

if TYPE_CHECKING:
    from secondsource.decisions import Decision
    from secondsource.review.drafts import Review
    from secondsource.review.reviewer import Reviewer

_log = logging.getLogger(__name__)
_MOST_SETTLED = 10

ClaimName = Annotated[str, typer.Argument(metavar="CLAIM", help="A claim's number or id, or a finding's id.")]
Why = Annotated[str, typer.Option(metavar="TEXT", help="The reason, for the record.")]

app = typer.Typer(
    help="Decide on a document's open claims. With no evidence named, the text's last stored run is used.",
    epilog="Exit status, but for log and export: the gate's afterwards, or 2 if the action was refused.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command("list")
@takes_groups
def list_questions(document: AnyDocument = None, *, options: ReviewOptions) -> None:
    """Show the open questions, riskiest first: a document's, or with no DOC those of all that wait."""
    if document is None:
        _list_inbox(options.evidence.state)
    with options.reviewer(document) as reviewer:
        _conclude(reviewer.review())


@app.command()
@takes_groups
def confirm(document: Document, claim: ClaimName, why: Why, options: ReviewOptions) -> None:
    """Let an unverified or disputed claim stand, on your word."""
    with options.reviewer(document) as reviewer:
        _follow_up(reviewer.confirm(reviewer.review(), claim, why), reviewer)


@app.command("not-a-claim")
@takes_groups
def not_a_claim(document: Document, claim: ClaimName, *, why: Why = "", options: ReviewOptions) -> None:
    """Say that an unverified or disputed claim is none, so that it stops blocking."""
    with options.reviewer(document) as reviewer:
        _follow_up(reviewer.dismiss(reviewer.review(), claim, why), reviewer)


@app.command()
@takes_groups
def choose(
    document: Document,
    claim: ClaimName,
    reading: Annotated[int, typer.Argument(metavar="READING", help="Its number, as `list` shows it.")],
    *,
    define: Annotated[
        str | None, typer.Option(metavar="TERM", help="Keep it as the definition of this word of the claim.")
    ] = None,
    why: Why = "",
    options: ReviewOptions,
) -> None:
    """Say which reading of an ambiguous claim is meant, and derive it again."""
    with options.reviewer(document) as reviewer:
        _follow_up(reviewer.choose(reviewer.review(), claim, reading, why, define), reviewer)


@app.command()
@takes_groups
def ask(
    document: Document,
    claim: ClaimName,
    *,
    sql: Annotated[str, typer.Option(metavar="SELECT", help="One column for each result that is claimed.")],
    why: Why = "",
    options: ReviewOptions,
) -> None:
    """Correct the question that a claim was checked by, and derive it again."""
    with options.reviewer(document) as reviewer:
        _follow_up(reviewer.ask(reviewer.review(), claim, sql, why), reviewer)


@app.command()
@takes_groups
def edit(
    document: Document,
    claim: ClaimName,
    *,
    to: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The whole new sentence. By default, as suggested.")
    ] = None,
    place: Annotated[int, typer.Option(metavar="N", help="Which sentence, where `list` shows several.")] = 1,
    why: Why = "",
    options: ReviewOptions,
) -> None:
    """Reword a claim's sentence in the working copy, and check again."""
    with options.reviewer(document) as reviewer:
        now = reviewer.review()
        made = reviewer.accept(now, claim, why) if to is None else reviewer.edit(now, claim, to, why, place)
        _follow_up(made, reviewer)


@app.command()
@takes_groups
def cut(document: Document, claim: ClaimName, *, why: Why = "", options: ReviewOptions) -> None:
    """Cut a claim from the working copy, and check again."""
    with options.reviewer(document) as reviewer:
        _follow_up(reviewer.cut(reviewer.review(), claim, why), reviewer)


@app.command("add-source")
@takes_groups
def add_source(
    document: Document,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A file or a folder.")],
    *,
    why: Why = "",
    options: ReviewOptions,
) -> None:
    """Add a source to the document's evidence, and check again."""
    with options.reviewer(document) as reviewer:
        _follow_up(reviewer.add_source(reviewer.review(), path, why), reviewer)


@app.command()
@takes_groups
def undo(
    document: Document,
    number: Annotated[int | None, typer.Argument(metavar="DECISION", help="By default, the last.")] = None,
    *,
    why: Why = "",
    options: ReviewOptions,
) -> None:
    """Take a decision back. The record keeps both."""
    with options.reviewer(document) as reviewer:
        _follow_up(reviewer.undo(reviewer.draft(), number, why), reviewer)


@app.command()
@takes_groups
def save(
    document: Document,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="Any file but DOC and the evidence.")
    ],
    options: ReviewOptions,
) -> None:
    """Write the working copy to a file."""
    from secondsource.graphstore.dbt.files import manifest_files
    from secondsource.outputs import Inputs
    from secondsource.tools.documents.formats.detection import LAID_OUT
    from secondsource.tools.files import write_atomically

    if output.exists() and Path(document).exists() and output.samefile(document):
        raise InputError(f"{output} is the document itself, which is never overwritten. Name another file.")
    if output.suffix.lower() in LAID_OUT:
        raise InputError(f"The working copy is Markdown, so it cannot be {output}. Name a .md file.")
    with options.reviewer(document) as reviewer:
        options.evidence.inputs(options.produced_by, added=reviewer.draft().sources).protect(output)
        if origin := reviewer.subject.remembered:
            sources = [*origin.sources, *origin.records]
            files = [Path(reviewer.document)] if Path(reviewer.document).is_absolute() else []
            files += manifest_files(origin.dbt)
            Inputs(origin.brain, origin.db, sources, files, origin.profile, options.evidence.state).protect(
                output
            )
        now = reviewer.review()
    try:
        write_atomically(output, now.draft.text)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}. Name another file.") from error
    _log.info("Wrote %s", output)
    _conclude(now)


@app.command()
def log(
    state: State = EvidenceOptions.state,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Show every decision, oldest first."""
    from secondsource.decisions import Decisions

    for decision in Decisions(state).history():
        if as_json:
            typer.echo(json.dumps(decision.model_dump(mode="json")))
        else:
            _acknowledge(decision)


@app.command()
def export(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The JSON Lines file to write.")],
    state: State = EvidenceOptions.state,
) -> None:
    """Write the decisions that stand as cases for `eval run`, each with its document's evidence."""
    from secondsource.cli.exporting import export_decisions

    export_decisions(state, out)


def _list_inbox(state: Path) -> NoReturn:
    from secondsource.inbox import read_inbox
    from secondsource.views.wording import counted

    inbox = read_inbox(state)
    for entry in inbox.waiting:
        asked = f", asked by {entry.asked_by}" * bool(entry.asked_by)
        _say(f"{entry.title}: {counted(len(entry.open), 'open question')}, {entry.age}{asked}")
        _say(f"DOC: {entry.run or entry.key}", 2)
        for question in entry.open:
            _say(f"[{question.kind}] {question.wording}", 2)
    for entry in inbox.settled[:_MOST_SETTLED]:
        _say(f"Settled: {', '.join(filter(None, [entry.title, *entry.answers]))}")
    for problem in inbox.problems:
        _say(problem)
    _say(f"{counted(len(inbox.waiting), 'document')} to settle in {state}.")
    raise typer.Exit((Status.BLOCK if inbox.waiting else Status.SHIP).value)


def _say(line: str, indent: int = 0) -> None:
    from secondsource.views.wording import one_line

    typer.echo(" " * indent + one_line(line))


def _acknowledge(decision: "Decision") -> None:
    what = f"decision {decision.undoes}" if decision.undoes else decision.source or f"“{decision.claim}”"
    _say(f"Decision {decision.id}{' (undone)' * decision.undone}: {decision.action} {what}")
    for edit in decision.edits:
        _say(f"“{edit.was.strip()}” → “{edit.now.strip()}”", 2)
    if question := decision.question:
        _say(question.asks or question.query, 2)
    if definition := decision.definition:
        _say(f"{definition.term} = {definition.meaning}", 2)
    _say(f"{decision.who}, {decision.when[:19]}Z, in {decision.document}: {decision.why}", 2)


def _follow_up(decision: "Decision", reviewer: "Reviewer") -> None:
    _acknowledge(decision)
    try:
        now = reviewer.review()
    except SecondsourceError as error:
        # Status 2 would say that the action was refused.
        _log.warning("That is recorded, but its result is not checked. %s", error)
        raise typer.Exit(Status.INCOMPLETE.value) from error
    _conclude(now)


def _conclude(now: "Review") -> None:
    """Prints the questions that remain, and exits with the gate's status."""
    from secondsource.views.wording import claim_numbers, counted, status

    for question in now.questions:
        if question.standing == "settled":
            continue
        claim = question.claim
        about = f"{claim_numbers(list(question.claims))}, {status(claim)}" if claim else question.key
        _say(f"[{question.standing}] {about}: {question.ask}")
        for problem in question.problems:
            _say(problem, 2)
        for place, passage in enumerate(question.wordings if question.standing == "open" else (), 1):
            where = f"Place {place}, line" if len(question.wordings) > 1 else "Line"
            _say(f"{where} {passage.line}: {passage.text}", 2)
        for number, reading in enumerate(claim.readings if claim and question.standing == "open" else (), 1):
            _say(f"Reading {number}: {reading.question} {reading.value}", 2)
            for line in filter(
                None, [reading.query, reading.definition and f"As a definition: {reading.definition}"]
            ):
                _say(line, 4)
        for edit in question.suggestions:
            _say(f"Suggested: “{edit.was.strip()}” → “{edit.now.strip()}”", 2)
    for notice in now.notices:
        _say(notice)
    waiting = sum(question.standing == "open" for question in now.questions)
    _say(f"{now.report.decision.upper()}: {counted(waiting, 'open question')}.")
    raise typer.Exit(Status[now.report.decision.upper()].value)
