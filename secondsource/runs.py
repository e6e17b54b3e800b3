"""The record of each check, one file a run, under the state folder."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import Literal

from pydantic import BaseModel

from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.tools.cancelling import stop_if_cancelled
from secondsource.tools.files import read_text, write_atomically
from secondsource.tools.limits import Limit
from secondsource.validation import parsed_json, validated

_VERSION = 1
# A run holds its document and every receipt, so it can be larger than any input.
_RUN_FILE = Limit(1_000_000_000, "bytes", "Check the document in parts.")


class Run(BaseModel):
    version: Literal[1]
    checked_at: str
    document: str
    text: str
    report: Report


def load_run(state: Path, run_id: str | None = None) -> Run:
    """A run's id is its file's name without the ending. By default, the latest."""
    stored = {path.stem: path for path in sorted((state / "runs").glob("*.json"))}
    path = stored.get(run_id or max(stored, default=""))
    if path is None:
        wanted = f'no run "{run_id}"' if run_id else "no run"
        raise InputError(
            f"There is {wanted} in {state}. Check a document first, or name its folder with --state."
        )
    return _as_run(_read(path), path)


def latest_runs(state: Path, texts: Iterable[str]) -> dict[str, Run]:
    """The latest run of each text that has one. Line ends and white space at the very end may differ."""
    wanted = {text: _however_saved(text) for text in texts}
    missing, found = set(wanted.values()), {}
    for path in sorted((state / "runs").glob("*.json"), reverse=True):
        if not missing:
            break
        data = _read(path)
        # Only a match is validated, which is most of the cost.
        text = _however_saved(str(data.get("text"))) if isinstance(data, dict) else ""
        if text in missing:
            missing.remove(text)
            found[text] = _as_run(data, path)
    return {text: found[key] for text, key in wanted.items() if key in found}


def _however_saved(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip()


def _read(path: Path) -> object:
    return parsed_json(read_text(path, _RUN_FILE), str(path))


def _as_run(data: object, path: Path) -> Run:
    if isinstance(data, dict) and isinstance(data.get("version"), int) and data["version"] > _VERSION:
        raise InputError(f"{path} was written by a later secondsource. Upgrade to open it.")
    return validated(Run, data, str(path))


def store_run(state: Path, report: Report, text: str, document: str) -> Path:
    """Keeps the text too, since the report's spans index it. File names sort by time."""
    stop_if_cancelled()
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
