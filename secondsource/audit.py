"""The audit log: one JSON line for each finding, kept on disk and optionally sent to an endpoint."""

import hashlib
import json
import logging
import os
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from secondsource.schemas.audit import AuditLine, AuditSettings
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Finding, Report
from secondsource.tools.documents.structured import Content
from secondsource.tools.files import PRIVATE, make_private, make_private_folder, open_log, write_atomically
from secondsource.tools.web.errors import FetchError

TOKEN_VARIABLE = "SECONDSOURCE_AUDIT_TOKEN"

_LONGEST_WORDING = 200
_LONGEST_SNIPPET = 150
_BATCH = 200
_ALREADY_THERE = 409
_log = logging.getLogger(__name__)


class _Progress(BaseModel):
    version: int = 1
    opening: str = ""
    """A digest of the log's first line, which tells a new log from the one that was counted."""
    sent: int = 0
    """Bytes of the log that the endpoint has accepted."""
    offered: int = 0
    """Where the batch ends that was last offered. It is offered again unchanged, under the same key."""


class AuditLog:
    """Call `record(...)` after each check or round, and `flush()` once at the end.

    Any number of threads and processes may share a state folder.
    """

    def __init__(self, state: Path, settings: AuditSettings) -> None:
        self.path = state / "audit.jsonl"
        self._progress = state / "audit.sent.json"
        self._settings = settings

    def record(
        self, report: Report, text: str, page: str = "", profile: str = "", round: int = 1, writer: str = ""
    ) -> None:
        """Append a line for each finding. `text` is what the report's spans index (`Content.text`).

        Raises:
            InputError: The state folder cannot be written to.
        """
        # Earlier releases left it open to others.
        make_private(self.path)
        if not report.findings:
            return
        content, time = Content.of(text), datetime.now(UTC).isoformat(timespec="seconds")
        tool_version = version("secondsource")
        lines = [
            AuditLine(
                id=str(uuid4()),
                time=time,
                tool_version=tool_version,
                profile=profile,
                page=page,
                round=round,
                check_id=finding.id,
                severity=finding.severity,
                location=finding.location,
                problem=_cut(finding.problem, _LONGEST_WORDING),
                fix=_cut(finding.fix, _LONGEST_WORDING),
                snippet=_cut(_snippet(finding, report, content), _LONGEST_SNIPPET),
                writer=writer,
            )
            for finding in report.findings
        ]
        try:
            self._append("".join(json.dumps(line.model_dump()) + "\n" for line in lines).encode())
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path}: {error.strerror}. Name a writable folder with --state."
            ) from error

    def flush(self) -> int:
        """Send what has not been sent, and return how many lines went. A failure is only a warning."""
        sent = 0
        if not (self._settings.url and self.path.exists()):
            return sent
        try:
            # Whoever holds the lock reads to the end of the log, and the system frees it if they die.
            with FileLock(f"{self._progress}.lock", self._settings.timeout, PRIVATE):
                while (count := self._send_next()) is not None:
                    sent += count
        except Timeout:
            _log.info("Another process is sending the audit log.")
        except (FetchError, OSError) as error:
            _log.warning(
                "The audit log was not sent. %s Its lines stay in %s and go later.", error, self.path
            )
        return sent

    def _append(self, lines: bytes) -> None:
        make_private_folder(self.path.parent)
        with FileLock(f"{self.path}.lock", mode=PRIVATE), open_log(self.path) as file:
            # A writer that was killed may have left half a line.
            file.seek(max(file.tell() - 1, 0))
            is_torn = file.read(1) not in (b"", b"\n")
            file.write(b"\n" + lines if is_torn else lines)
            file.flush()
            os.fsync(file.fileno())

    def _send_next(self) -> int | None:
        """How many lines went, or None at the end of the log."""
        progress, raw = self._next_batch()
        if not raw:
            return None
        progress.offered = progress.sent + sum(map(len, raw))
        write_atomically(self._progress, progress.model_dump_json())
        if lines := [line.strip() for line in raw if _is_whole(line)]:
            self._post(b"[" + b",".join(lines) + b"]")
        progress.sent = progress.offered
        write_atomically(self._progress, progress.model_dump_json())
        return len(lines)

    def _next_batch(self) -> tuple[_Progress, list[bytes]]:
        with FileLock(f"{self.path}.lock", mode=PRIVATE), self.path.open("rb") as file:
            progress = _Progress(opening=hashlib.sha256(file.readline().strip()).hexdigest())
            with suppress(FileNotFoundError, ValidationError):
                kept = _Progress.model_validate_json(self._progress.read_bytes())
                progress = kept if kept.opening == progress.opening else progress
            file.seek(progress.sent)
            if progress.offered > progress.sent:
                return progress, file.read(progress.offered - progress.sent).splitlines(keepends=True)
            return progress, list(islice(file, _BATCH))

    def _post(self, body: bytes) -> None:
        from secondsource.agent.checks.profiles.endpoint import ask, credentials

        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": hashlib.sha256(body).hexdigest(),
            **credentials(TOKEN_VARIABLE, self._settings.token_header),
        }
        status = ask(self._settings.url, headers, self._settings.timeout, body).status
        if not (200 <= status < 300 or status == _ALREADY_THERE):
            raise FetchError(f"The endpoint answered {status}.")


def _is_whole(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError:
        return False


def _cut(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def _snippet(finding: Finding, report: Report, content: Content) -> str:
    places = [*finding.places, *(claim for claim in report.claims if claim.number == finding.claim)]
    return content.decoded(places[0].start, places[0].end) if places else ""
