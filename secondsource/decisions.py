"""Operators' decisions: an append-only SQLite file under the state folder, for many processes at once."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from secondsource.schemas.base import Stored
from secondsource.schemas.edit import Edit
from secondsource.schemas.errors import InputError
from secondsource.schemas.lessons import CorrectedQuestion, Definition
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import Approval
from secondsource.tools.files import PRIVATE, make_private, make_private_folder

_VERSION = 2
_WAIT_SECONDS = 60
_REFUSE = "BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END"
_TABLE = """CREATE TABLE decisions (
        id INTEGER PRIMARY KEY CHECK (id > 0),
        action TEXT NOT NULL CHECK (action IN (
            'confirm', 'dismiss', 'ask', 'choose', 'define', 'edit', 'cut', 'source', 'undo')),
        who TEXT NOT NULL CHECK (who <> ''),
        "when" TEXT NOT NULL,
        why TEXT NOT NULL CHECK (why <> ''),
        document TEXT NOT NULL,
        original TEXT NOT NULL,
        claim TEXT NOT NULL,
        fingerprints TEXT NOT NULL,
        edits TEXT NOT NULL,
        source TEXT NOT NULL,
        undoes INTEGER UNIQUE REFERENCES decisions,
        question TEXT NOT NULL DEFAULT 'null',
        definition TEXT NOT NULL DEFAULT 'null'
    )"""
_INDEX_AND_TRIGGERS = (
    "CREATE INDEX by_document ON decisions (document)",
    f"CREATE TRIGGER no_update BEFORE UPDATE ON decisions {_REFUSE}",
    f"CREATE TRIGGER no_delete BEFORE DELETE ON decisions {_REFUSE}",
    # INSERT OR REPLACE deletes a row without firing the trigger above.
    f"""CREATE TRIGGER no_replace BEFORE INSERT ON decisions
        WHEN EXISTS (SELECT 1 FROM decisions WHERE id = NEW.id OR undoes = NEW.undoes) {_REFUSE}""",
    f"PRAGMA user_version = {_VERSION}",
)
# SQLite cannot widen a CHECK in place. The old index and triggers go with the old table.
_FROM_VERSION_1 = (
    "ALTER TABLE decisions RENAME TO version_1",
    _TABLE,
    "INSERT INTO decisions SELECT *, 'null', 'null' FROM version_1",
    "DROP TABLE version_1",
    *_INDEX_AND_TRIGGERS,
)
_UNDONE = "EXISTS (SELECT 1 FROM decisions AS later WHERE later.undoes = decisions.id)"
_IN_JSON = ("fingerprints", "edits", "question", "definition")


class KeptEdit(Edit):
    text_sha256: str = ""
    """Of the text that `start` and `end` index."""
    visible_before: int = 0
    """How many characters other than white space precede it. Unlike `start`, that outlasts new wrapping."""


class Decision(Stored):
    action: Literal["confirm", "dismiss", "ask", "choose", "define", "edit", "cut", "source", "undo"]
    """To dismiss is to say that it is no claim. To define is to choose a reading, and keep it."""
    who: str
    why: str
    document: str = ""
    original: str = ""
    """A digest of the document's words before any edit. Edits belong to that wording alone."""
    claim: str = ""
    fingerprints: tuple[str, ...] = ()
    """Of the claims that it confirms or dismisses."""
    edits: tuple[KeptEdit, ...] = ()
    """To the text as the earlier edits left it."""
    source: str = ""
    undoes: int | None = None
    question: CorrectedQuestion | None = None
    definition: Definition | None = None
    # The store fills in the rest.
    id: int = 0
    when: str = ""
    undone: bool = False


class Decisions:
    """It holds no connection between calls, and makes no file until a decision is recorded.

    A store of version 1 is read as it is, and is migrated in the transaction of its next decision.
    """

    def __init__(self, state: Path) -> None:
        self.path = state / "decisions.sqlite3"

    def record(self, decision: Decision, *, after: int | None = None) -> Decision:
        """The decision as stored. Once this returns, it is on disk.

        Args:
            after: The document's last decision as the caller saw it, or 0. If it has a later one, refuse.
        """
        if not decision.who.strip():
            raise InputError("A decision needs a name. Say who is making it.")
        if not decision.why.strip():
            raise InputError("A decision needs a reason. Say why, for whoever reads the report.")
        with self._open("rwc") as db:
            db.execute("BEGIN IMMEDIATE")
            for statement in {0: (_TABLE, *_INDEX_AND_TRIGGERS), 1: _FROM_VERSION_1}.get(
                self._version(db), ()
            ):
                db.execute(statement)
            last = db.execute("SELECT max(id) FROM decisions WHERE document = ?", [decision.document])
            if after not in (None, last.fetchone()[0] or 0):
                raise InputError("Another decision on this document came first. Look again, then repeat it.")
            if decision.undoes is not None and not _select(
                db, f"id = ? AND action <> 'undo' AND NOT {_UNDONE}", decision.undoes
            ):
                raise InputError(f"Decision {decision.undoes} does not stand, so it cannot be undone.")
            row = decision.model_dump(mode="json", exclude={"id", "undone"})
            row |= {name: json.dumps(row[name]) for name in _IN_JSON}
            row["when"] = datetime.now(UTC).isoformat(timespec="microseconds")
            columns, slots = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
            added = db.execute(f"INSERT INTO decisions ({columns}) VALUES ({slots})", [*row.values()])
            db.execute("COMMIT")
        return decision.model_copy(update={"id": added.lastrowid, "when": row["when"]})

    def history(self, document: str | None = None) -> list[Decision]:
        """Oldest first. By default, of every document."""
        return self._read("1") if document is None else self._read("document = ?", document)

    def confirming(self, fingerprints: Iterable[str]) -> list[Decision]:
        """The standing approvals of any of these claims, in whichever document, oldest first."""
        return self._read(
            f"""action IN ('confirm', 'dismiss') AND NOT {_UNDONE} AND EXISTS (
                SELECT 1 FROM json_each(fingerprints) WHERE value IN (SELECT value FROM json_each(?)))""",
            json.dumps([*fingerprints]),
        )

    def lessons(self, *, undone_too: bool = False) -> list[Decision]:
        """The questions and definitions of every document, oldest first."""
        found = self._read("action IN ('ask', 'choose', 'define')")
        return [each for each in found if undone_too or not each.undone]

    def _read(self, condition: str, *values: object) -> list[Decision]:
        with self._failures_explained():
            if not self.path.exists():
                return []
        # Not "ro": a reader must be able to roll back what a killed writer left half done.
        with self._open("rw") as db:
            return _select(db, condition, *values) if self._version(db) else []

    def _version(self, db: sqlite3.Connection) -> int:
        """0 for a store that has no table yet."""
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if not 0 <= version <= _VERSION:
            raise InputError(f"{self.path} has version {version}, not {_VERSION}. Upgrade secondsource.")
        # A store that was restored from an SQL dump has its table, but no version.
        columns = {row["name"] for row in db.execute("PRAGMA table_info(decisions)")}
        return 2 if "question" in columns else 1 if columns else int(version)

    @contextmanager
    def _open(self, mode: str) -> Iterator[sqlite3.Connection]:
        with self._failures_explained():
            make_private_folder(self.path.parent)
            # SQLite would make it readable by all. Its journal takes the same mode.
            with suppress(FileExistsError):
                self.path.touch(PRIVATE, exist_ok=False)
            make_private(self.path)
            address = f"{self.path.absolute().as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)) as db:
                db.row_factory = sqlite3.Row
                # Unlike WAL, the default journal needs no side files. EXTRA lets it outlast a power cut.
                db.execute("PRAGMA synchronous = EXTRA")
                yield db

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise InputError(
                    f"{self.path} is locked by another program. Close it there, and run again."
                ) from error
            raise InputError(
                f"Cannot use {self.path}: {getattr(error, 'strerror', error)}. "
                "See that its folder is writable and has room, or name another with --state."
            ) from error
        except UnicodeError as error:
            raise InputError("A name, path or reason is not valid Unicode. Type it again.") from error
        except (sqlite3.Error, ValueError) as error:
            cause = error if isinstance(error, sqlite3.Error) else "a row is not a decision"
            raise InputError(
                f"Cannot use {self.path}: {cause}. Restore it from a copy, or name another --state."
            ) from error


def honoured(report: Report, text: str, decisions: Decisions) -> Report:
    """The report with the approvals that stand for its claims, and the gate's decision made again."""
    # The gate brings the whole flow with it, which a process that only records does not need.
    from secondsource.agent.approvals import fingerprint, why_not_approvable, with_approvals

    wanted = [fingerprint(claim) for claim in report.claims if not why_not_approvable(claim)]
    approvals = {
        each: Approval(
            who=decision.who,
            when=decision.when,
            why=decision.why,
            kind="not_a_claim" if decision.action == "dismiss" else "confirmed",
        )
        for decision in (decisions.confirming(wanted) if wanted else ())
        for each in decision.fingerprints
    }
    return with_approvals(report, text, approvals)


def _select(db: sqlite3.Connection, condition: str, *values: object) -> list[Decision]:
    rows = db.execute(f"SELECT *, {_UNDONE} AS undone FROM decisions WHERE {condition} ORDER BY id", values)
    return [
        Decision(**{name: json.loads(each) if name in _IN_JSON else each for name, each in dict(row).items()})
        for row in rows
    ]
