"""`secondsource hook`: Claude Code's Stop hook, which holds a turn open until the named files have shipped.

It looks up stored runs and checks nothing itself. A text that shipped on the agent's own readings would
fail a plain check, and a hook that outlasts its time-out blocks nothing.
"""

import glob
import json
import os
import sys
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.status import failure
from secondsource.schemas.errors import InputError

if TYPE_CHECKING:
    from secondsource.runs import Run
    from secondsource.tool.stop_event import StopEvent

_GATE_VARIABLE = "SECONDSOURCE_GATE"
_MOST_BLOCKS_IN_A_ROW = 3
_MOST_FINDINGS = 3
# Claude Code takes 10,000 characters, and may count an emoji as two.
_MOST_FILES, _LONGEST_LINE = 9, 500
_WHAT_TO_DO = (
    "Check each with fact_check, giving its path. Answer any requests, and mend it until the decision is "
    "ship. If one is not yours to change, or cannot be mended, leave it and tell the user so."
)


def hook(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[GLOB]...",
            help=f"The files or folders to gate. By default those in {_GATE_VARIABLE}, between commas.",
        ),
    ] = None,
    project: Annotated[
        Path, typer.Option(metavar="DIR", envvar="CLAUDE_PROJECT_DIR", help="Work in this folder.")
    ] = Path(),
    state: Annotated[Path | None, typer.Option(metavar="DIR", help="Where the runs are kept.")] = None,
) -> None:
    """Keep Claude Code from finishing while a named file, as it now stands, has not shipped.

    It reads a Stop event on standard input. It answers in JSON and exits with 0, even on bad input.
    """
    from secondsource.tool.stop_event import StopEvent
    from secondsource.tools.files import decode, read_stream
    from secondsource.validation import parsed_json, validated

    event, name = StopEvent(), "The hook's input"
    try:
        data = parsed_json(decode(read_stream(sys.stdin.buffer, name), name), name)
        event = validated(StopEvent, data, name)
        with chdir(project):
            problems = [] if event.awaits_the_reader else _unshipped(_gated(files), state)
        advice = _WHAT_TO_DO
    except BaseException as error:  # Any other way out would let the turn end.
        problems = [f"The gate itself failed, so none is known to have shipped. {_why(error)}"]
        advice = "Tell the user."
    if answer := _answer(event, problems, advice):
        typer.echo(json.dumps(answer))


def _why(error: BaseException) -> str:
    return str(error) if isinstance(error, OSError) else failure(error)[1]


def _gated(patterns: Sequence[str] | None) -> list[Path]:
    found: set[Path] = set()
    for pattern in patterns or filter(None, map(str.strip, os.environ.get(_GATE_VARIABLE, "").split(","))):
        # It would match nothing, and so gate nothing.
        if "{" in pattern:
            raise InputError(f'The glob "{pattern}" has a brace. Write each of its forms out.')
        for match in [pattern, *_matches(pattern)]:
            found.update(map(Path, [match, *_matches(f"{glob.escape(match)}/**")]))
    return sorted(filter(os.path.isfile, found))


def _matches(pattern: str) -> list[str]:
    """Unlike `Path.glob`, this takes absolute patterns and passes over hidden files."""
    return glob.glob(os.path.expanduser(pattern), recursive=True)  # noqa: PTH111, PTH207


def _unshipped(files: Sequence[Path], state: Path | None) -> list[str]:
    """What is wrong with each file that has not shipped."""
    from secondsource.document_files import DocumentFile
    from secondsource.runs import latest_runs
    from secondsource.settings_file import load_defaults

    texts, problems = {}, []
    for file in files:
        try:
            texts[file] = DocumentFile.read(file).text
        except InputError as error:
            problems.append(f"{file} cannot be checked. {error}")
    runs = latest_runs(state or Path(load_defaults().state or ".secondsource"), texts.values())
    for file, text in texts.items():
        if text not in runs:
            problems.append(f"{file} has not been checked as it now stands.")
        elif runs[text].report.decision != "ship":
            problems.append(f"{file} {_outcome(runs[text])}")
    return problems


def _outcome(run: "Run") -> str:
    from secondsource.views.wording import tasks

    if run.report.decision == "incomplete":
        return "was not checked in full."
    findings = [finding for finding, _ in tasks(run.report).blocking[:_MOST_FINDINGS]]
    return " ".join(["was blocked.", *(f"{each.location}: {each.problem}" for each in findings)])


def _answer(event: "StopEvent", problems: Sequence[str], advice: str) -> dict[str, str]:
    """A block for Claude, or, after too many, a warning for the user."""
    from secondsource.views.wording import one_line

    may_block = _count_block(event, bool(problems))
    if not problems:
        return {}
    lines = [f"- {_cut(one_line(problem))}" for problem in problems[:_MOST_FILES]]
    if len(problems) > _MOST_FILES:
        lines.append(f"- {len(problems) - _MOST_FILES:,} more")
    listed = "\n".join(["secondsource: gated files have NOT shipped.", *lines])
    return {"decision": "block", "reason": f"{listed}\n{advice}"} if may_block else {"systemMessage": listed}


def _count_block(event: "StopEvent", is_blocked: bool) -> bool:
    """Counts the blocks in a row of this turn, and says whether one more is allowed."""
    from secondsource.schemas.report import sha256_of
    from secondsource.tools.files import cache_folder, write_atomically

    tally = cache_folder() / "hook" / sha256_of(ascii(event.session_id))
    try:
        blocks = int(tally.read_bytes()) if event.stop_hook_active and tally.exists() else 0
        if is_blocked:
            write_atomically(tally, str(blocks + 1))
        else:
            tally.unlink(missing_ok=True)
    except (OSError, ValueError):
        # With no count to end the loop, one block is all that is safe.
        return not event.stop_hook_active
    return blocks < _MOST_BLOCKS_IN_A_ROW


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[: _LONGEST_LINE - 1]}…"
