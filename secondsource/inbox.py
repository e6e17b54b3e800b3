"""What waits for a person: the latest run of each document, less what has been decided since.

An index of the runs makes that quick. It holds nothing that their files lack, and is rebuilt from them.
"""

import json
import logging
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from secondsource.agent.approvals import fingerprint, why_not_approvable
from secondsource.agent.gate import is_low_confidence, is_unread
from secondsource.decisions import Decision, Decisions, honoured
from secondsource.lessons.reach import bears_on, is_marked, marks, wordings
from secondsource.origins import has_changed_since
from secondsource.runs import Run, read_run, working_copy, working_path
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Finding, Report, sha256_of
from secondsource.schemas.verdict import CheckedClaim, Level
from secondsource.tools.files import PRIVATE, make_private_folder

KINDS = ("outdated", "wrong", "disputed", "unchecked", "unverified", "unread")
"""Of open questions, riskiest first."""

_log = logging.getLogger(__name__)
_INDEX = "index-3.sqlite3"
_SCHEMA = """CREATE TABLE IF NOT EXISTS runs (
    file TEXT PRIMARY KEY, stamp INTEGER, document TEXT, key TEXT, title TEXT, asked_by TEXT,
    checked_at TEXT, is_a_draft INTEGER, was_reviewed INTEGER, questions TEXT, wordings TEXT,
    lessons TEXT, words TEXT
); CREATE INDEX IF NOT EXISTS by_document ON runs (document, checked_at)"""
_LATEST = "SELECT *, max(checked_at) FROM runs {} GROUP BY document"
_LAST_RUN = "SELECT max(checked_at) FROM runs WHERE document = copy.document AND NOT was_reviewed"
_COPIES = f"""SELECT * FROM runs AS copy
    WHERE was_reviewed AND coalesce(({_LAST_RUN} AND words = copy.words) = ({_LAST_RUN}), TRUE)"""
"""The working copies, but for those of a text that a later run has replaced."""
_RECENT_DRAFTS = 20
_LONGEST = 300
_ANSWERS = {"confirm": "confirmed", "dismiss": "not a claim"}


class Question(NamedTuple):
    kind: str
    wording: str
    fingerprint: str
    """By which a person's word would settle it. Empty if none can."""


class Entry(NamedTuple):
    id: str
    """Of its document, and fit for an address."""
    key: str
    run: str
    """The id of its latest run. Empty if it has only been reviewed."""
    title: str
    asked_by: str
    checked_at: str
    open: list[Question]
    answers: tuple[str, ...] = ()
    """How a person answered the rest, such as "2 confirmed"."""

    @property
    def is_outdated(self) -> bool:
        return bool(self.open) and self.open[0].kind == "outdated"

    @property
    def age(self) -> str:
        minutes = int((datetime.now(UTC) - _moment(self.checked_at)).total_seconds() // 60)
        for size, unit in ((1440, "day"), (60, "hour"), (1, "minute")):
            if (count := minutes // size) > 0:
                return f"{count} {unit}{'s' * (count > 1)} ago"
        return "just now"


@dataclass(frozen=True)
class Inbox:
    waiting: list[Entry]
    """Riskiest first, and of equals the oldest."""
    settled: list[Entry]
    """By a person, latest first."""
    problems: list[str]
    """With runs that cannot be read."""


@dataclass(frozen=True)
class Outcome:
    """Where one run's text stands now."""

    text: str
    """With the operator's edits."""
    open: list[str]
    is_outdated: bool


def read_inbox(state: Path) -> Inbox:
    if not state.is_dir():
        return Inbox([], [], [])
    decisions = Decisions(state)
    approved = {
        each: made.action for made in decisions.history() if not made.undone for each in made.fingerprints
    }
    lessons = decisions.lessons(undone_too=True)
    with _index(state) as db:
        problems = _catch_up(db, state)
        runs = {row["document"]: row for row in db.execute(_LATEST.format("WHERE NOT was_reviewed"))}
        copies = {row["document"]: row for row in db.execute(_COPIES)}
    waiting, settled = [], []
    for document in runs.keys() | copies.keys():
        run, copy = runs.get(document), copies.get(document)
        row = run if copy is None or (run and run["checked_at"] > copy["checked_at"]) else copy
        assert row is not None
        asked, questions = run or row, json.loads(row["questions"])
        left = [Question(*each) for each in questions if each[2] not in approved]
        is_reviewed = bool(questions or (row is copy and run and run["questions"] != "[]"))
        if lessons and (is_reviewed or row["lessons"] != "[]"):
            changed = _changed(lessons, row["checked_at"], row["wordings"], json.loads(row["lessons"]))
            # What shipped without a person is asked about again only if it rested on what was undone.
            left[:0] = dict.fromkeys(_outdated(each) for each in changed if is_reviewed or each.undone)
        answered = Counter(approved[each[2]] for each in questions if each[2] in approved)
        answers = tuple(f"{count} {_ANSWERS[action]}" for action, count in answered.items())
        run_id = run["file"].removeprefix("runs/").removesuffix(".json") if run else ""
        entry = Entry(
            document, row["key"], run_id, row["title"], asked["asked_by"], asked["checked_at"], left, answers
        )
        if left:
            waiting.append(entry)
        elif is_reviewed:
            settled.append((row["checked_at"], entry))
    waiting.sort(key=lambda each: (KINDS.index(each.open[0].kind), each.checked_at))
    return Inbox(waiting, [entry for _, entry in sorted(settled, reverse=True)], problems)


def what_to_open(state: Path, document: str) -> str:
    """For an entry's id: its latest run's id, or the path of a file that was reviewed with no such run."""
    with _index(state) as db:
        _catch_up(db, state)
        row = db.execute(_LATEST.format("WHERE document = ? AND NOT was_reviewed"), [document]).fetchone()
        copy = db.execute(f"{_COPIES} AND document = ?", [document]).fetchone()
    if copy and (row is None or (copy["checked_at"] > row["checked_at"] and copy["words"] != row["words"])):
        return read_run(state / copy["file"]).key
    if row is None:
        raise InputError("There is no such document in the inbox.")
    return Path(row["file"]).stem


def latest_check(state: Path, key: str) -> Run | None:
    """A document's working copy, or else its latest run."""
    if copy := working_copy(state, key):
        return copy
    with _index(state) as db:
        _catch_up(db, state)
        row = db.execute(_LATEST.format("WHERE key = ?"), [key]).fetchone()
    return read_run(state / row["file"]) if row else None


def outcome_of(state: Path, run: Run) -> Outcome:
    copy, decisions = working_copy(state, run.key), Decisions(state)
    is_later = (
        copy and _is_copy_of(copy, run) and (copy.text != run.text or copy.checked_at >= run.checked_at)
    )
    now = copy if copy and is_later else run
    report = honoured(now.report, now.text, decisions)
    left = [each.wording for each in _questions(report) if not _is_approved(each, report)]
    if left or report.decision != "ship":
        return Outcome(now.text, left or ["It does not ship yet."], _was_taught_since(now, state))
    # An edit that was undone is in the working copy until that is checked again.
    last = max((each.when for each in decisions.history(run.key) if each.action == "undo"), default="")
    is_undone = (
        now is copy
        and bool(last)
        and _moment(last).timestamp() > working_path(state, run.key).stat().st_mtime
    )
    # A later run may have seen other evidence than the working copy did.
    is_stale = is_undone or now.checked_at < run.checked_at or is_outdated(now, state)
    return Outcome(now.text, [], is_stale or bool(report.profile and report is not now.report))


def is_outdated(run: Run, state: Path) -> bool:
    """Whether its evidence has changed since it was checked, as far as files show that, or a lesson has."""
    moment = _moment(run.checked_at).timestamp()
    is_changed = run.origin is not None and run.origin.has_changed_since(moment, state)
    is_changed = is_changed or any(has_changed_since(each, moment, state) for each in run.added)
    return is_changed or _was_taught_since(run, state)


def add_to_index(state: Path, path: Path, run: Run) -> None:
    """A failure loses nothing: the inbox adds what the index lacks."""
    try:
        with _index(state) as db:
            _add(db, state, path, run)
    except InputError as error:
        _log.debug("%s", error)


def latest_drafts(state: Path, who: str) -> Iterator[Run]:
    """The latest run of each of the last documents that this asker gave with no file or name."""
    query = _LATEST.format("WHERE asked_by = ? AND is_a_draft AND NOT was_reviewed")
    with suppress(InputError):
        with _index(state) as db:
            rows = db.execute(f"{query} ORDER BY checked_at DESC LIMIT {_RECENT_DRAFTS}", [who]).fetchall()
        yield from (read_run(state / row["file"]) for row in rows)


def _was_taught_since(run: Run, state: Path) -> bool:
    lessons = Decisions(state).lessons(undone_too=True)
    return bool(lessons and _changed(lessons, run.checked_at, wordings(run.report), marks(run.report)))


def _changed(lessons: Sequence[Decision], checked_at: str, said: str, used: Sequence[str]) -> list[Decision]:
    """The lessons that would now check it otherwise: a later one, or one that it used and that was undone."""
    return [
        each
        for each in lessons
        if (
            is_marked(each, used)
            if each.undone
            else _moment(each.when) > _moment(checked_at) and bears_on(each, said)
        )
    ]


def _outdated(lesson: Decision) -> Question:
    what = f"The definition of “{lesson.definition.term}”" if lesson.definition else "A corrected question"
    return Question(
        "outdated", f"{what} was {'undone' if lesson.undone else 'kept'} since. Open it to check again.", ""
    )


def _is_copy_of(copy: Run, run: Run) -> bool:
    return (copy.original or "").split() == run.text.split()


def _is_approved(question: Question, report: Report) -> bool:
    return any(each.approval and fingerprint(each) == question.fingerprint for each in report.claims)


def _questions(report: Report) -> list[Question]:
    """What keeps it from shipping, or would if approvals were withdrawn."""
    claims: dict[int | None, CheckedClaim] = {claim.number: claim for claim in report.claims}
    blocking = [each for each in report.findings if each.severity != "P2"]
    found = [_question(each, claims.get(each.claim)) for each in blocking if not is_low_confidence(each)]
    found += [Question("unchecked", each.text, "") for each in report.claims if each.level is None]
    # Low confidence is a question of its own only where nothing else is.
    found = found or [_question(each, None) for each in blocking]
    found += [Question("unverified", each.text, fingerprint(each)) for each in report.claims if each.approval]
    shortened = (each._replace(wording=each.wording[:_LONGEST]) for each in found)
    return sorted(dict.fromkeys(shortened), key=lambda each: KINDS.index(each.kind))


def _question(finding: Finding, claim: CheckedClaim | None) -> Question:
    kind = "wrong" if finding.severity == "P0" else "unread" if is_unread(finding, claim) else "unverified"
    if claim is None:
        return Question(kind, finding.problem, "")
    is_approvable = not (why_not_approvable(claim) or claim.approval)
    kind = "disputed" if claim.level is Level.DISPUTED else kind
    return Question(kind, claim.text, fingerprint(claim) if is_approvable else "")


def _catch_up(db: sqlite3.Connection, state: Path) -> list[str]:
    """Brings the index in line with the files, and says which of those cannot be read."""
    known = dict(db.execute("SELECT file, stamp FROM runs").fetchall())
    # A run never changes, so only a working copy's time is looked at.
    files = {f"runs/{name}": 0 for name in _names(state / "runs")}
    files |= {
        f"reviews/{name}": (state / "reviews" / name).stat().st_mtime_ns for name in _names(state / "reviews")
    }
    db.executemany("DELETE FROM runs WHERE file = ?", [[each] for each in known.keys() - files.keys()])
    problems = []
    for file in (file for file, stamp in files.items() if known.get(file) != stamp):
        try:
            _add(db, state, state / file, read_run(state / file))
        except InputError as error:
            problems.append(str(error))
    return problems


def _names(folder: Path) -> list[str]:
    return [name for name in os.listdir(folder) if name.endswith(".json")] if folder.is_dir() else []  # noqa: PTH208


def _add(db: sqlite3.Connection, state: Path, path: Path, run: Run) -> None:
    was_reviewed = path.parent.name == "reviews"
    is_a_draft = not os.path.isabs(run.key) and not run.key.startswith(f"{run.asked_by}: ")  # noqa: PTH117
    texts = (run.key, run.document, run.asked_by, _moment(run.checked_at).isoformat(timespec="microseconds"))
    db.execute(
        "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            f"{path.parent.name}/{path.name}",
            path.stat().st_mtime_ns if was_reviewed else 0,
            working_path(state, run.key).stem,
            *(each.encode(errors="replace").decode() for each in texts),
            is_a_draft,
            was_reviewed,
            json.dumps(questions := _questions(run.report)),
            wordings(run.report) if questions or was_reviewed else "",
            json.dumps(marks(run.report)),
            sha256_of(" ".join((run.original or run.text).split())),
        ],
    )


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except ValueError as error:
        raise InputError(f"A run's time, {text[:40]!r}, is not in ISO 8601.") from error


@contextmanager
def _index(state: Path) -> Iterator[sqlite3.Connection]:
    path = state / _INDEX
    try:
        make_private_folder(state)
        path.touch(PRIVATE)
        with closing(sqlite3.connect(path, timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA synchronous = OFF")
            db.executescript(_SCHEMA)
            yield db
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"Cannot use {path}: {error}. Delete it, and it is made again from the runs."
        ) from error
