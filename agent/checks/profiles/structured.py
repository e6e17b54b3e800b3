"""The standard check of structured content: one report from those of its languages."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from secondsource.agent.gate import decide, is_low_confidence
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Finding, Report, Usage, sha256_of
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.documents.structured import Content, Prose

_Spanned = TypeVar("_Spanned", bound=Stretch)
_LINE = re.compile(r"\b[Ll]ine (\d+)$")
_NO_CLAIMS = "holds no checkable claim"


def check_content(content: Content, check: Callable[[str, str], Report]) -> Report:
    """Run `check(prose, lang)` on each language's prose, and merge the reports.

    `lang` is "en", "es" or "other". Spans, edits, locations and `text_sha256` of the result refer to
    `content.text`. For Markdown this is just `check(content.text, lang)`.
    """
    if not content.is_structured:
        return check(content.text, content.parts[0].lang)
    checked = [(prose, check(prose.text, prose.lang)) for prose in content.prose]
    in_order = sorted(
        (prose.span(claim.start, claim.end)[0], index, claim.number)
        for index, (prose, report) in enumerate(checked)
        for claim in report.claims
    )
    numbers = {(index, old): new for new, (_, index, old) in enumerate(in_order, 1)}
    reports = [
        _moved(
            report, prose, content, {claim.number: numbers[index, claim.number] for claim in report.claims}
        )
        for index, (prose, report) in enumerate(checked)
    ]
    return _merged(reports, content)


def blank_report(content: Content, engine: str = "local") -> Report:
    """What `apply_profile` starts from where `profile.check_claims` is false."""
    digest = sha256_of(content.text)
    return Report(decision="ship", confidence="HIGH", hard_fails=0, text_sha256=digest, engine=engine)


def _moved(report: Report, prose: Prose, content: Content, numbers: dict[int, int]) -> Report:
    def placed(stretch: _Spanned, **changes: object) -> _Spanned:
        start, end = prose.span(stretch.start, stretch.end)
        return stretch.model_copy(update={"start": start, "end": end, **changes})

    def location(finding: Finding) -> str:
        claimed = [claim for claim in report.claims if claim.number == finding.claim]
        spans = [(each.start, each.end) for each in finding.places or claimed]
        if not spans and (line := _LINE.search(finding.location)):
            start = sum(len(each) + 1 for each in prose.text.split("\n")[: int(line[1]) - 1])
            spans = [(start, start + 1)]
        places = dict.fromkeys(content.place(prose.span(*span)[0]) for span in sorted(spans))
        return " and ".join(places) or finding.location

    def section(claim: CheckedClaim) -> str:
        """Not its paragraph, which an edit elsewhere would change: an approval is tied to this."""
        return ": ".join(filter(None, [content.part_at(claim.start).label, claim.section]))

    claims = [placed(claim, number=numbers[claim.number]) for claim in report.claims]
    findings = [
        finding.model_copy(
            update={
                "claim": numbers.get(finding.claim or 0),
                "location": location(finding),
                "places": tuple(map(placed, finding.places)),
                "edit": _moved_edit(finding.edit, prose, content),
            }
        )
        for finding in report.findings
        if not is_low_confidence(finding)
    ]
    queries = [
        query.model_copy(update={"claims": tuple(numbers[number] for number in query.claims)})
        for query in report.queries
    ]
    return report.model_copy(
        update={
            "claims": [claim.model_copy(update={"section": section(claim)}) for claim in claims],
            "findings": findings,
            "set_aside": [placed(aside) for aside in report.set_aside],
            "queries": queries,
        }
    )


def _moved_edit(edit: Edit | None, prose: Prose, content: Content) -> Edit | None:
    if edit is None:
        return None
    fallback = _moved_edit(edit.fallback, prose, content)
    start, end = prose.span(edit.start, edit.end)
    # A cut may take in the blank lines or the heading mark that join one field to the next.
    is_cut = (
        not edit.now and start < end and content.decoded(start, end).strip("# \n") == edit.was.strip("# \n")
    )
    if not (is_cut or prose.is_within_a_part(edit.start, edit.end)):
        return fallback
    was, now = content.text[start:end], content.escape(edit.now)
    return edit.model_copy(update={"start": start, "end": end, "was": was, "now": now, "fallback": fallback})


def _merged(reports: Sequence[Report], content: Content) -> Report:
    claims = _with_distinct_ids([claim for report in reports for claim in report.claims])
    corrections = tuple(each for report in reports for each in report.corrections)
    outcome = decide(claims, [each for report in reports for each in report.findings], bool(corrections))
    warnings = [each for report in reports for each in report.warnings if not (claims and _NO_CLAIMS in each)]
    if content.bare_numbers:
        fields = ", ".join(dict.fromkeys(content.bare_numbers))
        warnings.append(f"Only prose is checked, and these fields hold bare numbers: {fields}.")
    return blank_report(content, reports[0].engine).model_copy(
        update={
            **outcome._asdict(),
            "claims": tuple(claims),
            "set_aside": tuple(each for report in reports for each in report.set_aside),
            "corrections": corrections,
            "warnings": tuple(dict.fromkeys(warnings)),
            "assertions": tuple(each for report in reports for each in report.assertions),
            "queries": tuple(each for report in reports for each in report.queries),
            "model": reports[0].model,
            "usage": sum((report.usage for report in reports), Usage()),
        }
    )


def _with_distinct_ids(claims: Iterable[CheckedClaim]) -> list[CheckedClaim]:
    """Two languages can hold the same words, such as a name alone."""
    by_id: dict[str, CheckedClaim] = {}
    for claim in sorted(claims, key=lambda claim: claim.number):
        stable = claim.id
        while stable in by_id:
            stable = hashlib.sha256(stable.encode()).hexdigest()[:12]
        by_id[stable] = claim.model_copy(update={"id": stable})
    return list(by_id.values())
