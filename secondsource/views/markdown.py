"""A report as Markdown. Outside text passes through `escaped` or `code`, so it cannot add markup."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import starmap

from secondsource.schemas.claim import LaneName
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.views import wording
from secondsource.views.markdown_syntax import bullets, code, escaped, quoted, table
from secondsource.views.wording import spoken


def render_markdown(report: Report, diff: Sequence[str] = ()) -> str:
    sections = {
        "Summary": list(_summary(report)),
        "Corrections Applied": _corrections(report) or ["None."],
        "Changes": ["\n".join(f"    {line}" for line in diff)] if diff else [],
        "Claims Requiring the User's Input": list(_open_points(report)) or ["None."],
        "All Claims": list(_claims(report)),
        "Set Aside": bullets(
            [f"{aside.reason.capitalize()}: {quoted(aside.text)}" for aside in report.set_aside]
        ),
        "Queries": bullets([f"{code(query.text)} ({wording.fate(query)})" for query in report.queries]),
        "Warnings": bullets([escaped(warning) for warning in report.warnings]),
    }
    blocks = ["# Fact-check report"]
    for title, body in sections.items():
        blocks += [f"## {title}", *body] if body else []
    return "\n\n".join(blocks) + "\n"


def _summary(report: Report) -> Iterator[str]:
    yield f"**Decision: {report.decision.upper()}.** {wording.meaning(report)}"
    yield from bullets(
        [
            f"Confidence: {report.confidence}",
            f"Hard fails: {report.hard_fails}",
            f"Claims: {len(report.claims)}",
            f"Checked with: {wording.engine_used(report)}",
            *wording.approvals(report),
            f"SHA-256 of the text: {code(report.text_sha256)}",
        ]
    )
    counts = Counter((claim.lane, claim.level) for claim in report.claims)
    by_lane = Counter(claim.lane for claim in report.claims)
    lanes = [lane for lane in LaneName if by_lane[lane]]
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
        yield table(["Level", *(f"{lane.capitalize()} lane" for lane in lanes), "Total"], rows)


def _corrections(report: Report) -> list[str]:
    rows = [
        [escaped(edit.was), escaped(edit.now) or "(cut)", escaped(edit.source)] for edit in report.corrections
    ]
    return [table(["Was", "Now", "Source"], rows)] if rows else []


def _open_points(report: Report) -> Iterator[str]:
    found = wording.tasks(report)
    for pair in found.blocking:
        yield from _finding(*pair)
    if found.unread:
        yield f"**Not read** · {found.unread_title} {escaped(found.cure)}"
        yield from bullets(list(starmap(_unread, found.unread)))
    for pair in found.advisory:
        yield from _finding(*pair)
    for cause, claims in wording.unchecked_by_cause(report).items():
        yield f"**Unchecked** · {wording.claim_numbers(claims)}"
        yield from bullets([escaped(cause)])


def _unread(finding: Finding, claim: CheckedClaim) -> str:
    where = f"{finding.id} · {escaped(finding.location)} · claim {claim.number}"
    return f"{where}: {quoted(claim.text)} {escaped(wording.why_unread(claim))}".rstrip()


def _finding(finding: Finding, claim: CheckedClaim | None) -> Iterator[str]:
    where = escaped(finding.location) + (f" · claim {finding.claim}" if finding.claim else "")
    advisory = " (does not block)" if finding.severity == "P2" else ""
    yield f"**{finding.id} {finding.severity}**{advisory} · {where}"
    edit = [f"Edit: {escaped(wording.proposal(finding.edit))}"] if finding.edit else []
    asked = [f"Asked: {escaped(claim.question)}"] if claim and claim.question else []
    yield from bullets(
        [f"Problem: {escaped(finding.problem)}", *asked, f"Fix: {escaped(finding.fix)}", *edit]
    )


def _claims(report: Report) -> Iterator[str]:
    sections: dict[str, list[CheckedClaim]] = {}
    for claim in report.claims:
        sections.setdefault(claim.section, []).append(claim)
    for section, claims in sections.items():
        if section:
            yield f"### {escaped(section)}"
        for claim in claims:
            yield f"**Claim {claim.number}: {wording.status(claim)}** · {quoted(claim.text)}"
            yield from bullets(list(_details(claim)))


def _details(claim: CheckedClaim) -> Iterator[str]:
    hedged = " · hedged" if claim.hedged else ""
    yield f"Lane: {claim.lane} · {claim.category} · priority {claim.priority}{hedged}"
    if claim.question:
        yield f"Asked: {escaped(claim.question)}"
    yield from (f"Assumed: {escaped(assumption)}" for assumption in claim.assumptions)
    yield from map(_source, claim.receipts) if claim.receipts else ["Source: none"]
    yield from (f"Note: {escaped(note)}" for note in claim.notes)
    if claim.unattested:
        yield f"Unattested: {', '.join(map(escaped, claim.unattested))}"
    if claim.red_flags:
        yield f"Red flags: {', '.join(map(spoken, claim.red_flags))}"


def _source(receipt: Receipt) -> str:
    parts = [
        (wording.place(receipt), code),
        (receipt.quote, quoted),
        (receipt.query, code),
        (receipt.sha256, lambda digest: f"SHA-256 {code(digest)}"),
        (receipt.result, lambda result: f"→ {escaped(result)}"),
    ]
    shown = " ".join(render(value) for value, render in parts if value.strip())
    return f"Source ({receipt.path}, {receipt.stance}): {shown}"
