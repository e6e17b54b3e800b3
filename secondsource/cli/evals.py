"""`secondsource eval`: seed a suite, run it, compare two runs, and turn decisions into cases."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.batch import ProfileOption, Scheduler
from secondsource.cli.groups import takes_groups
from secondsource.cli.options import EngineOption, EvidenceOptions, ModelOption, NoCache, State, Web
from secondsource.cli.status import Status
from secondsource.cli.suite_options import CaseEvidence, Seeding
from secondsource.schemas.errors import InputError

if TYPE_CHECKING:
    from secondsource.evals.suites.results import Results
    from secondsource.evals.suites.scoring import Scores

_log = logging.getLogger(__name__)
_SEEDED_CASES = 200
_PROGRESS_LINES = 10

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]

app = typer.Typer(
    help="Measure, on your own reports, how many true ones ship and what the gate catches.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command("seed")
@takes_groups
def seed_suite(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="Where to write cases.jsonl.")],
    documents: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DOC", help="Your own true reports. With none, templates are used."),
    ] = None,
    *,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most cases to write.")] = _SEEDED_CASES,
    seeding: Seeding,
) -> None:
    """Write a suite: faulty versions of true texts, with clean and reworded controls."""
    typer.echo(seeding.write(out, documents or [], limit))


@app.command("run")
@takes_groups
def run_suite(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="DOC|SUITE",
            help="Your own true reports, or a folder of them. Or one suite: labelled JSON Lines, a seeded "
            "folder, or marked-up reports. With neither, templates are used, which say little about real "
            "reports.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", metavar="DIR", help="For the results. By default, in .secondsource/evals."
        ),
    ] = None,
    limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="Take a fixed sample of about this many cases.")
    ] = 0,
    fail_under: Annotated[
        list[str] | None,
        typer.Option(metavar="[FIGURE=]PERCENT", help="Exit with 1 below this. May repeat."),
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Replace the run that is there.")] = False,
    as_json: AsJson = False,
    engine: EngineOption = None,
    model: ModelOption = None,
    profile: ProfileOption = None,
    web: Web = False,
    no_cache: NoCache = False,
    scheduler: Scheduler = None,
    documents: Annotated[
        list[Path] | None,
        typer.Option(
            "--document", metavar="DOC", help="A true report, even if it looks like a suite. May repeat."
        ),
    ] = None,
    *,
    seeding: Seeding,
) -> None:
    """Measure how many of your true reports ship, and how many faults seeded into them are caught.

    For example: secondsource eval run report.md other.md --db sales/

    It writes the figures and an HTML page of the misses. The same command resumes an unfinished run.

    Exit status: 0, or 1 under a floor, 2 for bad input, 3 if the checker failed, or no case could be checked.
    """
    from secondsource.cli.cases import Setup
    from secondsource.cli.evaluating import (
        check_with,
        described,
        digest,
        seeded,
        seeding_digest,
        suite_or_documents,
    )
    from secondsource.evals.suites.reading import BUNDLED, Suite
    from secondsource.evals.suites.results import Results, Run
    from secondsource.settings_file import load_defaults

    floors, home = _floors(fail_under or []), Path(load_defaults().state or EvidenceOptions.state, "evals")
    setup = Setup.here(engine, model=model, use_cache=not no_cache, web=web, profile=profile)
    suite, named = suite_or_documents(paths or [])
    documents = [*named, *(documents or [])]
    if seeding.is_asked_for or documents:
        if suite:
            raise InputError(
                f"{suite} is a suite, which names its own evidence and dates. "
                "Give it alone, or name it with --document if it is a true report."
            )
        limit = limit or _SEEDED_CASES
        out = (
            out
            or home / f"seeded-{digest(repr((seeding_digest(seeding, documents, limit), described(setup))))}"
        )
        cases = Suite(seeded(out / "suite", seeding, documents, limit, restart), name=seeding.evidence.title)
        db = seeding.evidence.or_defaults().db
    else:
        cases, db = Suite(suite or BUNDLED, limit), None
    run = Run.of(cases, described(setup), out)
    results = Results(out or home / f"{run.suite}-{digest(run.model_dump_json())}")
    with _progress(run.cases) as on_progress:
        check = check_with(setup, scheduler, db)
        scores = results.complete(cases, run, check, restart=restart, on_progress=on_progress)
    _conclude(results, scores, floors, as_json)


@app.command()
def compare(
    before: Annotated[Path, typer.Argument(metavar="A", help="The folder of the earlier run.")],
    after: Annotated[Path, typer.Argument(metavar="B", help="That of the later one.")],
    as_json: AsJson = False,
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit with 1 if B is significantly worse on any figure.")
    ] = False,
) -> None:
    """Show what flipped between two runs of one suite, with an exact McNemar test."""
    from rich.console import Console

    from secondsource.evals.suites.comparing import Comparison
    from secondsource.evals.suites.results import Results
    from secondsource.views.evaluation import render_comparison

    comparison = Comparison(Results(before), Results(after))
    if as_json:
        print(json.dumps(comparison.as_json()))
    else:
        Console().print(render_comparison(comparison))
    raise typer.Exit(int(fail_if_worse and comparison.is_worse))


@app.command()
@takes_groups
def export(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The JSON Lines file to write.")],
    evidence: CaseEvidence,
    state: State = EvidenceOptions.state,
) -> None:
    """Write operators' decisions as a suite, all on the evidence that you name. See also `decide export`."""
    from secondsource.cli.exporting import export_decisions

    evidence = evidence.or_defaults()
    if not evidence.is_named:
        raise InputError("No evidence is named. Give --brain, --db, --source or --record.")
    export_decisions(state, out, evidence)


def _floors(given: list[str]) -> dict[str, float]:
    from secondsource.evals.suites.scoring import HEADLINE, checked_floors

    floors = {}
    for each in given:
        name, _, number = each.rpartition("=")
        try:
            floors[name or HEADLINE] = float(number.removesuffix("%"))
        except ValueError as error:
            raise InputError(f'--fail-under: "{each}" is no floor. Write it as 80, or caught=95.') from error
    return dict(checked_floors(floors))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and a few lines in a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, is_first = Console(stderr=True), True
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Checking", total=total)

    def show(done: int) -> None:
        nonlocal is_first
        bar.update(task, completed=done)
        if is_first and done:
            _log.info("Resuming: %s of %s cases are done already. --restart checks them again.", done, total)
        elif done and bar.disable and done % max(total // _PROGRESS_LINES, 1) == 0:
            _log.info("Checked %s of %s cases.", done, total)
        is_first = False

    with bar:
        yield show


def _conclude(results: "Results", scores: "Scores", floors: dict[str, float], as_json: bool) -> None:
    from rich.console import Console

    from secondsource.views.evaluation import render_scores

    if as_json:
        print(json.dumps(results.summary(scores)))
    else:
        Console().print(render_scores(results.run, scores))
    _log.info("The page is %s", results.page)
    if scores.errors:
        first = next(outcome for outcome in results if outcome.error)
        _log.warning("%s of the cases failed. The first is %s: %s", scores.errors, first.case.id, first.error)
    shortfalls = scores.shortfalls(floors)
    for shortfall in shortfalls:
        _log.error("%s", shortfall)
    if scores.failures:
        _log.error("The checker itself failed on %s of them. The same command tries again.", scores.failures)
        raise typer.Exit(Status.INCOMPLETE.value)
    if shortfalls:
        raise typer.Exit(Status.BLOCK.value)
    raise typer.Exit(Status.INCOMPLETE.value if scores.errors == scores.n else 0)
