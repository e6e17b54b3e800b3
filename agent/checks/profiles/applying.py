"""The profile step: a profile's rules are run, and the gate decides again."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from secondsource.agent.checks.profiles.context import (
    Note,
    RuleContext,
    RuleResult,
    Unchecked,
    Violation,
    whole,
)
from secondsource.agent.checks.profiles.details import check_details
from secondsource.agent.checks.profiles.field_rules import check_discount, check_length, check_phrases
from secondsource.agent.checks.profiles.names import check_name
from secondsource.agent.checks.profiles.references import check_references
from secondsource.agent.gate import decide, is_low_confidence
from secondsource.schemas.claim import Stretch
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.profile import CheckResult, Profile, ProfileOutcome, Rule
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.documents.structured import Content, Part

if TYPE_CHECKING:
    from secondsource.graphstore.tables.store import Store

_RULES_ONLY = "Only this profile's rules were run. To check every claim too, set check_claims = true."


def freshness_under(profile: Profile, settings: FreshnessSettings) -> FreshnessSettings:
    """The settings for the flow to use, since a profile may raise the severity of an expired figure."""
    severity = min(settings.expired_severity, profile.expired_severity or "P2")
    return settings.model_copy(update={"expired_severity": severity})


def apply_profile(
    profile: Profile,
    content: Content,
    report: Report,
    records: Sequence[Source] = (),
    stores: Sequence["Store"] = (),
    today: date | None = None,
) -> Report:
    """The report with the findings of the profile's rules, decided again.

    Its `profile` holds the PASS/FAIL rows. What a rule could not check becomes an unchecked claim.

    Args:
        records: Sources that are not records are ignored.

    Raises:
        InputError: A rule needs one record, and there is none or more than one.
    """
    context = RuleContext(profile, content, records, stores, today or date.today())
    results = [(rule, result) for rule in profile.rules.values() for result in _run(rule, context)]
    rule_findings = list(
        _findings([(rule, each) for rule, each in results if isinstance(each, Violation)], content)
    )
    gaps = [each for _, each in results if isinstance(each, Unchecked)]
    if not (
        profile.check_claims or results or any(context.parts(rule.fields) for rule in profile.rules.values())
    ):
        gaps.append(_nothing_checked(context))
    claims = [*report.claims, *_unchecked_claims(gaps, len(report.claims) + 1, content)]
    of_rules = [finding for _, finding in rule_findings]
    kept = [finding for finding in report.findings if not is_low_confidence(finding)]
    outcome = decide(claims, [*kept, *of_rules], bool(report.corrections))
    findings = [finding for finding in outcome.findings if finding not in of_rules]
    notes = [each.text for _, each in results if isinstance(each, Note)]
    profile_outcome = ProfileOutcome(
        name=profile.name,
        checks=tuple(_row(check, context, results, rule_findings) for check in profile.checks),
        notes=(*notes, *([] if profile.check_claims else [_RULES_ONLY])),
    )
    return report.model_copy(
        update={
            **outcome._asdict(),
            "claims": tuple(claims),
            "findings": tuple(sorted([*findings, *of_rules], key=lambda finding: finding.severity)),
            "profile": profile_outcome,
        }
    )


def _run(rule: Rule, context: RuleContext) -> Iterator[RuleResult]:
    parts = context.parts(rule.fields)
    if rule.required:
        yield from _missing(rule, parts, context.content)
    if not parts:
        return
    match rule.type:
        case "reference":
            yield from check_references(rule, parts, context)
        case "discount":
            yield from check_discount(rule, parts, context)
        case "name":
            yield from check_name(rule, parts, context)
        case "phrase":
            yield from check_phrases(rule, parts, context)
        case "length":
            yield from check_length(rule, parts)
        case "details":
            yield from check_details(rule, parts, context)


def _nothing_checked(context: RuleContext) -> Unchecked:
    return Unchecked(
        whole(context.content.parts[0]),
        f"No rule of the {context.profile.name} profile found a field to check.",
        "Give the document the fields that its rules name, or set check_claims = true.",
    )


def _missing(rule: Rule, parts: Sequence[Part], content: Content) -> Iterator[Violation]:
    """A required field must be there in each language that the document names."""
    fields = " or ".join(rule.fields).replace("_", " ")
    found = {part.stated_lang for part in parts}
    languages = [lang for lang in dict.fromkeys(part.stated_lang for part in content.parts) if lang]
    if not parts:
        fix = "Add it, or name its key under fields in a profile."
        fix = fix if content.is_structured else "Give the document as a JSON object of fields."
        yield Violation(None, f"The document has no {fields}.", fix)
    elif "" not in found:
        yield from (
            Violation(None, f"The document has no {fields} ({lang}).", "Add it.")
            for lang in languages
            if lang not in found
        )


def _findings(
    violations: Sequence[tuple[Rule, Violation]], content: Content
) -> Iterator[tuple[str, Finding]]:
    """Each with the id of its rule."""
    seen: Counter[str] = Counter()
    for rule, violation in violations:
        seen[rule.id] += 1
        finding = Finding(
            id=_finding_id(rule.id, seen[rule.id]),
            severity=violation.severity or rule.severity,
            claim=None,
            location=content.place(violation.span[0]) if violation.span else "Whole document",
            problem=violation.problem,
            fix=violation.fix,
            places=(Stretch(start=violation.span[0], end=violation.span[1]),) if violation.span else (),
        )
        yield rule.id, finding


def _finding_id(rule_id: str, number: int) -> str:
    """FCE1, FCE2; but D1, D1.2."""
    if not rule_id[-1].isdigit():
        return f"{rule_id}{number}"
    return rule_id if number == 1 else f"{rule_id}.{number}"


def _unchecked_claims(gaps: Sequence[Unchecked], first: int, content: Content) -> Iterator[CheckedClaim]:
    seen: Counter[str] = Counter()
    for number, gap in enumerate(gaps, first):
        text = " ".join(content.decoded(*gap.span).split())
        seen[text] += 1
        yield CheckedClaim(
            start=gap.span[0],
            end=gap.span[1],
            text=text,
            number=number,
            id=hashlib.sha256(f"rule {text} {seen[text]}".encode()).hexdigest()[:12],
            section=content.place(gap.span[0]),
            origin="cross_check",
            notes=(gap.why,),
            cure=gap.cure,
        )


def _row(
    check: str,
    context: RuleContext,
    results: Sequence[tuple[Rule, RuleResult]],
    rule_findings: Sequence[tuple[str, Finding]],
) -> CheckResult:
    findings = [finding for rule_id, finding in rule_findings if rule_id == check]
    row = CheckResult(
        id=check,
        title=context.profile.checks[check],
        status="PASS",
        findings=tuple(each.id for each in findings),
    )
    if any(finding.severity != "P2" for finding in findings):
        return row.model_copy(update={"status": "FAIL"})
    if any(rule.id == check and isinstance(result, Unchecked) for rule, result in results):
        return row.model_copy(update={"status": "UNCHECKED"})
    has_run = any(context.parts(rule.fields) for rule in context.profile.rules.values() if rule.id == check)
    return row if has_run else row.model_copy(update={"status": "SKIPPED"})
