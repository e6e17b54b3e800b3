"""A report as plain questions: riskiest first, and one for all the claims that say the same."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from secondsource.agent.approvals import likeness, why_not_approvable
from secondsource.agent.gate import is_unread
from secondsource.graphstore.tables.quoting import literal
from secondsource.review.passages import Cuts, DocumentPassage, Passages
from secondsource.review.receipts import IS_SQL
from secondsource.schemas.assertion import Assertion, Kind, is_named
from secondsource.schemas.claim import LaneName
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Verdict

Standing = Literal["open", "advisory", "approved", "settled"]
"""In the order in which they are shown. Only an open question keeps the text from shipping."""

_ASKS: dict[Level | Reason | None, str] = {
    Level.FALSE: "Should “{}” be corrected, or cut?",
    Level.LIKELY_INACCURATE: "Should “{}” be corrected, or cut?",
    Level.DISPUTED: "Which side is right about “{}”?",
    Level.UNVERIFIED: "Can you vouch for “{}”?",
    Reason.NOT_COVERED: "Can you vouch for “{}”?",
    Reason.AMBIGUOUS: "What exactly does “{}” mean?",
    Reason.CANNOT_PLAN: "Is “{}” true?",
    Reason.COLOUR: "Is “{}” your own impression?",
    None: "Can “{}” be checked again, or cut?",
}
_DRIFT = "Kind of drift:", "How it strays from its source:"
_STANDINGS = get_args(Standing)
_ABOUT_THE_TEXT = "It is about the text itself, not the evidence for a claim. Change the text."


@dataclass(frozen=True)
class Question:
    claims: tuple[CheckedClaim, ...]
    """Empty, for a finding about the document."""
    findings: tuple[Finding, ...]
    passages: tuple[DocumentPassage, ...]
    find_cuts: Callable[[], Cuts] = field(default=Cuts, compare=False)

    @cached_property
    def cuts(self) -> Cuts:
        return self.find_cuts()

    @property
    def claim(self) -> CheckedClaim | None:
        return self.claims[0] if self.claims else None

    @property
    def key(self) -> str:
        return str(self.claim.number) if self.claim else self.findings[0].id

    @property
    def severity(self) -> str:
        return min((finding.severity for finding in self.findings), default="")

    @property
    def standing(self) -> Standing:
        if self.severity in ("P0", "P1") or (self.claim and self.claim.level is None):
            return "open"
        if self.claim and self.claim.rests_on_a_person:
            return "approved"
        return "advisory" if self.findings else "settled"

    @property
    def is_unread(self) -> bool:
        """It is open only because the engine could not read its claim."""
        blocking = [each for each in self.findings if each.severity != "P2"]
        return bool(blocking) and all(is_unread(each, self.claim) for each in blocking)

    @property
    def group(self) -> str:
        return "unread" if self.is_unread else self.standing

    @property
    def wording(self) -> str:
        return self.claim.text.strip().removesuffix(".") if self.claim else self.findings[0].problem

    @property
    def ask(self) -> str:
        if self.standing in ("approved", "settled"):
            return f"{self.wording}."
        if self.claim is None:
            is_clash = len(self.findings[0].places) > 1
            return "Which of these places is right?" if is_clash else f"{self.wording} What should change?"
        matter = self.claim.reason if self.claim.level is Level.UNVERIFIED else None
        return _ASKS.get(matter or self.claim.level, "Does “{}” still hold?").format(self.wording)

    @property
    def problems(self) -> list[str]:
        """Without the claim's wording, which the question has just given."""
        if self.claim and not self.findings:
            return list(self.claim.notes)
        said = (each.problem for each in self.findings if each.problem not in self.ask)
        plain = (each.replace(f"“{self.wording}”", "It", 1).replace(*_DRIFT) for each in said)
        return list(dict.fromkeys(plain))

    @property
    def fixes(self) -> list[str]:
        cures = [self.claim.cure] if self.claim and self.claim.level is None else []
        return list(dict.fromkeys(filter(None, [*(finding.fix for finding in self.findings), *cures])))

    @property
    def suggestions(self) -> tuple[Edit, ...]:
        return tuple(dict.fromkeys(finding.edit for finding in self.findings if finding.edit))

    @property
    def refusal(self) -> str:
        """Why it cannot be confirmed, if it cannot."""
        if self.claim is None:
            return _ABOUT_THE_TEXT
        if self.claim.approval:
            return f"{self.claim.approval.who} has done so."
        return why_not_approvable(self.claim)

    @property
    def takes_a_query(self) -> bool:
        """Whether a person's SQL could settle it: it was checked, and may concern tables or a graph."""
        claim = self.claim
        if claim is None or claim.level is None:
            return False
        return claim.lane is LaneName.DATA or claim.reason is Reason.CANNOT_PLAN

    @property
    def query(self) -> str:
        """The SQL that was asked, to begin a correction from. A brain's one link is written as such."""
        claim = self.claim or Verdict()
        asked = (each.query for each in claim.receipts if IS_SQL.match(each.query))
        typed = (_as_sql(each) for each in claim.assertions if isinstance(each, Assertion))
        return next(asked, "") or next(typed, "")

    @property
    def wordings(self) -> list[DocumentPassage]:
        """The first place of each different sentence."""
        first = {passage.text: passage for passage in reversed(self.passages)}
        return sorted(first.values(), key=lambda passage: passage.start)


def questions(report: Report, text: str) -> list[Question]:
    passages = Passages(text)
    alike: dict[object, list[CheckedClaim]] = {}
    for claim in report.claims:
        alike.setdefault((likeness(claim), claim.approval, claim.question_by, claim.editorial), []).append(
            claim
        )
    found = [_about_claims(claims, report, passages) for claims in alike.values()]
    numbers = {claim.number for claim in report.claims}
    found += [_about_the_text(each, passages) for each in report.findings if each.claim not in numbers]
    return sorted(found, key=_risk)


def _about_claims(claims: Sequence[CheckedClaim], report: Report, passages: Passages) -> Question:
    numbers = {claim.number for claim in claims}
    findings = tuple(finding for finding in report.findings if finding.claim in numbers)
    places = tuple(dict.fromkeys(map(passages.around, claims)))

    def find_cuts() -> Cuts:
        return passages.cuts(claims, [claim for claim in report.claims if claim.number not in numbers])

    return Question(tuple(claims), findings, places, find_cuts)


def _about_the_text(finding: Finding, passages: Passages) -> Question:
    places = [passages.around(place) for place in finding.places]
    line = re.search(r"\b[Ll]ine (\d+)$", finding.location)
    if not places and line and (whole := passages.on_line(int(line[1]))):
        places = [whole]
    return Question((), (finding,), tuple(dict.fromkeys(places)))


def _as_sql(assertion: Assertion) -> str:
    if assertion.kind is not Kind.RELATION or len(assertion.links) != 1 or assertion.filters:
        return ""
    [link] = assertion.links
    if not (is_named(link.source) and is_named(link.target)):
        return ""
    ends = {"source": link.source, "type": link.relation, "target": link.target}
    tests = " AND ".join(f"{column} = {literal(value)}" for column, value in ends.items())
    return f"SELECT count(*) {'=' if assertion.negated != link.negated else '>'} 0 FROM edges WHERE {tests}"


def _risk(question: Question) -> tuple[int, bool, str, int, int]:
    standing, claim = _STANDINGS.index(question.standing), question.claim
    if question.standing in ("approved", "settled"):
        return standing, False, "", 0, 0
    # An unchecked claim has no finding, and nothing is yet known against it.
    severity = question.severity or "P2"
    urgency = (claim.priority, -(claim.level or 0)) if claim else (0, 0)
    return standing, question.is_unread, severity, *urgency
