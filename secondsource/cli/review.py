"""`secondsource review`, the page, and `secondsource decide`, the same actions as commands."""

import getpass
import inspect
import logging
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from secondsource.cli.options import EvidenceOptions, takes_evidence
from secondsource.cli.status import Status
from secondsource.schemas.errors import InputError

if TYPE_CHECKING:
    from secondsource.decisions import Decision
    from secondsource.review.desk import Desk, Review

_log = logging.getLogger(__name__)

ClaimName = Annotated[str, typer.Argument(metavar="CLAIM", help="A claim's number or id, or a finding's id.")]
Why = Annotated[str, typer.Option(metavar="TEXT", help="The reason, for the record.")]

app = typer.Typer(
    help="Decide on a document's open claims. With no evidence named, the text's last stored run is used.",
    epilog="Exit status, except for log: that of the gate afterwards, or 2 if the action was refused.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


def _at_a_desk(command: Callable[..., None]) -> Callable[..., None]:
    """Shows a command's first parameter, a `Desk`, to typer as the document and options that open one."""

    def run(
        document: Annotated[str, typer.Argument(metavar="DOC", help="A document, or a stored run's id.")],
        evidence: EvidenceOptions,
        lang: Annotated[str | None, typer.Option(metavar="en|es", help="Detected by default.")] = None,
        produced_by: Annotated[Path | None, typer.Option(metavar="FILE", help="As for check.")] = None,
        who: Annotated[str | None, typer.Option(metavar="NAME", help="By default, your login name.")] = None,
        **own: Any,
    ) -> None:
        from secondsource.cli.rechecking import Rechecker
        from secondsource.review.desk import Desk

        with closing(Rechecker(document, evidence, lang, produced_by)) as subject:
            command(Desk(subject, evidence.state, _login() if who is None else who.strip()), **own)

    first, *shared, _ = inspect.signature(run).parameters.values()
    _, *own = inspect.signature(command).parameters.values()
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (first, *own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return takes_evidence(wraps(command)(run))


@_at_a_desk
def review(
    desk: "Desk",
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Go through a document's open claims on a local page. Your file is never changed."""
    import threading
    import webbrowser

    from secondsource.review.server import ReviewServer

    desk.review()
    server = ReviewServer(desk, port)
    typer.echo(server.address)
    _log.info("Open that address. Whoever has it can decide as %s. Ctrl-C ends the review.", desk.who)
    if browser and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()


@app.command("list")
@_at_a_desk
def list_questions(desk: "Desk") -> None:
    """Show the open questions, riskiest first."""
    _conclude(desk.review())


@app.command()
@_at_a_desk
def confirm(desk: "Desk", claim: ClaimName, why: Why) -> None:
    """Let an unverified or disputed claim stand, on your word."""
    _follow_up(desk.confirm(desk.review(), claim, why), desk)


@app.command()
@_at_a_desk
def edit(
    desk: "Desk",
    claim: ClaimName,
    to: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The whole new sentence. By default, as suggested.")
    ] = None,
    place: Annotated[int, typer.Option(help="Which sentence, where `list` shows several.")] = 1,
    why: Why = "",
) -> None:
    """Reword a claim's sentence in the working copy, and check again."""
    now = desk.review()
    _follow_up(desk.accept(now, claim, why) if to is None else desk.edit(now, claim, to, why, place), desk)


@app.command()
@_at_a_desk
def cut(desk: "Desk", claim: ClaimName, why: Why = "") -> None:
    """Cut a claim from the working copy, and check again."""
    _follow_up(desk.cut(desk.review(), claim, why), desk)


@app.command("add-source")
@_at_a_desk
def add_source(
    desk: "Desk",
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A file or a folder.")],
    why: Why = "",
) -> None:
    """Add a source to the document's evidence, and check again."""
    _follow_up(desk.add_source(desk.review(), path, why), desk)


@app.command()
@_at_a_desk
def undo(
    desk: "Desk",
    number: Annotated[int | None, typer.Argument(metavar="DECISION", help="By default, the last.")] = None,
    why: Why = "",
) -> None:
    """Take a decision back. The record keeps both."""
    _follow_up(desk.undo(desk.draft(), number, why), desk)


@app.command()
@_at_a_desk
def save(
    desk: "Desk",
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="Any file but DOC.")],
) -> None:
    """Write the working copy to a file."""
    from secondsource.tools.files import write_atomically

    if output.exists() and Path(desk.document).exists() and output.samefile(desk.document):
        raise InputError(f"{output} is the document itself, which is never overwritten. Name another file.")
    now = desk.review()
    try:
        write_atomically(output, now.draft.text)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}. Name another file.") from error
    _conclude(now)


@app.command()
def log(
    state: Annotated[
        Path, typer.Option(metavar="DIR", help="Where decisions are kept.")
    ] = EvidenceOptions.state,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Show every decision, oldest first."""
    import json

    from secondsource.decisions import Decisions

    for decision in Decisions(state).history():
        if as_json:
            typer.echo(json.dumps(decision.model_dump(mode="json")))
        else:
            _acknowledge(decision)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # As in a container with a bare user id. The store then asks for a name.
        return ""


def _say(line: str, indent: int = 0) -> None:
    from secondsource.views.wording import one_line

    typer.echo(" " * indent + one_line(line))


def _acknowledge(decision: "Decision") -> None:
    what = f"decision {decision.undoes}" if decision.undoes else decision.source or f"“{decision.claim}”"
    _say(f"Decision {decision.id}{' (undone)' * decision.undone}: {decision.action} {what}")
    for edit in decision.edits:
        _say(f"“{edit.was.strip()}” → “{edit.now.strip()}”", 2)
    _say(f"{decision.who}, {decision.when[:19]}Z, in {decision.document}: {decision.why}", 2)


def _follow_up(decision: "Decision", desk: "Desk") -> None:
    _acknowledge(decision)
    try:
        now = desk.review()
    except InputError as error:
        # Status 2 would say that the action was refused.
        _log.warning("That is recorded, but its result is not checked. %s", error)
        raise typer.Exit(Status.INCOMPLETE) from error
    _conclude(now)


def _conclude(now: "Review") -> None:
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
            _say(f"Place {place}, line {passage.line}: {passage.text}", 2)
        for edit in question.suggestions:
            _say(f"Suggested: “{edit.was.strip()}” → “{edit.now.strip()}”", 2)
    for notice in now.notices:
        _say(notice)
    waiting = sum(question.standing == "open" for question in now.questions)
    _say(f"{now.report.decision.upper()}: {counted(waiting, 'open question')}.")
    raise typer.Exit(Status[now.report.decision.upper()].value)
