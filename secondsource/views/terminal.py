"""A report for the terminal. Outside text only ever becomes `Text`, which rich does not read as markup."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from secondsource.html_documents import is_html_document
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Receipt
from secondsource.tools.documents.blocks import line_number
from secondsource.views import wording
from secondsource.views.changes import render_corrections, render_diff
from secondsource.views.wording import counted, one_line, printable, spoken

_LEVEL_STYLES = {
    Level.VERIFIED: "green",
    Level.LIKELY_ACCURATE: "cyan",
    None: "bright_blue",
    Level.UNVERIFIED: "yellow",
    Level.DISPUTED: "magenta",
    Level.LIKELY_INACCURATE: "red",
    Level.FALSE: "bold red",
}
"""In rising order of concern: where claims overlap, the later style shows."""
_SEVERITY_STYLES = {"P0": "bold red", "P1": "bold yellow", "P2": "bold"}
_DECISION_STYLES = {"ship": "green", "block": "red", "incomplete": "yellow"}
_STANCE_STYLES = {"contradicts": "red", "confirms": "green", "context": "none"}
_PATH_LABELS = {"sql": "SQL"}
_RECEIPTS_PER_PATH = 5


def render_report(report: Report, text: str, original: str | None = None) -> RenderableType:
    """The marked text, what to do, and last, where the eye rests, the decision.

    With the `original` of a mended text, the diff takes the marked text's place.
    """
    found = wording.tasks(report)
    tasks = [*starmap(_finding, found.blocking), *_unread(found), *starmap(_finding, found.advisory)]
    tasks += [_unchecked(cause, group) for cause, group in wording.unchecked_by_cause(report).items()]
    shown = _claims_by_line if is_html_document(text) else _marked_text
    return Group(
        *_section("The text", [shown(report, text)] if original is None else []),
        *_section("Changes", [] if original is None else [render_diff(original, text)]),
        *_section("Corrections", render_corrections(report.corrections)),
        *_section("What to do", tasks),
        *_section("Queries", _queries(report)),
        *_section("Warnings", _warnings(report)),
        _decision(report),
    )


def render_claims(report: Report) -> RenderableType:
    """The claims and their triage, for a document that was read but not checked."""
    sections: dict[str, Table] = {}
    for claim in report.claims:
        triage = [f"priority {claim.priority}", claim.category, *(["hedged"] if claim.hedged else [])]
        entry = Text.assemble(one_line(claim.text), "\n", (", ".join(triage), "dim"))
        if claim.red_flags:
            entry.append(f"\nred flags: {', '.join(map(spoken, claim.red_flags))}", "yellow")
        for note in claim.notes:
            entry.append(f"\n{one_line(note)}", "yellow")
        sections.setdefault(claim.section, _grid()).add_row(f"{claim.number:>3}", entry)
    asides = _grid()
    for aside in report.set_aside:
        asides.add_row(aside.reason.value, Text(one_line(aside.text)))
    return Group(
        *(part for name, rows in sections.items() for part in _section(name or "Claims", [rows])),
        *_section("Set aside", [asides] if report.set_aside else []),
        *_section("Warnings", _warnings(report)),
        Text(f"{counted(len(report.claims), 'claim')}, none checked · {wording.engine_used(report)}"),
    )


def _section(title: str, parts: Sequence[RenderableType]) -> Iterator[RenderableType]:
    if parts:
        yield Rule(Text(one_line(title), "bold"), align="left", style="dim")
    for part in parts:
        yield part
        yield Text()


def _grid() -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    return grid


def _marked_text(report: Report, text: str) -> Table:
    concern = list(_LEVEL_STYLES)
    claims = sorted(report.claims, key=lambda claim: concern.index(claim.level))
    styles = ["none"] * len(text)
    ending: dict[int, list[CheckedClaim]] = {}
    for aside in report.set_aside:
        styles[aside.start : aside.end] = ["dim"] * (aside.end - aside.start)
    for claim in claims:
        styles[claim.start : claim.end] = [_LEVEL_STYLES[claim.level]] * (claim.end - claim.start)
    for claim in report.claims:
        ending.setdefault(claim.end, []).append(claim)

    marked, line_end = Text(), "\n" if "\n" in text else "\r"
    cuts = sorted(
        {0, len(text), *ending, *(at for at in range(1, len(text)) if styles[at] != styles[at - 1])}
    )
    for start, end in pairwise(cuts):
        lines = text[start:end].split(line_end)
        marked.append("\n".join(printable(line.removesuffix("\r")) for line in lines), styles[start])
        for claim in ending.get(end, ()):
            marked.append(" ").append(_tag(claim))

    # The line numbers also keep a document from passing its own lines off as the report's.
    grid = _grid()
    grid.columns[0].justify = "right"
    for number, line in enumerate(marked.split(), 1):
        grid.add_row(str(number), line)
    return grid


def _claims_by_line(report: Report, text: str) -> Table:
    """For HTML, whose markup would bury the words."""
    grid = _grid()
    grid.columns[0].justify = "right"
    for claim in report.claims:
        wording_and_tag = Text.assemble((one_line(claim.text), _LEVEL_STYLES[claim.level]), " ", _tag(claim))
        grid.add_row(str(line_number(text, claim.start)), wording_and_tag)
    return grid


def _tag(claim: CheckedClaim) -> Text:
    emphasis = "dim" if claim.level in (Level.VERIFIED, Level.LIKELY_ACCURATE) else "reverse"
    said = wording.label(claim.level) + wording.persons_mark(claim)
    return Text(f"[#{claim.number} {said}]", f"{_LEVEL_STYLES[claim.level]} {emphasis}")


def _finding(finding: Finding, claim: CheckedClaim | None) -> RenderableType:
    heading = Text.assemble(
        (f"{finding.id} {finding.severity}", _SEVERITY_STYLES[finding.severity]),
        "  ",
        (one_line(finding.location), "bold"),
    )
    rows = _grid()
    rows.add_row("Problem", Text(one_line(finding.problem)))
    if claim:
        heading.append("  ").append(_tag(claim))
        for name, value in _working(claim):
            rows.add_row(name, value)
    rows.add_row("Fix", Text(one_line(finding.fix), "bold"))
    if finding.edit:
        rows.add_row("Edit", Text(one_line(wording.proposal(finding.edit))))
    return Group(heading, Padding(rows, (0, 0, 0, 2), expand=False))


def _working(claim: CheckedClaim) -> Iterator[tuple[str, Text]]:
    if claim.question:
        yield "Asked", Text(one_line(claim.question))
    for assumption in claim.assumptions:
        yield "Assumed", Text(one_line(assumption))
    stances = list(_STANCE_STYLES)
    for path in dict.fromkeys(receipt.path for receipt in claim.receipts):
        receipts = sorted(
            (r for r in claim.receipts if r.path == path), key=lambda r: stances.index(r.stance)
        )
        for index, receipt in enumerate(receipts[:_RECEIPTS_PER_PATH]):
            yield "" if index else _PATH_LABELS.get(path, path.capitalize()), _receipt(receipt)
        if hidden := receipts[_RECEIPTS_PER_PATH:]:
            yield "", Text(f"and {len(hidden)} more, which --format md lists", "dim")
    if claim.red_flags:
        yield "Flags", Text(", ".join(map(spoken, claim.red_flags)))


def _receipt(receipt: Receipt) -> Text:
    parts = [
        Text(f"{receipt.stance}:", _STANCE_STYLES[receipt.stance]),
        Text(one_line(wording.place(receipt)), "underline"),
        Text(f"“{one_line(receipt.quote)}”" if receipt.quote else ""),
        Text(one_line(receipt.result)),
    ]
    found = Text(" ").join(part for part in parts if part)
    return found.append(f"\nquery: {one_line(receipt.query)}", "dim") if receipt.query else found


def _unread(found: wording.Tasks) -> Iterator[RenderableType]:
    rows = _grid()
    for finding, claim in found.unread:
        said = Text(f"{one_line(finding.location)}: “{one_line(claim.text)}”")
        rows.add_row(
            f"#{claim.number}", said.append(f"\n{one_line(wording.why_unread(claim))}".rstrip(), "dim")
        )
    if found.unread:
        rows.add_row("Fix", Text(one_line(found.cure), "bold"))
        heading = Text.assemble(("NOT READ", _SEVERITY_STYLES["P1"]), "  ", found.unread_title)
        yield Group(heading, Padding(rows, (0, 0, 0, 2), expand=False))


def _unchecked(cause: str, claims: list[CheckedClaim]) -> RenderableType:
    heading = Text.assemble(("UNCHECKED", f"bold {_LEVEL_STYLES[None]}"), "  ", wording.claim_numbers(claims))
    return Group(heading, Padding(Text(one_line(cause)), (0, 0, 0, 2), expand=False))


def _queries(report: Report) -> list[RenderableType]:
    grid = _grid()
    for query in report.queries:
        grid.add_row("?", Text.assemble(one_line(query.text), (f" ({wording.fate(query)})", "dim")))
    return [grid] if report.queries else []


def _warnings(report: Report) -> list[RenderableType]:
    grid = _grid()
    for warning in report.warnings:
        grid.add_row("!", Text(one_line(warning)))
    return [grid] if report.warnings else []


def _decision(report: Report) -> RenderableType:
    levels = Text(", ").join(
        Text(f"{number} {wording.label(level).lower()}", _LEVEL_STYLES[level])
        for level, number in wording.totals(report).items()
    )
    badge = (f" {report.decision.upper()} ", f"bold reverse {_DECISION_STYLES[report.decision]}")
    facts = [
        f"Confidence {report.confidence}",
        counted(report.hard_fails, "hard fail"),
        *wording.approvals(report),
        wording.engine_used(report),
    ]
    return Group(
        Rule(Text("Decision", "bold"), align="left", style="dim"),
        Text.assemble(badge, " ", wording.meaning(report)),
        Text.assemble(counted(len(report.claims), "claim"), ": " if levels else "", levels),
        Text(" · ".join(facts)),
    )
