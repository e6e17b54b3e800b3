"""Answers an agent's tool calls, within the limits that the tool's owner has set."""

import json
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Protocol

from secondsource.agent.inputs import Caller
from secondsource.checker import Checker
from secondsource.document_files import DocumentFile
from secondsource.exchanges import CheckAs, Conversation, conversation
from secondsource.inbox import outcome_of
from secondsource.recording import How, login, record_draft
from secondsource.runs import load_run
from secondsource.schemas.errors import InputError, SecondsourceError
from secondsource.schemas.report import Report
from secondsource.tool import answers
from secondsource.tool.attempts import with_earlier_attempts
from secondsource.tool.definitions import CALLS, FactCheck, FactCheckAnswer, OwnSource, RunDetails, RunStatus
from secondsource.tools.documents.sources.load import load_sources
from secondsource.tools.limits import enforce_nesting
from secondsource.validation import validated

_log = logging.getLogger(__name__)
_Progress = Callable[[str], None]


def _unheard(stage: str) -> None:
    """For a caller that does not follow the progress."""


class ToolUse(Protocol):
    """A tool_use block of the Anthropic SDK."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def input(self) -> object: ...


class FactCheckTool:
    """`fact_check` and its helpers, over a checker whose evidence and profile the agent cannot change.

    Args:
        readable: The folders from which the agent may name a draft or a source. By default, none.
        own_sources: True lets sources of its own pass a claim, and False refuses them. By default, where
            the checker has evidence, what only they bear out goes to a person. They never outvote it.
        editorial: Whether its editorial marks count.
        reader: False forbids it to read its own text where no model is configured, as the setting
            `caller_reads` does.
        today: The day that "now" means. By default, the day of each call.
        who: The agent's name, for the operators' inbox.
    """

    def __init__(
        self,
        checker: Checker,
        *,
        readable: Sequence[str | os.PathLike[str]] = (),
        own_sources: bool | None = None,
        editorial: bool = False,
        reader: bool | None = None,
        today: date | None = None,
        who: str = "",
    ) -> None:
        self._checker, self._state = checker, checker.state or Path(".secondsource")
        self._readable = [Path(folder).resolve() for folder in readable]
        self._own_sources, self._editorial, self._today = own_sources, editorial, today
        self._who = who.strip() or f"an agent of {login()}".removesuffix(" of ")
        self._may_read = reader is not False
        self._runs: set[str] = set()
        for folder in self._readable:
            if not folder.is_dir():
                raise InputError(f"{folder} is not a folder. Name one that the agent may read.")

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """For `tools=` in the Anthropic SDK."""
        return [call.definition() for call in CALLS.values()]

    def handle(self, block: ToolUse) -> dict[str, Any]:
        """The tool_result block for a tool_use block. A failure is told to the agent."""
        answer = self.reply(block.name, block.input)
        result = {"type": "tool_result", "tool_use_id": block.id}
        if isinstance(answer, str):
            return result | {"content": answer, "is_error": True}
        return result | {"content": as_text(answer)}

    def reply(self, name: str, arguments: object, progress: _Progress = _unheard) -> answers.Answer | str:
        """As `call`, but a failure comes back as its message."""
        try:
            return self.call(name, arguments, progress)
        except SecondsourceError as error:
            return str(error)
        except Exception as error:
            _log.exception("Internal error in %s (%s: %s)", name, type(error).__name__, error)
            return f"Internal error ({type(error).__name__}). Do not ship the text, and tell the user."

    def call(self, name: str, arguments: object, progress: _Progress = _unheard) -> answers.Answer:
        """The answer of the tool with this name. `progress` is told each stage of a check."""
        if name not in CALLS:
            raise InputError(f'There is no tool "{name}". Choose one of {", ".join(CALLS)}.')
        enforce_nesting(arguments, name)
        call = validated(CALLS[name], arguments or {}, name)
        if isinstance(call, FactCheck):
            return self._fact_check(call, progress)
        if isinstance(call, FactCheckAnswer):
            return self._answer(call, progress)
        if isinstance(call, RunStatus):
            return self._status(call)
        return self._details(call) if isinstance(call, RunDetails) else self._checker.describe()

    def _fact_check(self, call: FactCheck, progress: _Progress) -> answers.Answer:
        if bool(call.text) == bool(call.path):
            raise InputError("Give the draft as either text or path.")
        call.enforce_limits()
        text = call.text or DocumentFile.read(self._allowed(call.path)).text
        check, caller = self._prepared(call, text, progress)
        if not (self._may_read and self._checker._caller_reading):
            return self._summary(check(caller), text, call)
        with conversation(self._checker, self._state, text) as opened:
            opened.kept.call = call.model_dump(mode="json")
            return self._summary(opened.begin(check, caller), text, call, opened)

    def _answer(self, call: FactCheckAnswer, progress: _Progress) -> answers.Answer:
        call.enforce_limits()
        closed = InputError(f'Run "{call.run[:80]}" has no open requests. Call fact_check again.')
        if not (self._may_read and self._checker._caller_reading and call.run):
            raise closed
        text = load_run(self._state, call.run).text
        with conversation(self._checker, self._state, text) as opened:
            if call.run not in opened.kept.runs or not opened.kept.exchange.requests:
                raise closed
            first = validated(FactCheck, opened.kept.call, "The stored exchange")
            report = opened.answered(call.answers, *self._prepared(first, text, progress))
            return answers.interim(self._summary(report, text, first, opened))

    def _prepared(self, call: FactCheck, text: str, progress: _Progress) -> tuple[CheckAs, Caller]:
        if call.sources and self._own_sources is False:
            raise InputError("This tool's owner allows no sources of your own. Leave them out.")
        specs = [self._spec(source, number) for number, source in enumerate(call.sources, 1)]
        claims = with_earlier_attempts(call.claims, self._state)

        def check(caller: Caller) -> Report:
            # Naming the paths that made a claim takes them from the check, which could hide a refutation.
            by_sql = [each for each in call.produced_by if each.method == "sql"]
            return self._checker.check(
                text, today=self._today, produced_by=by_sql, claims=claims, _caller=caller
            )

        return check, Caller(
            sources=load_sources(specs) if specs else (),
            are_sources_trusted=bool(self._own_sources),
            may_mark_editorial=self._editorial,
            progress=progress,
            page=call.path,
            writer="agent",
        )

    def _summary(
        self, report: Report, text: str, call: FactCheck, opened: Conversation | None = None
    ) -> answers.Answer:
        how = How(
            self._today, None, [each for each in call.produced_by if each.method == "sql"], self._editorial
        )
        name, file = call.name or call.path, self._allowed(call.path) if call.path else None
        run = record_draft(self._checker, self._state, report, text, how, name, file, self._who).stem
        self._runs.add(run)
        if opened:
            opened.kept.runs.append(run)
        return answers.summary(report, text, run, opened.requests() if opened else ())

    def _status(self, call: RunStatus) -> answers.Answer:
        run = load_run(self._state, call.run) if call.run else None
        # The state folder may hold other people's documents.
        if run is None or not run.is_from_a_tool:
            raise InputError(f'No tool call has made the run "{call.run[:80]}". Check the text again.')
        return answers.status(outcome_of(self._state, run))

    def _details(self, call: RunDetails) -> answers.Answer:
        # The state folder may hold other people's documents.
        if call.run not in self._runs:
            raise InputError(f'This tool has made no run "{call.run}". Check the text again.')
        run = load_run(self._state, call.run)
        if call.claim is None:
            return answers.findings(run.report, run.text, call.skip)
        return answers.claim(run.report, call.claim)

    def _spec(self, source: OwnSource, number: int) -> Mapping[str, object]:
        if bool(source.text) == bool(source.path):
            raise InputError(f"Give source {number} as either text or path.")
        name = f"{source.name or source.path or f'source {number}'} (from the caller)"
        if source.path:
            return {"name": name, "path": self._allowed(source.path)}
        return {"name": name, "text": source.text}

    def _allowed(self, path: str) -> Path:
        """A link is followed first, and the answer does not show whether a file outside exists."""
        for folder in self._readable if "\0" not in path else ():
            # Unlike these two, `Path` raises on a loop of links and on a name that is too long.
            file = Path(os.path.realpath(folder / path))
            if any(map(file.is_relative_to, self._readable)) and os.path.isfile(file):  # noqa: PTH113
                return file
        where = ", ".join(map(str, self._readable)) or "none"
        raise InputError(f"{path[:200]!r} is no file in a readable folder ({where}). Pass its text instead.")


def as_text(answer: answers.Answer) -> str:
    return json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
