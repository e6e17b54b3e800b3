"""`secondsource batch`: one case a line in, one report a line out."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from secondsource.cli.options import EngineOption, ExtractOnly, NoCache, Web
from secondsource.cli.status import failure
from secondsource.schemas.errors import InputError


def batch(
    cases: Annotated[
        Path, typer.Argument(metavar="CASES.jsonl", help="One case a line; - is standard input.")
    ],
    engine: EngineOption = None,
    web: Web = False,
    extract_only: ExtractOnly = False,
    no_cache: NoCache = False,
) -> None:
    """Check many cases, and print one JSON report a line.

    A case has id, text and any of brain, db, tables, edges, sources and records (paths are relative to
    the file).
    It may have lang, today, produced_by and claims.
    One that fails prints its id and error, and the rest go on.

    Exit status: 0 whatever the decisions, 2 if a case was bad, 3 if the checker itself failed on one.
    """
    from secondsource.cli.cases import CaseRunner
    from secondsource.settings_file import load_settings
    from secondsource.tools.files import decode
    from secondsource.validation import parsed_json

    runner = CaseRunner(cases.parent, load_settings(), engine.value if engine else None, not no_cache, web)
    worst = 0
    with closing(runner):
        for origin, line in _lines(cases):
            case = None
            try:
                case = parsed_json(decode(line, origin), origin)
                result = runner.run(case, origin, extract_only).model_dump(mode="json")
            except Exception as error:
                status, message = failure(error)
                worst, result = max(worst, status.value), {"error": message}
            print(json.dumps({"id": case.get("id") if isinstance(case, dict) else None} | result), flush=True)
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
