"""`secondsource fix`: make a report's edits, check the result afresh, and write it."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from secondsource.cli.check import open_document
from secondsource.cli.groups import takes_groups
from secondsource.cli.options import Claims, EvidenceOptions, Lang, ProducedBy, read_list
from secondsource.cli.output import Format, FormatOption, show
from secondsource.cli.status import Status
from secondsource.schemas.errors import InputError

_log = logging.getLogger(__name__)


@takes_groups
def fix(
    document: Annotated[
        str, typer.Argument(metavar="DOC", help="A Markdown or text file; - is standard input.")
    ],
    evidence: EvidenceOptions,
    out: Annotated[
        Path | None, typer.Option("-o", "--out", metavar="OUT", help="Where to write the mended text.")
    ] = None,
    in_place: Annotated[bool, typer.Option("--in-place", help="Write over DOC.")] = False,
    writer: Annotated[
        str,
        typer.Option(metavar="built-in|model|PROVIDER/NAME", help="Who mends: model is the one that reads."),
    ] = "built-in",
    lang: Lang = None,
    produced_by: ProducedBy = None,
    claims: Claims = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Mend a document where that is safe, and check the result.

    The built-in writer makes only edits that check out. A model's text replaces DOC only if it ships.
    The report and the exit status are the mended text's.
    """
    from secondsource.recording import How, record_file
    from secondsource.rewriting import rewrite
    from secondsource.schemas.claim import GivenClaim, Production

    original = open_document(document)
    if not original.can_be_mended:
        kind, cure = (
            ("Word or PDF", "Run check, and make its changes yourself")
            if original.is_laid_out
            else ("HTML", "Edit it with `secondsource review`")
        )
        raise InputError(
            f"{original.name} is {kind}, which can be checked but not mended. {cure}; or save it as Markdown."
        )
    text, target, today = original.text, _target(original.path, out, in_place), evidence.day
    evidence.inputs(produced_by, claims).protect(target, is_the_document=in_place)
    productions, given = read_list(produced_by, list[Production]), read_list(claims, list[GivenClaim])
    with evidence.checker() as checker:
        result = checker.refine(
            text,
            writer=writer,
            rounds=1,
            page=document,
            today=today,
            lang=lang,
            produced_by=productions,
            claims=given,
        )
    how = How(today, lang, productions)
    _log.info(
        "This run is kept in %s",
        record_file(checker, evidence.state, result.report, result.text, str(target), how),
    )
    if in_place and result.lost_too_much:
        _log.warning("%s is left as it was: too much would be cut. Use -o, and read the result.", target)
    elif in_place and writer != "built-in" and result.report.decision != "ship":
        _log.warning("%s is left as it was: the model's text does not ship. Use -o, and read it.", target)
    elif result.text != text or not in_place:
        rewrite(original, result.text, target)
        _log.info("The text is written to %s", target)
    show(result.report, result.text, str(target), output, evidence, original=text)
    raise typer.Exit(Status[result.report.decision.upper()].value)


def _target(path: Path | None, out: Path | None, in_place: bool) -> Path:
    if in_place:
        if path is None or out is not None:
            raise InputError("--in-place writes over a file, so it goes with neither - nor -o. Drop one.")
        return path
    if out is None:
        raise InputError("Say where the mended text goes: -o OUT, or --in-place.")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Name a file in a folder that exists.")
    if path and out.exists() and out.samefile(path):
        raise InputError(f"{out} is the document itself. Use --in-place to write over it.")
    return out
