"""The profile step: a profile's rules are run, and the gate decides again."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from secondsource.agent.checks.profiles.details import check_details
from secondsource.agent.checks.profiles.field_rules import check_discount, check_length, check_phrases
from secondsource.agent.checks.profiles.names import check_name
from secondsource.agent.checks.profiles.references import check_references
from secondsource.agent.checks.profiles.scene import Breach, Note, Result, Scene, Unchecked, whole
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
    scene = Scene(profile, content, records, stores, today or date.today())
    results = [(rule, result) for rule in profile.rules.values() for result in _run(rule, scene)]
    ruled = list(_findings([(rule, each) for rule, each in results if isinstance(each, Breach)], content))
    gaps = [each for _, each in results if isinstance(each, Unchecked)]
    if not (
        profile.check_claims or results or any(scene.parts(rule.fields) for rule in profile.rules.values())
    ):
        gaps.append(_nothing_checked(scene))
    claims = [*report.claims, *_unchecked_claims(gaps, len(report.claims) + 1, content)]
    of_rules = [finding for _, finding in ruled]
    kept = [finding for finding in report.findings if not is_low_confidence(finding)]
    outcome = decide(claims, [*kept, *of_rules], bool(report.corrections))
    findings = [finding for finding in outcome.findings if finding not in of_rules]
    notes = [each.text for _, each in results if isinstance(each, Note)]
    fared = ProfileOutcome(
        name=profile.name,
        checks=tuple(_row(check, scene, results, ruled) for check in profile.checks),
        notes=(*notes, *([] if profile.check_claims else [_RULES_ONLY])),
    )
    return report.model_copy(
        update={
            **outcome._asdict(),
            "claims": tuple(claims),
            "findings": tuple(sorted([*findings, *of_rules], key=lambda finding: finding.severity)),
            "profile": fared,
        }
    )


def _run(rule: Rule, scene: Scene) -> Iterator[Result]:
    parts = scene.parts(rule.fields)
    if rule.required:
        yield from _missing(rule, parts, scene.content)
    if not parts:
        return
    match rule.type:
        case "reference":
            yield from check_references(rule, parts, scene)
        case "discount":
            yield from check_discount(rule, parts, scene)
        case "name":
            yield from check_name(rule, parts, scene)
        case "phrase":
            yield from check_phrases(rule, parts, scene)
        case "length":
            yield from check_length(rule, parts)
        case "details":
            yield from check_details(rule, parts, scene)


def _nothing_checked(scene: Scene) -> Unchecked:
    return Unchecked(
        whole(scene.content.parts[0]),
        f"No rule of the {scene.profile.name} profile found a field to check.",
        "Give the document the fields that its rules name, or set check_claims = true.",
    )


def _missing(rule: Rule, parts: Sequence[Part], content: Content) -> Iterator[Breach]:
    """A required field must be there in each language that the document names."""
    fields = " or ".join(rule.fields).replace("_", " ")
    found = {part.stated_lang for part in parts}
    languages = [lang for lang in dict.fromkeys(part.stated_lang for part in content.parts) if lang]
    if not parts:
        fix = "Add it, or name its key under fields in a profile."
        fix = fix if content.is_structured else "Give the document as a JSON object of fields."
        yield Breach(None, f"The document has no {fields}.", fix)
    elif "" not in found:
        yield from (
            Breach(None, f"The document has no {fields} ({lang}).", "Add it.")
            for lang in languages
            if lang not in found
        )


def _findings(breaches: Sequence[tuple[Rule, Breach]], content: Content) -> Iterator[tuple[str, Finding]]:
    """Each with the id of its rule."""
    seen: Counter[str] = Counter()
    for rule, breach in breaches:
        seen[rule.id] += 1
        finding = Finding(
            id=_finding_id(rule.id, seen[rule.id]),
            severity=breach.severity or rule.severity,
            claim=None,
            location=content.place(breach.span[0]) if breach.span else "Whole document",
            problem=breach.problem,
            fix=breach.fix,
            places=(Stretch(start=breach.span[0], end=breach.span[1]),) if breach.span else (),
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
    scene: Scene,
    results: Sequence[tuple[Rule, Result]],
    ruled: Sequence[tuple[str, Finding]],
) -> CheckResult:
    findings = [finding for rule_id, finding in ruled if rule_id == check]
    row = CheckResult(
        id=check,
        title=scene.profile.checks[check],
        status="PASS",
        findings=tuple(each.id for each in findings),
    )
    if any(finding.severity != "P2" for finding in findings):
        return row.model_copy(update={"status": "FAIL"})
    if any(rule.id == check and isinstance(result, Unchecked) for rule, result in results):
        return row.model_copy(update={"status": "UNCHECKED"})
    has_run = any(scene.parts(rule.fields) for rule in scene.profile.rules.values() if rule.id == check)
    return row if has_run else row.model_copy(update={"status": "SKIPPED"})
