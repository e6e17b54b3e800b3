"""`secondsource batch`: one case a line in, one report a line out."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from secondsource.cli.options import EngineOption, ExtractOnly, ModelOption, NoCache, Web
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
    model: ModelOption = None,
    web: Web = False,
    extract_only: ExtractOnly = False,
    no_cache: NoCache = False,
    profile: ProfileOption = None,
    scheduler: Scheduler = None,
) -> None:
    """Check many cases, and print one JSON report a line, in their order.

    A case has id, text (a string or a JSON object) and any of brain, db, dbt, tables, edges, sources and
    records, with paths relative to the file. It may have lang, today, produced_by and claims. One that fails
    prints its id and error, and the rest go on.

    Exit status: 0 whatever the decisions, 2 if a case was bad, 3 if the checker itself failed on one.
    """
    from secondsource.cli.cases import Setup
    from secondsource.cli.running import replies
    from secondsource.evals.suites.case import Question
    from secondsource.evals.suites.lines import lines_of_file, lines_of_stream

    setup = Setup.here(engine, model=model, use_cache=not no_cache, web=web, profile=profile)
    is_piped = cases == Path("-")
    name = "Standard input" if is_piped else str(cases)
    lines = lines_of_stream(sys.stdin.buffer, name) if is_piped else lines_of_file(cases)
    questions = (Question(line, cases.parent.absolute(), line.origin, extract_only) for line in lines)
    statuses = set()
    with closing(replies(questions, setup, scheduler)) as answered:
        for reply in answered:
            statuses.add(reply.status)
            report = reply.answer.report
            result = report.model_dump(mode="json") if report else {"error": reply.answer.error}
            print(json.dumps({"id": reply.id} | result), flush=True)
    if not statuses:
        raise InputError(f"{name} is empty. Write one JSON case a line.")
    raise typer.Exit(max(statuses))
