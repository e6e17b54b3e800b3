"""The reports of a document's languages become one. A scripted check stands in for the flow."""

import hashlib
import json
import re

from sample_reports import report_of

from secondsource.agent.checks.profiles.structured import check_content
from secondsource.agent.mending.applying import apply_edits
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Finding, Usage
from secondsource.schemas.verdict import CheckedClaim, Level, Reason
from secondsource.tools.documents.structured import Content

PAGE = {
    "title": {"en": "Quay 1", "es": "Quay 1"},
    "body": {"es": 'Qué "pan".\n\nTiene 9 hornos.', "en": "Fine bread.\n\nIt has 2 ovens."},
    "faqs_en": [{"q": "Cakes?", "a": "None."}, {"q": "Ovens?", "a": "It has 9."}],
}


def scripted(edit_of=lambda prose, claim: None, extra=lambda prose: ()):
    """Each digit is a claim, and 9 is false."""

    def check(prose, lang):
        claims = [
            CheckedClaim(
                start=at.start(), end=at.end(), text=at[0], number=n, id=at[0], level=6 if at[0] == "9" else 1
            )
            for n, at in enumerate(re.finditer(r"\d", prose), 1)
        ]
        usage = Usage(requests=1)
        report = report_of(prose, claims, usage=usage, extra_findings=extra(prose))
        edited = [
            each.model_copy(update={"edit": edit_of(prose, claims[each.claim - 1])}) if each.claim else each
            for each in report.findings
        ]
        return report.model_copy(update={"findings": tuple(edited)})

    return check


def edit(prose, start, end, now, fallback=None):
    return Edit(
        start=start, end=end, was=prose[start:end], now=now, kind="replace", source="", fallback=fallback
    )


def test_everything_refers_to_the_document_as_given():
    text = json.dumps(PAGE)
    report = check_content(
        Content.of(text), scripted(lambda prose, at: edit(prose, at.start, at.end, '"dós"'))
    )
    assert [(claim.number, text[claim.start : claim.end]) for claim in report.claims] == list(
        enumerate("11929", 1)
    )
    assert len({claim.id for claim in report.claims}) == 5
    assert [(each.id, each.claim, each.location) for each in report.findings] == [
        ("FC1", 3, "body (es), paragraph 2"),
        ("FC2", 5, "FAQ 2 (en)"),
    ]
    assert (report.decision, report.hard_fails, report.usage.requests) == ("block", 2, 2)
    assert report.text_sha256 == hashlib.sha256(text.encode()).hexdigest()
    mended = apply_edits(text, [each.edit for each in report.findings])
    assert mended == text.replace(" 9", r" \"d\u00f3s\"")


def test_an_edit_never_leaves_its_field():
    def across(prose, _):
        return edit(prose, 0, len(prose), "Two.", fallback=edit(prose, 0, prose.index("Bread"), ""))

    content = Content.of({"title": "The 9 ovens", "body": "Bread."})
    (finding,) = check_content(content, scripted(across)).findings
    assert json.loads(apply_edits(content.text, [finding.edit])) == {"title": "", "body": "Bread."}


def test_findings_with_no_claim_are_placed_too():
    def extra(prose):
        places = tuple(Stretch(start=at.start(), end=at.end()) for at in re.finditer(r"\d", prose))
        return [
            Finding(
                id="", severity="P0", claim=None, location="Lines 1 and 3", problem="", fix="", places=places
            ),
            Finding(id="", severity="P2", claim=None, location="Line 3", problem="", fix=""),
        ]

    content = Content.of({"title": "Its 2 ovens", "body": "It has 3."})
    conflict, aside = check_content(content, scripted(extra=extra)).findings
    assert (conflict.location, aside.location) == ("title and body", "body")
    assert [content.text[each.start : each.end] for each in conflict.places] == ["2", "3"]


def test_confidence_is_of_the_whole_document():
    def check(prose, lang):
        doubt = {"level": Level.UNVERIFIED, "reason": Reason.NOT_COVERED, "hedged": True}
        verdicts = [doubt] * 2 if lang == "es" else [{"level": Level.VERIFIED}] * 12
        claims = [
            CheckedClaim(start=0, end=1, text="x", number=n, **each) for n, each in enumerate(verdicts, 1)
        ]
        return report_of(prose, claims)

    assert check_content(Content.of({"es": "Pan."}), check).decision == "block"
    assert check_content(Content.of({"es": "Pan.", "en": "Bread."}), check).decision == "ship"
