"""The words that every view shares."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from secondsource.agent.gate import DEFINE_THE_TERM, is_unread
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Finding, Query, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Receipt

# Control characters drive a terminal, and bidirectional overrides reorder what a reader sees.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BY_A_PERSON: dict[Literal["confirmed", "not_a_claim"] | None, str] = {
    "confirmed": "approved by a person",
    "not_a_claim": "not a claim, by a person's word",
    None: "on a person's question",
}
_MEANINGS = {
    "ship": "Nothing stands in the way of publishing.",
    "block": "Mend each P0 and P1 finding, then check again.",
    "incomplete": "Some claims were not checked, so the document may not ship yet.",
}
_UNREAD = "Nothing is known for or against what was not read, so it keeps the gate shut."
_REWORD = "Reword each as one plain statement in the evidence's own terms."
_GET_A_MODEL = (
    "The local engine reads only plain statements. For a model to read the text, set ANTHROPIC_API_KEY or"
    " name one with --model. An agent can read it itself, through the tool or with --exchange."
)


def printable(text: str) -> str:
    """Text in which each control character, line ends included, is spelt out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spoken(name: str) -> str:
    return name.replace("_", " ")


def label(level: Level | None) -> str:
    return "UNCHECKED" if level is None else level.label


def status(claim: CheckedClaim) -> str:
    reason = f" ({spoken(claim.reason)})" if claim.reason else ""
    marks = ", READ BY ITS PRODUCER" * (claim.origin == "caller_reading") + persons_mark(claim)
    return label(claim.level) + reason + marks


def persons_mark(claim: CheckedClaim) -> str:
    """What follows its level, if a person had a say in it."""
    if claim.approval:
        return ", NOT A CLAIM" if claim.approval.kind == "not_a_claim" else ", APPROVED"
    return ", ON A PERSON'S QUESTION" * bool(claim.question_by)


def approvals(report: Report) -> list[str]:
    """Said apart from the levels, since an approval is no verification."""
    kinds = Counter(each.approval and each.approval.kind for each in report.claims if each.rests_on_a_person)
    return [f"{kinds[kind]} {said}" for kind, said in _BY_A_PERSON.items() if kinds[kind]]


def meaning(report: Report) -> str:
    return _MEANINGS[report.decision]


def totals(report: Report) -> dict[Level | None, int]:
    """How many claims stand at each level that occurs, best first."""
    counts = Counter(claim.level for claim in report.claims)
    return {level: counts[level] for level in (*Level, None) if counts[level]}


def unchecked_by_cause(report: Report) -> dict[str, list[CheckedClaim]]:
    """One failure usually leaves many claims unchecked, and is worth saying once."""
    groups: dict[str, list[CheckedClaim]] = {}
    for claim in report.claims:
        if claim.level is None:
            cause = " ".join([*claim.notes, claim.cure]).strip() or "No verdict was reached."
            groups.setdefault(cause, []).append(claim)
    return groups


@dataclass(frozen=True)
class Tasks:
    """A report's findings in the order of a view: what is wrong, what was not read, and the advisories."""

    blocking: list[tuple[Finding, CheckedClaim | None]]
    unread: list[tuple[Finding, CheckedClaim]]
    advisory: list[tuple[Finding, CheckedClaim | None]]
    cure: str
    """For all that was not read."""

    @property
    def unread_title(self) -> str:
        return f"{counted(len(self.unread), 'claim')} could not be read. {_UNREAD}"


def tasks(report: Report) -> Tasks:
    claims: dict[int | None, CheckedClaim] = {claim.number: claim for claim in report.claims}
    pairs = [(finding, claims.get(finding.claim)) for finding in report.findings]
    unread = [(finding, claim) for finding, claim in pairs if claim and is_unread(finding, claim)]
    rest = [pair for pair in pairs if not is_unread(*pair)]
    cures = dict.fromkeys(claim.cure for _, claim in unread if claim.cure)
    lacks_a_model = report.engine == "local" and any(
        each.origin != "caller_reading" and each.cure != DEFINE_THE_TERM for _, each in unread
    )
    return Tasks(
        blocking=[pair for pair in rest if pair[0].severity != "P2"],
        unread=unread,
        advisory=[pair for pair in rest if pair[0].severity == "P2"],
        cure=" ".join([*cures, _GET_A_MODEL] if lacks_a_model else cures or [_REWORD]),
    )


def why_unread(claim: CheckedClaim) -> str:
    return " ".join(claim.notes)


def claim_numbers(claims: list[CheckedClaim]) -> str:
    return f"claim{'' if len(claims) == 1 else 's'} {', '.join(str(claim.number) for claim in claims)}"


def place(receipt: Receipt) -> str:
    by_line = (
        receipt.source and receipt.line and (not receipt.place or receipt.place == f"line {receipt.line}")
    )
    parts = [f"{receipt.source}:{receipt.line}"] if by_line else [receipt.source, receipt.place]
    fetched = receipt.fetched and f"fetched {receipt.fetched}"
    return ", ".join(filter(None, [*parts, receipt.speaker, receipt.date, receipt.rank, fetched]))


def proposal(edit: Edit) -> str:
    was, now = edit.was.strip(), edit.now.strip()
    return f"Change “{was}” to “{now}”" if now else f"Cut “{was}”"


def fate(query: Query) -> str:
    claims = f"claim{'' if len(query.claims) == 1 else 's'} {', '.join(map(str, query.claims))}"
    parts = {query.provider: True, claims: query.claims, "cached": query.cached, "failed": query.error}
    return ", ".join(part for part, applies in parts.items() if applies)


def engine_used(report: Report) -> str:
    usage = report.usage
    if not usage.requests:
        return f"{report.engine} engine"
    return (
        f"{report.engine} engine, {counted(usage.requests, 'request')}, {usage.input_tokens:,} tokens in "
        f"({usage.cached_input_tokens:,} cached), {usage.output_tokens:,} out"
    )
