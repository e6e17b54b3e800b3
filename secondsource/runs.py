"""The record of each check, one file a run, under the state folder."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from pathlib import Path
from secrets import token_hex
from textwrap import shorten
from typing import Literal

from pydantic import BaseModel

from secondsource.origins import Origin
from secondsource.schemas.claim import Production
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report, sha256_of
from secondsource.tools.files import read_text, write_atomically
from secondsource.tools.limits import Limit
from secondsource.validation import parsed_json, validated

_VERSION = 2
_ID = re.compile(r"[\w.-]{1,200}")
_LONGEST_TITLE = 70
# A run holds its document and every receipt, so it can be larger than any input.
_RUN_FILE = Limit(1_000_000_000, "bytes", "Check the document in parts.")


class Run(BaseModel):
    """Version 1 has the first five fields only."""

    version: Literal[1, 2] = 2
    checked_at: str
    document: str
    """Its name, as people know it."""
    text: str
    report: Report
    key: str = ""
    """What the runs and decisions of one document share: a file's path, or the id of a draft's first run."""
    asked_by: str = ""
    is_from_a_tool: bool = False
    origin: Origin | None = None
    today: date | None = None
    lang: str | None = None
    produced_by: tuple[Production, ...] = ()
    may_mark_editorial: bool = True
    original: str | None = None
    """In a review's working copy: the text before the operator's edits."""
    added: tuple[str, ...] = ()
    """In a review's working copy: the sources that the operator added."""


def run_paths(state: Path) -> list[Path]:
    """Oldest first."""
    return sorted((state / "runs").glob("*.json"))


def run_path(state: Path, run_id: str) -> Path | None:
    """A run's id is its file's name without the ending."""
    path = state / "runs" / f"{run_id}.json"
    return path if _ID.fullmatch(run_id) and path.is_file() else None


def working_path(state: Path, key: str) -> Path:
    """A review keeps one record for each document, so that its checks do not pile up as runs."""
    return state / "reviews" / f"{sha256_of(ascii(key))[:32]}.json"


def load_run(state: Path, run_id: str | None = None) -> Run:
    """By default, the latest."""
    path = run_path(state, run_id) if run_id else max(run_paths(state), default=None)
    if path is None:
        wanted = f'no run "{run_id[:80]}"' if run_id else "no run"
        raise InputError(
            f"There is {wanted} in {state}. Check a document first, or name its folder with --state."
        )
    return read_run(path)


def read_run(path: Path) -> Run:
    return _as_run(_read(path), path)


def working_copy(state: Path, key: str) -> Run | None:
    return read_run(path) if (path := working_path(state, key)).is_file() else None


def latest_runs(state: Path, texts: Iterable[str]) -> dict[str, Run]:
    """The latest run or working copy of each text that has one. Line ends and final spaces may differ."""
    wanted = {text: _however_saved(text) for text in texts}
    found = _first_of_each(reversed(run_paths(state)), set(wanted.values()))
    copies = sorted((state / "reviews").glob("*.json"), key=lambda path: -path.stat().st_mtime)
    for text, copy in _first_of_each(copies, set(wanted.values())).items():
        found[text] = max(copy, found.get(text, copy), key=lambda run: run.checked_at)
    return {text: found[key] for text, key in wanted.items() if key in found}


def _first_of_each(paths: Iterable[Path], missing: set[str]) -> dict[str, Run]:
    found = {}
    for path in paths:
        if not missing:
            break
        data = _read(path)
        # Only a match is validated, which is most of the cost.
        text = _however_saved(str(data.get("text"))) if isinstance(data, dict) else ""
        if text in missing:
            missing.remove(text)
            found[text] = _as_run(data, path)
    return found


def _however_saved(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip()


def _read(path: Path) -> object:
    return parsed_json(read_text(path, _RUN_FILE), str(path))


def _as_run(data: object, path: Path) -> Run:
    if isinstance(data, dict) and isinstance(data.get("version"), int) and data["version"] > _VERSION:
        raise InputError(f"{path} was written by a later secondsource. Upgrade to open it.")
    run = validated(Run, data, str(path))
    if run.key:
        return run
    # Version 1 named a file as the command line did, and kept no name for a draft.
    is_a_file = run.document not in ("a tool call", "-")
    key = str(Path(run.document.replace("\0", "")).resolve()) if is_a_file else path.stem
    return run.model_copy(update={"key": key, "document": run.document if is_a_file else title_of(run.text)})


def title_of(text: str) -> str:
    """A name for a draft that was given none: its first words."""
    from secondsource.tools.documents.blocks import blocks_to_check

    blocks = blocks_to_check(re.sub(r"<[^<>]*>", " ", text[:2_000]))
    opening = blocks[0].text if blocks else "Untitled"
    return shorten(opening, _LONGEST_TITLE, placeholder="…")


def new_run_path(state: Path) -> Path:
    """File names sort by time."""
    return state / "runs" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z-{token_hex(3)}.json"


def write_run(path: Path, run: Run) -> None:
    """It keeps the text too, since the report's spans index it."""
    try:
        write_atomically(path, json.dumps(run.model_dump(mode="json"), indent=2) + "\n")
    except OSError as error:
        raise InputError(
            f"Cannot store the run in {path.parent}: {error.strerror}. Name a writable folder with --state."
        ) from error
