"""`secondsource batch`: one case a line in, one report a line out."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from secondsource.cli.options import EngineOption, ExtractOnly, NoCache, Web
from secondsource.schemas.errors import InputError

ProfileOption = Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A publishing profile.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster. Needs the dask extra.")
]


def batch(
    cases: Annotated[
        Path, typer.Argument(metavar="CASES.jsonl", help="One case a line; - is standard input.")
    ],
    engine: EngineOption = None,
    web: Web = False,
    extract_only: ExtractOnly = False,
    no_cache: NoCache = False,
    profile: ProfileOption = None,
    scheduler: Scheduler = None,
) -> None:
    """Check many cases, and print one JSON report a line, in their order.

    A case has id, text (a string or a JSON object) and any of brain, db, tables, edges, sources and records
    (paths are relative to the file).
    It may have lang, today, produced_by and claims.
    One that fails prints its id and error, and the rest go on.

    Exit status: 0 whatever the decisions, 2 if a case was bad, 3 if the checker itself failed on one.
    """
    from secondsource.cli.cases import Setup
    from secondsource.cli.running import replies
    from secondsource.evals.suites.case import Question

    setup = Setup.here(engine, use_cache=not no_cache, web=web, profile=profile)
    folder = cases.parent.absolute()
    questions = (Question(line, folder, origin, extract_only) for origin, line in _lines(cases))
    worst = 0
    with closing(replies(questions, setup, scheduler)) as each:
        for reply in each:
            worst, report = max(worst, reply.status), reply.answer.report
            result = report.model_dump(mode="json") if report else {"error": reply.answer.error}
            print(json.dumps({"id": reply.id} | result), flush=True)
    raise typer.Exit(worst)


def _lines(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each line that is not blank, with its place. As bytes, so that one bad line spoils no other."""
    piped = path == Path("-")
    name = "Standard input" if piped else str(path)
    empty = True
    try:
        with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    empty = False
                    yield f"{name}, line {number}", line.strip()
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}. Check the path and its permissions."
        ) from error
    if empty:
        raise InputError(f"{name} is empty. Write one JSON case a line.")
