import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sample_reports import report_of

from secondsource.agent.gate import decide, findings_for
from secondsource.schemas.claim import LaneName
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Reason


def claim(level, **fields):
    return CheckedClaim(**{"start": 0, "end": 4, "text": "Ilka founded Marlpit.", "level": level} | fields)


def finding(severity):
    return Finding(id="", severity=severity, claim=None, location="Title", problem="Odd.", fix="Mend it.")


def numbered(claims):
    return [each.model_copy(update={"number": number}) for number, each in enumerate(claims, 1)]


def gate(claims, corrected=False):
    claims = numbered(claims)
    return decide(claims, findings_for(claims, "text"), corrected)


def report_on(claims, **options):
    return report_of("text", numbered(claims), **options)


TRUE = claim(1)
HEDGED = claim(3, reason="not_covered", hedged=True)
COLOUR = claim(3, reason="colour")
UNCHECKED = claim(None)


@pytest.mark.parametrize(
    ("checked", "severities"),
    [
        (claim(1), []),
        (claim(2), []),
        (UNCHECKED, []),
        (claim(6, hedged=True), ["P0"]),
        (claim(5, lane="source"), ["P0"]),
        (claim(5, reason="colour"), ["P0"]),
        (claim(4, hedged=True), ["P1"]),
        (claim(3, reason="not_covered"), ["P1"]),
        (claim(3, hedged=True), ["P1"]),
        (claim(3, reason="ambiguous", hedged=True), ["P1"]),
        (claim(3, reason="cannot_plan", hedged=True), ["P1"]),
        (claim(3, reason="not_covered", hedged=True, unattested=["1998"]), ["P1"]),
        (claim(3, reason="colour", unattested=["1998"]), ["P1"]),
        (HEDGED, ["P2"]),
        (COLOUR, ["P2"]),
    ],
)
def test_severity(checked, severities):
    assert [found.severity for found in findings_for([checked], "text")] == severities


def test_a_finding_says_where_what_and_how():
    wrong = claim(6, number=4, start=9, section="Team", notes=["works_at, not founded"], cure="Say works at.")
    [found] = findings_for([wrong], "# Team\r\n\nIlka founded Marlpit.\n")
    assert (found.claim, found.location, found.fix) == (4, "Team, line 3", "Say works at.")
    assert found.problem == "“Ilka founded Marlpit” is false. works_at, not founded."


@pytest.mark.parametrize("reason", Reason)
@pytest.mark.parametrize("cure", ["", "Name her in full."])
def test_the_checker_owns_its_limits(reason, cure):
    [found] = findings_for([claim(3, reason=reason, cure=cure)], "text")
    assert ("not the author's error" in found.fix) == (reason in ("ambiguous", "cannot_plan"))
    assert found.fix.endswith(cure or ".")


@pytest.mark.parametrize(
    ("accurate", "hedged", "confidence"),
    [
        (1, 0, "HIGH"),
        (20, 1, "HIGH"),
        (96, 4, "HIGH"),
        (19, 1, "MEDIUM"),
        (95, 5, "MEDIUM"),
        (17, 3, "MEDIUM"),
        (85, 15, "MEDIUM"),
        (84, 15, "LOW"),
        (16, 3, "LOW"),
        (1, 1, "MEDIUM"),
        (0, 1, "MEDIUM"),
        (1, 2, "LOW"),
    ],
)
@pytest.mark.parametrize("uncounted", [[], [COLOUR] * 50, [UNCHECKED] * 50])
def test_thresholds(accurate, hedged, confidence, uncounted):
    outcome = gate([TRUE] * accurate + [HEDGED] * hedged + uncounted)
    assert outcome.confidence == confidence
    otherwise = "incomplete" if UNCHECKED in uncounted else "ship"
    assert outcome.decision == ("block" if confidence == "LOW" else otherwise)


def test_only_a_hedged_claim_is_allowed_in_a_short_text():
    assert gate([TRUE, claim(3, reason="not_covered")]).confidence == "LOW"


def test_one_wrong_claim_outweighs_any_number_of_true_ones():
    assert gate([TRUE] * 999 + [claim(5)])[:3] == ("block", "LOW", 1)


def test_only_data_claims_are_hard_fails():
    assert gate([claim(6, lane="web")])[:3] == ("block", "LOW", 0)


@pytest.mark.parametrize("claims", [[], [TRUE]])
def test_a_corrected_text_is_medium_at_best(claims):
    assert gate(claims, corrected=True)[:2] == ("ship", "MEDIUM")


def test_a_check_that_failed_throughout_is_incomplete_and_not_confident():
    assert gate([UNCHECKED] * 3) == ("incomplete", "MEDIUM", 0, ())


def test_low_confidence_is_a_finding_only_where_nothing_else_blocks():
    lead, *rest = gate([TRUE, HEDGED, HEDGED]).findings
    assert (lead.id, lead.severity, lead.claim) == ("FC1", "P1", None)
    assert "1 of 3" in lead.problem
    assert [found.severity for found in rest] == ["P2", "P2"]
    assert None not in [found.claim for found in gate([claim(4), HEDGED, HEDGED]).findings]


def test_findings_are_ordered_by_severity_then_priority():
    findings = gate([HEDGED, claim(4, priority=1), claim(6), claim(5, priority=1), claim(6)]).findings
    assert [found.claim for found in findings] == [4, 3, 5, 2, 1]
    assert [found.id for found in findings] == ["FC1", "FC2", "FC3", "FC4", "FC5"]


@pytest.mark.parametrize(
    ("severity", "decision", "confidence"),
    [("P0", "block", "LOW"), ("P1", "block", "HIGH"), ("P2", "ship", "HIGH")],
)
def test_extra_findings_go_through_the_gate(severity, decision, confidence):
    report = report_on([TRUE], extra_findings=[finding(severity)])
    assert (report.decision, report.confidence, report.findings[0].id) == (decision, confidence, "FC1")
    assert Report.model_validate_json(report.model_dump_json()) == report


def claims_at(*levels):
    return st.builds(
        claim,
        st.sampled_from(levels),
        lane=st.sampled_from(LaneName),
        reason=st.none() | st.sampled_from(Reason),
        hedged=st.booleans(),
        priority=st.integers(1, 3),
        unattested=st.sampled_from([(), ("1998",)]),
    )


# Most random sets are blocked anyway; the sets that would ship are the ones that test the property.
SETS = st.one_of(
    st.lists(claims_at(None, *Level), max_size=12),
    st.builds(lambda n, rest: [TRUE] * n + rest, st.integers(0, 200), st.lists(claims_at(2, 3), max_size=2)),
)
FINDINGS = st.lists(st.sampled_from(["P0", "P1", "P2"]).map(finding), max_size=2)
untimed = settings(deadline=None, suppress_health_check=[HealthCheck.too_slow])


@untimed
@given(SETS, claims_at(5, 6), FINDINGS, st.booleans())
def test_a_wrong_claim_blocks_whatever_the_findings(claims, wrong, findings, corrected):
    outcome = decide(numbered([*claims, wrong]), findings, corrected)
    assert (outcome.decision, outcome.confidence) == ("block", "LOW")
    assert outcome.findings[0].severity != "P2"
    assert outcome.hard_fails >= (wrong.lane is LaneName.DATA)


@untimed
@given(SETS, claims_at(None), FINDINGS, st.booleans())
def test_an_unchecked_claim_never_ships(claims, unchecked, findings, corrected):
    assert decide(numbered([unchecked, *claims]), findings, corrected).decision != "ship"
    assert report_on([*claims, unchecked]).decision != "ship"


@untimed
@given(SETS)
def test_what_ships_is_accurate_hedged_or_colour(claims):
    report = report_on(claims)
    assert (report.decision == "block") == any(found.severity != "P2" for found in report.findings)
    for each in claims if report.decision == "ship" else []:
        excused = (each.hedged or each.reason == "colour") and not each.unattested
        assert each.level in (1, 2) or (each.level == 3 and excused)


@untimed
@given(SETS)
def test_order_does_not_matter(claims):
    assert gate(claims)[:3] == gate(claims[::-1])[:3]
