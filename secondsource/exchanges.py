"""A check in which the calling agent reads. Its exchange is kept under the state folder between calls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from secondsource.agent.engines.caller.attempts import Attempt
from secondsource.agent.engines.caller.exchange import Exchange, Json, OpenRequest
from secondsource.agent.inputs import Caller
from secondsource.ledger import recorded
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report, sha256_of
from secondsource.tools.cache import digest
from secondsource.tools.files import PRIVATE, make_private_folder, write_atomically

if TYPE_CHECKING:
    from secondsource.checker import Checker

CheckAs = Callable[[Caller], Report]
"""Checks the text, for a caller."""

_LARGE = ("databases", "document")


class _Kept(BaseModel):
    exchange: Exchange = Exchange()
    shown: dict[str, str] = {}
    """For the digest of each long part that the agent has been given, the request that had it."""
    call: Json = {}
    """The tool call that began it."""
    runs: list[str] = []


class Conversation:
    """One text's exchange. Use `conversation` to open it."""

    def __init__(self, checker: "Checker", state: Path, text: str, kept: _Kept) -> None:
        self._checker, self._state, self._text, self.kept = checker, state, text, kept

    def begin(self, check: CheckAs, caller: Caller) -> Report:
        """Takes up an open exchange. After one that ended in a block, what was refused is asked again."""
        exchange = self.kept.exchange
        self.kept.shown, has_ended = {}, bool(exchange.answers) and not exchange.requests
        report = self.replayed(check, caller)
        if has_ended and report.decision != "ship":
            exchange.answers.clear()
            report = self.replayed(check, caller)
        return self.logged(report, caller)

    def answered(self, replies: Mapping[str, object], check: CheckAs, caller: Caller) -> Report:
        for request_id, reply in replies.items():
            self.kept.exchange.take(request_id, reply)
        report = self.replayed(check, caller)
        return report if self.kept.exchange.requests else self.logged(report, caller)

    def replayed(self, check: CheckAs, caller: Caller) -> Report:
        """The check with the answers at hand. It is not put in the audit log."""
        caller = replace(caller, is_logged=False)
        from secondsource.agent.engines.caller.engine import CallerSide

        reading, exchange = self._checker._caller_reading, self.kept.exchange
        exchange.requests.clear()
        if reading is None:
            return check(caller)
        ledger = partial(recorded, path=self._state / "questions.jsonl", shape=Attempt)
        side = CallerSide(exchange, self._state / "readings", ledger)
        report = check(replace(caller, reads=partial(reading.added, side=side)))
        if report.decision == "ship":
            # A person has approved what was open.
            exchange.requests.clear()
        return report

    def requests(self) -> list[Json]:
        """The open requests. A long part that an earlier one had is named, and not repeated."""
        return [self._shown(each) for each in sorted(self.kept.exchange.requests, key=lambda each: each.id)]

    def logged(self, report: Report, caller: Caller) -> Report:
        self._checker._publishing.log(report, self._text, caller.page, caller.writer)
        return report

    def _shown(self, request: OpenRequest) -> Json:
        def once(part: Any, name: str) -> Any:
            first = self.kept.shown.setdefault(digest(part), request.id)
            return part if first == request.id else f"{name} as in request {first}."

        body = dict(request.input)
        body |= {name: once(body[name], "The same") for name in _LARGE if name in body}
        if "evidence" in body:
            body["evidence"] = [once(each, each["id"]) for each in body["evidence"]]
        sections = request.instructions.split("\n# ")
        instructions = [once(each, each.partition("\n")[0].partition(". ")[0] + ":") for each in sections]
        return {
            "id": request.id,
            "instructions": "\n# ".join(instructions),
            "input": body,
            "reply_schema": _without_titles(request.reply_schema),
        }


@contextmanager
def conversation(checker: "Checker", state: Path, text: str) -> Iterator[Conversation]:
    """It is stored again unless an error is raised. Calls about one text take turns."""
    path = _path(state, text)
    try:
        make_private_folder(path.parent)
        lock = FileLock(f"{path}.lock", mode=PRIVATE).acquire()
    except OSError as error:
        raise InputError(
            f"Cannot write in {path.parent}: {error.strerror}. Name a writable folder with --state."
        ) from error
    with lock:
        opened = Conversation(checker, state, text, _read(path))
        yield opened
        if opened.kept.exchange.requests or opened.kept.exchange.answers:
            write_atomically(path, opened.kept.model_dump_json())


def as_last_read(checker: "Checker", state: Path, text: str, check: CheckAs, caller: Caller) -> Report:
    """The check with whatever an agent has read of the text before. Nothing is asked of anyone."""
    if not (state / "readings").is_dir():
        return check(caller)
    opened = Conversation(checker, state, text, _read(_path(state, text)))
    report = opened.replayed(check, caller)
    return opened.logged(report, caller) if caller.is_logged else report


def _path(state: Path, text: str) -> Path:
    return state / "exchanges" / f"{sha256_of(text)}.json"


def _read(path: Path) -> _Kept:
    """An exchange that cannot be read begins again. The questions that it tried are recorded apart."""
    try:
        return _Kept.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return _Kept()


def _without_titles(schema: Any) -> Any:
    if isinstance(schema, Sequence) and not isinstance(schema, str):
        return [_without_titles(each) for each in schema]
    if isinstance(schema, Mapping):
        return {key: _without_titles(value) for key, value in schema.items() if key != "title"}
    return schema
