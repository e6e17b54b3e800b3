"""Operators' decisions as labelled cases."""

import json
import logging
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from secondsource.cli.suite_options import CaseEvidence
from secondsource.decisions import Decision, Decisions
from secondsource.evals.suites.case import TRUE
from secondsource.evals.suites.naming import by_path, database, relative
from secondsource.graphstore.dbt.files import manifest_files
from secondsource.inbox import latest_check
from secondsource.outputs import Inputs
from secondsource.schemas.errors import InputError
from secondsource.tools.files import write_atomically
from secondsource.views.wording import counted

_log = logging.getLogger(__name__)
Json = dict[str, Any]


def export_decisions(state: Path, out: Path, evidence: CaseEvidence | None = None) -> None:
    """Writes the decisions that stand as a suite. By default each has the evidence of its document's run."""
    history = Decisions(state).history()
    reviewed = [name for each in history for name in (each.document, each.source)]
    (evidence or CaseEvidence()).inputs(*reviewed, state=state).protect(out)
    standing = [each for each in history if not each.undone and each.action != "undo"]

    @cache
    def evidence_of(document: str) -> Json:
        added = [each.source for each in standing if each.source and each.document == document]
        return _named(evidence, added, out.parent) if evidence else _remembered(state, document, added, out)

    latest = {(each.document, each.claim): each for each in standing if each.claim}.values()
    cases = [case | keys for each in latest if (keys := evidence_of(each.document)) for case in _cases(each)]
    if not cases:
        raise InputError(f"No decision on a claim stands in {state}. Review a document, or change --state.")
    try:
        write_atomically(out, "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases))
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Name another file.") from error
    _log.info("Wrote %s to %s", counted(len(cases), "case"), out)


def _cases(decision: Decision) -> Iterator[Json]:
    """A confirmed claim is true. One that was edited or cut is false, and its new wording is its twin.

    One with a question of the operator's is what that question found it to be.
    """
    text = f"{decision.claim}."
    if decision.action == "dismiss":
        case = _case(decision, text, TRUE)
        yield {key: case[key] for key in case if key not in ("label", "variant")} | {"checkworthy": False}
    elif decision.action == "confirm" or (decision.question and decision.question.held):
        yield _case(decision, text, TRUE)
    else:
        if corrected := _corrected(decision):
            yield _case(decision, corrected, TRUE)
        yield _case(decision, text, f"operator_{decision.action}")


def _corrected(decision: Decision) -> str:
    """Empty where the edit cannot be carried over to the claim's self-contained wording."""
    for edit in decision.edits if decision.action == "edit" else ():
        was, now = edit.was.strip().removesuffix("."), edit.now.strip().removesuffix(".")
        if was and now and decision.claim.count(was) == 1:
            return f"{decision.claim.replace(was, now)}."
    return ""


def _case(decision: Decision, text: str, kind: str) -> Json:
    group, variant = f"decision-{decision.id}", "clean" if kind == TRUE else "faulty"
    why = f"{decision.who}: {decision.why}"
    return {
        "version": 1,
        "id": f"{group}#{variant}",
        "group": group,
        "label": "supported" if kind == TRUE else "unsupported",
        "labelled_by": f"operator: {decision.who}",
        "variant": variant,
        "text": text,
        "spans": [{"start": 0, "end": len(text), "kind": kind, "mark": 0, "why": why}],
    }


def _named(evidence: CaseEvidence, added: Sequence[str], folder: Path) -> Json:
    keys = {
        "brain": evidence.brain and relative(evidence.brain, folder),
        "db": evidence.db and database(evidence.db, folder),
        "dbt": evidence.dbt and relative(evidence.dbt, folder),
        "sources": by_path([*(evidence.source or ()), *added], folder),
        "records": by_path(evidence.record or (), folder),
        "today": evidence.day and evidence.day.isoformat(),
    }
    return {key: value for key, value in keys.items() if value}


def _remembered(state: Path, document: str, added: Sequence[str], out: Path) -> Json:
    """Empty, with a warning, where a case cannot name it."""
    run = latest_check(state, document)
    origin = run and run.origin
    if not (run and origin and origin.is_whole) or len(origin.brain) > 1 or len(origin.db) > 1:
        _log.warning("%s is left out: no run names its evidence as a case can. Use `eval export`.", document)
        return {}
    manifests, sources = manifest_files(origin.dbt), [*origin.sources, *origin.records]
    Inputs(origin.brain, origin.db, sources, manifests, origin.profile).protect(out)
    brain, db = next(map(Path, origin.brain), None), next(iter(origin.db), None)
    today = run.today.isoformat() if run.today else None
    evidence = CaseEvidence(brain, db, [*origin.sources], [*map(Path, origin.records)], today, origin.dbt)
    keys = _named(evidence, added, out.parent)
    for key, texts in origin.given_as_text(state).items():
        keys[key] = [*keys.get(key, ()), *texts]
    return keys | ({"lang": run.lang} if run.lang else {})
