"""`secondsource check`: a report for each document, and one exit status."""

import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from secondsource.cli.dry_run import Estimated, open_estimator, print_estimates
from secondsource.cli.groups import takes_groups
from secondsource.cli.options import (
    Claims,
    EvidenceOptions,
    ExtractOnly,
    Lang,
    ProducedBy,
    read_list,
)
from secondsource.cli.printing import Checked, CheckFormat, Failed, Printer
from secondsource.cli.status import Status, failure, worst
from secondsource.schemas.errors import InputError

if TYPE_CHECKING:
    from secondsource.checker import Checker
    from secondsource.document_files import DocumentFile
    from secondsource.estimating import Estimator
    from secondsource.schemas.claim import GivenClaim, Production

_log = logging.getLogger(__name__)
_Opened = TypeVar("_Opened")
_Done = TypeVar("_Done")


@takes_groups
def check(
    documents: Annotated[
        list[str],
        typer.Argument(
            metavar="DOC...", help="Markdown, text, JSON, HTML, DOCX or PDF; - is standard input."
        ),
    ],
    evidence: EvidenceOptions,
    lang: Lang = None,
    produced_by: ProducedBy = None,
    claims: Claims = None,
    output: Annotated[
        CheckFormat, typer.Option("--format", help="How to print the reports.")
    ] = CheckFormat.TEXT,
    extract_only: ExtractOnly = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Send nothing, and estimate the requests and tokens. Needs no key."),
    ] = False,
    exchange: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="For an agent: print what the fact_check tool gives, and pass its requests and your "
            "replies through this folder.",
        ),
    ] = None,
) -> None:
    """Check each document and decide whether it may ship.

    Exit status: 0 ship, 1 block, 2 bad input, 3 incomplete (so also claims that were only extracted).
    Of several documents it is the worst: 2, then 1, then 3. A dry run gives 0, which is no decision.
    """
    from secondsource.agent.inputs import Caller
    from secondsource.recording import How, record_file
    from secondsource.schemas.claim import GivenClaim, Production

    are_several = len(documents) > 1
    if are_several:
        _refuse_for_several(documents, output, produced_by, claims)
    if dry_run and output not in (CheckFormat.TEXT, CheckFormat.JSON):
        raise InputError(f"A dry run makes no report to print as {output}. Use --format text or json.")
    date = evidence.day
    productions = read_list(produced_by, list[Production])
    given = read_list(claims, list[GivenClaim])

    if exchange is not None:
        if (
            are_several
            or lang
            or extract_only
            or dry_run
            or output not in (CheckFormat.TEXT, CheckFormat.JSON)
        ):
            raise InputError(
                "--exchange checks one document and prints JSON. Leave out --lang, --extract-only, "
                "--dry-run and --format."
            )
        raise typer.Exit(_exchanged(documents[0], exchange, evidence, productions, given).value)

    def checked(checker: "Checker", name: str, file: "DocumentFile") -> Checked:
        if extract_only:
            return Checked(name, file, checker.extract(file.text, today=date, lang=lang))
        report = checker.check(
            file.text, today=date, lang=lang, produced_by=productions, claims=given, _caller=Caller(page=name)
        )
        how = How(date, lang, productions)
        _log.info(
            "This run is kept in %s", record_file(checker, evidence.state, report, file.text, name, how)
        )
        return Checked(name, file, report)

    def estimated(estimator: "Estimator", name: str, file: "DocumentFile") -> Estimated:
        if extract_only:
            return Estimated(name, estimator.extract(file.text, date, lang))
        return Estimated(name, estimator.check(file.text, date, lang, productions, given))

    if dry_run:
        estimates = _each(documents, lambda: open_estimator(evidence), estimated)
        statuses = print_estimates(estimates, output, are_several)
    else:
        results = _each(documents, evidence.checker, checked)
        statuses = Printer(output, evidence, are_several, extract_only).print(results)
    raise typer.Exit(worst(statuses).value)


def open_document(document: str) -> "DocumentFile":
    from secondsource.document_files import DocumentFile
    from secondsource.tools.files import read_stream

    if document == "-":
        return DocumentFile("Standard input", read_stream(sys.stdin.buffer, "Standard input"))
    return DocumentFile.read(Path(document))


def read_document(document: str) -> str:
    return open_document(document).text


def _exchanged(
    document: str,
    folder: Path,
    evidence: EvidenceOptions,
    produced_by: Sequence["Production"],
    claims: Sequence["GivenClaim"],
) -> Status:
    from secondsource.tool.folder import exchange_in
    from secondsource.tool.handler import FactCheckTool

    call = {"text": read_document(document), "produced_by": produced_by, "claims": claims}
    with evidence.checker() as checker:
        answer = exchange_in(folder, FactCheckTool(checker, today=evidence.day), call)
    print(json.dumps(answer, indent=1, ensure_ascii=False))
    return Status[answer["decision"].upper()]


def _refuse_for_several(
    documents: Sequence[str], output: CheckFormat, produced_by: Path | None, claims: Path | None
) -> None:
    options = {"--produced-by": produced_by, "--claims": claims, "--format html": output is CheckFormat.HTML}
    for option in filter(options.get, options):
        raise InputError(f"{option} is for one document, and {len(documents)} are named. Check each alone.")


def _each(
    documents: Sequence[str],
    open_checker: Callable[[], AbstractContextManager[_Opened]],
    work: Callable[[_Opened, str, "DocumentFile"], _Done],
) -> Iterator[_Done | Failed]:
    """What became of each document. One that fails does not stop the rest."""
    checker: _Opened | None = None
    with ExitStack() as opened:
        for name in dict.fromkeys(documents):
            try:
                file = open_document(name)
                # Now, so that a bad file is refused before any model is loaded.
                _ = file.text
            except Exception as error:
                yield Failed(name, *failure(error))
                continue
            if checker is None:
                checker = opened.enter_context(open_checker())
            try:
                yield work(checker, name, file)
            except Exception as error:
                yield Failed(name, *failure(error))
