"""Operators' decisions as labelled cases."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from secondsource.cli.suite_options import CaseEvidence
from secondsource.decisions import Decision
from secondsource.evals.suites.case import TRUE
from secondsource.evals.suites.naming import by_path, database, relative


def cases_from(history: Sequence[Decision], evidence: CaseEvidence, folder: Path) -> Iterator[dict[str, Any]]:
    """A confirmed claim is true. One that was edited or cut is false, and its new wording is its twin.

    Args:
        folder: What the cases' paths are to be relative to.
    """
    standing = [each for each in history if not each.undone]
    latest = {
        (each.document, each.claim): each
        for each in standing
        if each.action in ("confirm", "edit", "cut") and each.claim
    }
    for decision in latest.values():
        added = [each.source for each in standing if each.source and each.document == decision.document]
        shared = _keys(evidence, added, folder)
        text = f"{decision.claim}."
        if decision.action == "confirm":
            yield _case(decision, text, TRUE) | shared
            continue
        if corrected := _corrected(decision):
            yield _case(decision, corrected, TRUE) | shared
        yield _case(decision, text, f"operator_{decision.action}") | shared


def _corrected(decision: Decision) -> str:
    """Empty where the edit cannot be carried over to the claim's self-contained wording."""
    for edit in decision.edits if decision.action == "edit" else ():
        was, now = edit.was.strip().removesuffix("."), edit.now.strip().removesuffix(".")
        if was and now and decision.claim.count(was) == 1:
            return f"{decision.claim.replace(was, now)}."
    return ""


def _case(decision: Decision, text: str, kind: str) -> dict[str, Any]:
    group, variant = f"decision-{decision.id}", "clean" if kind == TRUE else "faulty"
    why = f"{decision.who}: {decision.why}"
    return {
        "version": 1,
        "id": f"{group}#{variant}",
        "group": group,
        "label": "supported" if kind == TRUE else "unsupported",
        "variant": variant,
        "text": text,
        "spans": [{"start": 0, "end": len(text), "kind": kind, "mark": 0, "why": why}],
    }


def _keys(evidence: CaseEvidence, added: Sequence[str], folder: Path) -> dict[str, Any]:
    keys = {
        "brain": evidence.brain and relative(evidence.brain, folder),
        "db": evidence.db and database(evidence.db, folder),
        "sources": by_path([*(evidence.source or ()), *added], folder),
        "records": by_path(evidence.record or (), folder),
        "today": evidence.day and evidence.day.isoformat(),
    }
    return {key: value for key, value in keys.items() if value}
