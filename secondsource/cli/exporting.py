"""Operators' decisions as labelled cases."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from secondsource.decisions import Decision
from secondsource.evals.suites.case import TRUE


def cases_from(
    history: Sequence[Decision], evidence: dict[str, Any], folder: Path
) -> Iterator[dict[str, Any]]:
    """A confirmed claim is true. One that was edited or cut is false, and its new wording is its twin.

    Args:
        evidence: A case's evidence keys, with sources and records as lists of paths.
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
        shared = _placed(evidence | {"sources": [*evidence["sources"], *added]}, folder)
        text = f"{decision.claim}."
        if true := text if decision.action == "confirm" else _corrected(decision):
            yield _case(decision, true, TRUE) | shared
        if decision.action != "confirm":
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


def _placed(evidence: dict[str, Any], folder: Path) -> dict[str, Any]:
    def relative(place: object) -> str:
        name = str(place)
        return (
            name
            if "://" in name
            else Path(os.path.relpath(Path(name).resolve(), folder.resolve())).as_posix()
        )

    placed = {key: value for key, value in evidence.items() if value}
    for key in placed.keys() & {"brain", "db"}:
        placed[key] = relative(placed[key])
    for key in placed.keys() & {"sources", "records"}:
        placed[key] = [{"path": relative(place)} for place in placed[key]]
    return placed
