"""A report as an agent reads it: the decision first, then only what needs work."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from secondsource.inbox import Outcome
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Finding, Report
from secondsource.views.wording import (
    Tasks,
    claim_numbers,
    counted,
    label,
    tasks,
    totals,
    unchecked_by_cause,
    why_unread,
)

Answer = dict[str, Any]

_MOST_FINDINGS = 10
_MOST_RECEIPTS = 6
_MOST_NOTES = 3
_LONGEST = 400
_NEXT = {
    "ship": "Ship this exact text. Check it again if you change it.",
    "block": "Do not ship. Mend what is listed, then check the whole text again.",
    "incomplete": "Do not ship. Some claims were not checked: try again, or tell the user why.",
}


_ANSWER_FIRST = (
    "Do not ship yet. Answer every request in one call of fact_check_answer, with this run id. "
    "That may settle the P1 entries of `mend`, so leave those as they are."
)


def summary(report: Report, text: str, run: str, requests: Sequence[Answer] = ()) -> Answer:
    found = tasks(report)
    first = [each for each, _ in found.blocking[: _MOST_FINDINGS - bool(found.unread)]]
    if requests:
        found = replace(found, cure=f"Answer the requests first. If it is still unread: {found.cure}")
        first = list(map(_provisional, first))
    shown = [_finding(each, report, text) for each in first]
    levels = ", ".join(f"{number} {label(level).lower()}" for level, number in totals(report).items())
    unchecked = list(unchecked_by_cause(report).items())
    warnings = [each for each in report.warnings if each not in {one.warning for one in report.assertions}]
    answer = {
        "decision": report.decision,
        "next": _ANSWER_FIRST if requests else _NEXT[report.decision],
        "claims": f"{counted(len(report.claims), 'claim')}: {levels}".removesuffix(": "),
        "mend": [*shown, _unread(found, text)] if found.unread else shown,
        "unchecked": [
            _cut(f"{cause} ({claim_numbers(claims)})") for cause, claims in unchecked[:_MOST_NOTES]
        ],
        "findings_not_shown": len(report.findings) - len(shown) - len(found.unread[:_MOST_FINDINGS]),
        "assertions": [each.model_dump(exclude_defaults=True) for each in report.assertions],
        "warnings": [_cut(warning) for warning in warnings[:_MOST_NOTES]],
        "run": run,
        "requests": list(requests),
    }
    return {key: value for key, value in answer.items() if value}


def _provisional(finding: Finding) -> Finding:
    """What is merely unsupported may yet be true, so no cut is offered before the requests are answered."""
    fix = f"Answer the requests first. If it still blocks: {finding.fix}"
    return finding if finding.severity == "P0" else finding.model_copy(update={"fix": fix, "edit": None})


def interim(answer: Answer) -> Answer:
    """Amid an exchange, only what is known to be wrong: the rest is what the requests are about."""
    if "requests" not in answer:
        return answer
    wrong = [each for each in answer.get("mend", ()) if each["severity"] == "P0"]
    kept = {key: answer[key] for key in ("decision", "next", "run", "requests")}
    return {"claims": "Your answers were taken.", **kept, **({"mend": wrong} if wrong else {})}


def status(outcome: Outcome) -> Answer:
    if outcome.is_outdated:
        next_step = "The evidence or a decision has changed since it was checked. Check this text again."
        return {"status": "outdated", "next": next_step, "text": outcome.text}
    if not outcome.open:
        return {"status": "settled", "next": _NEXT["ship"], "text": outcome.text}
    next_step = "Do not ship. A person has yet to settle it with `secondsource review`: ask again later."
    return {"status": "waiting", "next": next_step, "open": list(map(_cut, outcome.open[:_MOST_FINDINGS]))}


def findings(report: Report, text: str, skip: int) -> Answer:
    shown = report.findings[skip : skip + _MOST_FINDINGS]
    left = max(len(report.findings) - skip - len(shown), 0)
    return {"findings": [_finding(finding, report, text) for finding in shown], "findings_not_shown": left}


def claim(report: Report, number: int) -> Answer:
    found = next((each for each in report.claims if each.number == number), None)
    if found is None:
        raise InputError(f"That run has no claim {number}. Its claims are 1 to {len(report.claims)}.")
    fields = {"number", "text", "reason", "question", "assumptions", "notes", "cure"}
    # Its own queries could read anything, so it is told no more of their rows than the notes say.
    hidden = {"result"} if found.origin == "caller_reading" else None
    receipts = [
        each.model_dump(mode="json", exclude=hidden, exclude_defaults=True)
        for each in found.receipts[:_MOST_RECEIPTS]
    ]
    described = found.model_dump(mode="json", include=fields, exclude_defaults=True)
    return {"level": label(found.level), **described, "receipts": receipts}


def _finding(finding: Finding, report: Report, text: str) -> Answer:
    found = next((each for each in report.claims if each.number == finding.claim), None)
    places = [found] if found else finding.places
    answer: Answer = {
        "severity": finding.severity,
        "claim": finding.claim,
        "where": finding.location,
        "quote": " … ".join(_cut(text[place.start : place.end]) for place in places),
        "problem": _cut(finding.problem),
        "asked": _cut(found.question) if found else "",
    }
    if edit := finding.edit:
        answer["edit"] = {"replace": edit.was, "with": edit.now, "at": edit.start}
    else:
        answer["fix"] = _cut(finding.fix)
    return {key: value for key, value in answer.items() if value}


def _unread(found: Tasks, text: str) -> Answer:
    """One entry for all that was not read."""
    claims = [
        {"claim": each.number, "quote": _cut(text[each.start : each.end]), "why": _cut(why_unread(each))}
        for _, each in found.unread[:_MOST_FINDINGS]
    ]
    where = found.unread[0][0].location + " and elsewhere" * (len(found.unread) > 1)
    return {
        "severity": "P1",
        "where": where,
        "problem": found.unread_title,
        "unread": claims,
        "fix": found.cure,
    }


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
