"""A report as Markdown. Outside text passes through `_text` or `_code`, so it cannot add markup."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from secondsource.schemas.claim import Lane
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.views import wording
from secondsource.views.wording import one_line, spoken

_MARKUP = re.compile(
    r"""[\\`*\[\]<>&|~#$@]
    | (?<![^\W_])_ | _(?![^\W_])        # inside a word, an underscore is plain
    | [=%](?=[=%]) | (?<=[=%])[=%]      # Obsidian's highlights and comments
    | :(?=//) | (?<=www)\.              # bare addresses, which viewers turn into links
    | ^[-+]""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)])")


def render_markdown(report: Report, diff: Sequence[str] = ()) -> str:
    sections = {
        "Summary": list(_summary(report)),
        "Corrections Applied": _corrections(report) or ["None."],
        "Changes": ["\n".join(f"    {line}" for line in diff)] if diff else [],
        "Claims Requiring the User's Input": list(_open_points(report)) or ["None."],
        "All Claims": list(_claims(report)),
        "Set Aside": _bullets(
            [f"{aside.reason.capitalize()}: {_quote(aside.text)}" for aside in report.set_aside]
        ),
        "Queries": _bullets([f"{_code(query.text)} ({wording.fate(query)})" for query in report.queries]),
        "Warnings": _bullets([_text(warning) for warning in report.warnings]),
    }
    blocks = ["# Fact-check report"]
    for title, body in sections.items():
        blocks += [f"## {title}", *body] if body else []
    return "\n\n".join(blocks) + "\n"


def _text(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def _quote(text: str) -> str:
    return f"“{_text(text)}”"


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{fence}{space}{one_line(text)}{space}{fence}"


def _bullets(items: list[str]) -> list[str]:
    """One block, or none."""
    return ["\n".join(f"- {item}" for item in items)] if items else []


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _summary(report: Report) -> Iterator[str]:
    yield f"**Decision: {report.decision.upper()}.** {wording.meaning(report)}"
    yield from _bullets(
        [
            f"Confidence: {report.confidence}",
            f"Hard fails: {report.hard_fails}",
            f"Claims: {len(report.claims)}",
            f"Checked with: {wording.engine_used(report)}",
            *wording.approvals(report),
            f"SHA-256 of the text: {_code(report.text_sha256)}",
        ]
    )
    counts = Counter((claim.lane, claim.level) for claim in report.claims)
    by_lane = Counter(claim.lane for claim in report.claims)
    lanes = [lane for lane in Lane if by_lane[lane]]
    rows = [
        [
            f"{level or ''} {wording.label(level)}".strip(),
            *(str(counts[lane, level]) for lane in lanes),
            str(total),
        ]
        for level, total in wording.totals(report).items()
    ]
    if rows:
        rows.append(["Total", *(str(by_lane[lane]) for lane in lanes), str(len(report.claims))])
        yield _table(["Level", *(f"{lane.capitalize()} lane" for lane in lanes), "Total"], rows)


def _corrections(report: Report) -> list[str]:
    rows = [[_text(edit.was), _text(edit.now) or "(cut)", _text(edit.source)] for edit in report.corrections]
    return [_table(["Was", "Now", "Source"], rows)] if rows else []


def _open_points(report: Report) -> Iterator[str]:
    for finding in report.findings:
        yield from _finding(finding)
    for cause, claims in wording.unchecked_by_cause(report).items():
        yield f"**Unchecked** · {wording.claim_numbers(claims)}"
        yield from _bullets([_text(cause)])


def _finding(finding: Finding) -> Iterator[str]:
    where = _text(finding.location) + (f" · claim {finding.claim}" if finding.claim else "")
    advisory = " (does not block)" if finding.severity == "P2" else ""
    yield f"**{finding.id} {finding.severity}**{advisory} · {where}"
    edit = [f"Edit: {_text(wording.proposal(finding.edit))}"] if finding.edit else []
    yield from _bullets([f"Problem: {_text(finding.problem)}", f"Fix: {_text(finding.fix)}", *edit])


def _claims(report: Report) -> Iterator[str]:
    sections: dict[str, list[CheckedClaim]] = {}
    for claim in report.claims:
        sections.setdefault(claim.section, []).append(claim)
    for section, claims in sections.items():
        if section:
            yield f"### {_text(section)}"
        for claim in claims:
            yield f"**Claim {claim.number}: {wording.status(claim)}** · {_quote(claim.text)}"
            yield from _bullets(list(_details(claim)))


def _details(claim: CheckedClaim) -> Iterator[str]:
    hedged = " · hedged" if claim.hedged else ""
    yield f"Lane: {claim.lane} · {claim.category} · priority {claim.priority}{hedged}"
    if claim.question:
        yield f"Asked: {_text(claim.question)}"
    yield from (f"Assumed: {_text(assumption)}" for assumption in claim.assumptions)
    yield from map(_source, claim.receipts) if claim.receipts else ["Source: none"]
    yield from (f"Note: {_text(note)}" for note in claim.notes)
    if claim.unattested:
        yield f"Unattested: {', '.join(map(_text, claim.unattested))}"
    if claim.red_flags:
        yield f"Red flags: {', '.join(map(spoken, claim.red_flags))}"


def _source(receipt: Receipt) -> str:
    parts = [
        (wording.place(receipt), _code),
        (receipt.quote, _quote),
        (receipt.query, _code),
        (receipt.sha256, lambda digest: f"SHA-256 {_code(digest)}"),
        (receipt.result, lambda result: f"→ {_text(result)}"),
    ]
    shown = " ".join(render(value) for value, render in parts if value.strip())
    return f"Source ({receipt.path}, {receipt.stance}): {shown}"
