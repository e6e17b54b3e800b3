"""`secondsource preflight`: are a document's names, dates and events in its sources?"""

from bisect import bisect_right
from collections.abc import Iterator
from enum import StrEnum
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.check import read_document
from secondsource.cli.status import Status

if TYPE_CHECKING:
    from secondsource.agent.checks.preflight.entities import PreFlight


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def preflight(
    document: Annotated[
        str, typer.Argument(metavar="DOC", help="Markdown, text, HTML, DOCX or PDF; - is standard input.")
    ],
    source: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A file, folder or glob. May repeat.")
    ] = None,
    record: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A JSON record. May repeat.")
    ] = None,
    lang: Annotated[str | None, typer.Option(metavar="en|es", help="Detected unless given.")] = None,
    today: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The date that now means.")] = None,
    output: Annotated[Format, typer.Option("--format", help="How to print the result.")] = Format.TEXT,
) -> None:
    """Look up a document's names, dates and events in its sources.

    Exit status: 0 PASS, 1 REFUSE-TO-RENDER, 2 bad input.
    """
    from secondsource.preflight import pre_flight_check
    from secondsource.validation import parsed_date

    text = read_document(document)
    date = None if today is None else parsed_date(today, "--today")
    result = pre_flight_check(text, source or (), records=record or (), lang=lang, today=date)
    print(result.model_dump_json(indent=2) if output is Format.JSON else "\n".join(_lines(result, text)))
    raise typer.Exit((Status.SHIP if result.passed else Status.BLOCK).value)


def _lines(result: "PreFlight", text: str) -> Iterator[str]:
    from secondsource.views.wording import one_line

    line_ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
    for title, entities in (("Attested", result.attested), ("Not in the sources", result.unattested)):
        if entities:
            yield title
            for entity in entities:
                line = f"line {bisect_right(line_ends, entity.start) + 1}"
                receipt = f" ({one_line(f'{entity.source}, {entity.place}')})" if entity.attested else ""
                yield f"  {line:<9} {entity.kind:<13} {one_line(entity.text)}{receipt}"
            yield ""
    tally = f"{result.verdict}: {len(result.attested)} attested, {len(result.unattested)} not."
    yield tally if result.passed else f"{tally} Remove those, or add a source that names them."
