"""The record of each check, one file a run, under the state folder."""

import json
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex

from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.tools.files import write_atomically

_VERSION = 1


def store_run(state: Path, report: Report, text: str, document: str) -> Path:
    """Keeps the text too, since the report's spans index it. File names sort by time."""
    now = datetime.now(UTC)
    path = state / "runs" / f"{now:%Y%m%dT%H%M%S.%f}Z-{token_hex(3)}.json"
    run = {
        "version": _VERSION,
        "checked_at": now.isoformat(),
        "document": document,
        "text": text,
        "report": report.model_dump(mode="json"),
    }
    try:
        write_atomically(path, json.dumps(run, indent=2) + "\n")
    except OSError as error:
        raise InputError(
            f"Cannot store the run in {path.parent}: {error.strerror}. Name a writable folder with --state."
        ) from error
    return path
