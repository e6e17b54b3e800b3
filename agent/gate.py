"""The gate: pure functions from checked claims to findings, and from both to a decision."""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from secondsource.schemas.report import Confidence, Decision, Finding, Severity
from secondsource.schemas.verdict import CheckedClaim, Level, Reason
from secondsource.tools.documents.blocks import line_number

_ACCURATE = (Level.VERIFIED, Level.LIKELY_ACCURATE)
_UNSETTLED = (Level.UNVERIFIED, Level.DISPUTED)
_WRONG = (Level.LIKELY_INACCURATE, Level.FALSE)

_LOW = "Confidence is LOW"
DEFINE_THE_TERM = (
    "No engine can apply that metric. Define the term under [tables.metrics] in secondsource.toml, "
    "or have a person confirm the claim."
)
_OUR_LIMIT = "This is the checker's limit, not the author's error."
# What is the matter with a claim, and the fix to offer when its lane knows no better one.
_WORDING: dict[Level | Reason, tuple[str, str]] = {
    Level.FALSE: ("is false", "Correct it to match the evidence, or remove it."),
    Level.LIKELY_INACCURATE: (
        "is likely inaccurate",
        "Correct it or remove it. If it is true, update the evidence.",
    ),
    Level.DISPUTED: ("is disputed", "Settle the conflict in the evidence, or remove the claim."),
    Reason.NOT_COVERED: ("is not covered by the evidence", "Add evidence for it, or remove it."),
    Reason.AMBIGUOUS: (
        "can be read in more than one way",
        "Say exactly who or what is meant, with full names and dates.",
    ),
    Reason.CANNOT_PLAN: (
        "could not be put to the evidence as a question",
        "Reword it as one plain statement in the evidence's own terms.",
    ),
    Reason.COLOUR: ("is colour, which no evidence can settle", "Keep it if it is your own impression."),
}


class Outcome(NamedTuple):
    decision: Decision
    confidence: Confidence
    hard_fails: int
    findings: tuple[Finding, ...]
    """Gravest first, and numbered."""


def findings_for(claims: Sequence[CheckedClaim], text: str) -> list[Finding]:
    """One finding, as yet without an id, for each claim at level 3 or worse.

    An unchecked claim has none: nothing is known against it, and `decide` shuts the gate all the same.
    """
    return [
        _finding(claim, claim.level, text)
        for claim in claims
        if claim.level is not None and claim.level not in _ACCURATE
    ]


def decide(claims: Sequence[CheckedClaim], findings: Sequence[Finding], corrected: bool = False) -> Outcome:
    """Whether the document may ship. A wrong or unchecked claim shuts the gate whatever the findings."""
    confidence = _confidence(claims, findings, corrected)
    if confidence == "LOW" and not _any_blocks(findings):
        findings = [*findings, _low_confidence(claims)]
    hard_fails = sum(claim.hard_fail for claim in claims)
    decision: Decision = "ship"
    if hard_fails or _any_blocks(findings):
        decision = "block"
    elif any(claim.level is None for claim in claims):
        decision = "incomplete"
    return Outcome(decision, confidence, hard_fails, _numbered(findings, claims))


def _finding(claim: CheckedClaim, level: Level, text: str) -> Finding:
    matter = (claim.reason or Reason.NOT_COVERED) if level is Level.UNVERIFIED else level
    fault, default_fix = _WORDING[matter]
    problem = [f"“{claim.text.strip().removesuffix('.')}” {fault}.", *map(_as_sentence, claim.notes)]
    if claim.drift:
        problem.append(f"Kind of drift: {claim.drift.replace('_', ' ')}.")
    if claim.unattested:
        problem.append(_as_sentence(f"No evidence attests {', '.join(claim.unattested)}"))
        if matter is Reason.COLOUR:
            default_fix = _WORDING[Reason.NOT_COVERED][1]
    fix = claim.cure or default_fix
    if matter in (Reason.AMBIGUOUS, Reason.CANNOT_PLAN):
        fix = f"{_OUR_LIMIT} {fix}"
    if _is_vouched_for(claim):
        problem.append(_as_sentence(_how_it_passes(claim)))
        fix = "Nothing, if that reason is good." if claim.approval else "Nothing, if that provenance is good."
    line = line_number(text, claim.start)
    return Finding(
        id="",
        severity=_severity(claim),
        claim=claim.number,
        location=f"{claim.section}, line {line}" if claim.section else f"Line {line}",
        problem=" ".join(problem),
        fix=fix,
    )


def _how_it_passes(claim: CheckedClaim) -> str:
    if (approval := claim.approval) and approval.kind == "not_a_claim":
        return f"It was not verified: {approval.who} said on {approval.when[:10]} that it is not a claim."
    if approval:
        return f"It is not verified, but {approval.who} approved it on {approval.when[:10]}: {approval.why}"
    return f"It passes as editorial: {claim.editorial}"


def _as_sentence(note: str) -> str:
    return note if note.rstrip("\"”’')").endswith((".", "!", "?")) else f"{note}."


def _severity(claim: CheckedClaim) -> Severity:
    if claim.level in _WRONG:
        return "P0"
    return "P2" if _is_vouched_for(claim) or _is_colour(claim) or _is_fair_hedge(claim) else "P1"


def _is_colour(claim: CheckedClaim) -> bool:
    return claim.level is Level.UNVERIFIED and claim.reason is Reason.COLOUR and not claim.unattested


def _is_vouched_for(claim: CheckedClaim) -> bool:
    return bool(claim.editorial or claim.approval) and claim.level not in _WRONG


def _is_fair_hedge(claim: CheckedClaim) -> bool:
    uncovered = claim.level is Level.UNVERIFIED and claim.reason is Reason.NOT_COVERED
    return uncovered and claim.hedged and not claim.unattested


def _any_blocks(findings: Sequence[Finding]) -> bool:
    return any(finding.severity != "P2" for finding in findings)


def _counted(claims: Sequence[CheckedClaim]) -> list[CheckedClaim]:
    return [
        claim
        for claim in claims
        if claim.level is not None
        and not (_is_colour(claim) or _is_vouched_for(claim) or claim.rests_on_a_person)
    ]


def _confidence(claims: Sequence[CheckedClaim], findings: Sequence[Finding], corrected: bool) -> Confidence:
    counted = _counted(claims)
    if any(claim.level in _WRONG for claim in counted) or any(f.severity == "P0" for f in findings):
        return "LOW"
    if not counted:
        # Where checks failed and nothing was measured, HIGH would mislead and LOW would blame the text.
        return "MEDIUM" if corrected or any(claim.level is None for claim in claims) else "HIGH"
    # Nothing is wrong, so the rest are accurate: these bounds imply "over 90%" and "over 75%" of those.
    unsettled = [claim for claim in counted if claim.level in _UNSETTLED]
    if 100 * len(unsettled) < 5 * len(counted) and not corrected:
        return "HIGH"
    if 100 * len(unsettled) <= 15 * len(counted) or (len(unsettled) == 1 and unsettled[0].hedged):
        return "MEDIUM"
    return "LOW"


def is_low_confidence(finding: Finding) -> bool:
    """`decide` adds this one itself."""
    return finding.claim is None and finding.problem.startswith(_LOW)


def is_unread(finding: Finding, claim: CheckedClaim | None) -> bool:
    """Whether a finding blocks only because the engine could not make a question of its claim."""
    is_of_that_kind = finding.severity == "P1" and _WORDING[Reason.CANNOT_PLAN][0] in finding.problem
    return is_of_that_kind and claim is not None and claim.reason is Reason.CANNOT_PLAN


def _low_confidence(claims: Sequence[CheckedClaim]) -> Finding:
    counted = _counted(claims)
    accurate = sum(claim.level in _ACCURATE for claim in counted)
    return Finding(
        id="",
        severity="P1",
        claim=None,
        location="Whole document",
        problem=f"{_LOW}: the evidence bears out only {accurate} of {len(counted)} claims.",
        fix="Add evidence for the other claims, or remove them, until at most 15% are unverified.",
    )


def _numbered(findings: Sequence[Finding], claims: Sequence[CheckedClaim]) -> tuple[Finding, ...]:
    by_number: dict[int | None, CheckedClaim] = {claim.number: claim for claim in claims}

    def gravity(finding: Finding) -> tuple[str, bool, int, int]:
        """A finding about the whole document leads its severity, and what was not read ends it."""
        claim = by_number.get(finding.claim)
        priority = claim.priority if claim and not is_unread(finding, claim) else 0
        return finding.severity, is_unread(finding, claim), priority, finding.claim or 0

    ordered = sorted(findings, key=gravity)
    numbers = count(1)
    # A profile's findings have ids of their own.
    return tuple(
        each.model_copy(update={"id": f"FC{next(numbers)}"}) if re.fullmatch(r"(FC\d+)?", each.id) else each
        for each in ordered
    )
