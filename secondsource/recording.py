"""Stores a check as a run of its document, with what it would take to check it again."""

import getpass
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from secondsource.checker import Checker
from secondsource.inbox import add_to_index, latest_drafts
from secondsource.runs import Run, new_run_path, title_of, write_run
from secondsource.schemas.claim import Production
from secondsource.schemas.report import Report
from secondsource.tools.cancelling import stop_if_cancelled

_REVISION = 0.7
"""The share of its words that a revision keeps in order, at the least."""


class How(NamedTuple):
    """The arguments of a check, beside its text."""

    today: date | None
    lang: str | None = None
    produced_by: Sequence[Production] = ()
    may_mark_editorial: bool = True


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # As in a container with a bare user id.
        return ""


def record_file(checker: Checker, state: Path, report: Report, text: str, name: str, how: How) -> Path:
    """A run from the command line. The name "-" is standard input."""
    if name == "-":
        return record_draft(checker, state, report, text, how, "", None, login(), is_from_a_tool=False)
    run = _run(
        checker, state, report, text, how, document=name, key=str(Path(name).resolve()), asked_by=login()
    )
    return _stored(state, new_run_path(state), run)


def record_draft(
    checker: Checker,
    state: Path,
    report: Report,
    text: str,
    how: How,
    name: str,
    file: Path | None,
    who: str,
    is_from_a_tool: bool = True,
) -> Path:
    """A run of a text that may have neither file nor name, and is then known by its likeness to the last."""
    path = new_run_path(state)
    key = str(file) if file else f"{who}: {name}" if name else _earlier_key(state, text, who) or path.stem
    fields = {
        "document": name or title_of(text),
        "key": key,
        "asked_by": who,
        "is_from_a_tool": is_from_a_tool,
    }
    return _stored(state, path, _run(checker, state, report, text, how, **fields))


def _run(checker: Checker, state: Path, report: Report, text: str, how: How, **fields: Any) -> Run:
    stop_if_cancelled()
    return Run(
        checked_at=datetime.now(UTC).isoformat(),
        text=text,
        report=report,
        origin=checker._remembered.kept_in(state),
        **how._asdict() | {"today": how.today or date.today()},
        **fields,
    )


def _stored(state: Path, path: Path, run: Run) -> Path:
    write_run(path, run)
    add_to_index(state, path, run)
    return path


def _earlier_key(state: Path, text: str, who: str) -> str:
    """That of the draft which this one revises. In doubt there is none, or one would hide the other."""
    from rapidfuzz.distance import Indel

    words, heading = text.split(), _heading(text)
    for run in latest_drafts(state, who):
        is_alike = Indel.normalized_similarity(words, run.text.split(), score_cutoff=_REVISION)
        if is_alike and _heading(run.text) == heading and _names(text) <= _names(run.text) | _given(run):
            return run.key
    return ""


def _heading(text: str) -> str:
    return title_of(text) if text.lstrip().startswith(("#", "<")) else ""


def _names(text: str) -> set[str]:
    """Those of its opening, where a template says whom or what it is about."""
    return {word.strip(".,:;!?*") for word in title_of(text).split() if word[0].isupper()}


def _given(run: Run) -> set[str]:
    """The words that its findings offered, which a revision may have taken up."""
    return {word for each in run.report.findings if each.edit for word in each.edit.now.split()}
