"""Prints what became of each document of a `check`, as soon as the format allows."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from secondsource.cli.options import EvidenceOptions
from secondsource.cli.output import Format, as_markdown, show
from secondsource.cli.status import Status, failure

if TYPE_CHECKING:
    from secondsource.document_files import DocumentFile
    from secondsource.schemas.report import Report
    from secondsource.views.annotations import Annotated

_log = logging.getLogger(__name__)


class CheckFormat(StrEnum):
    TEXT = "text"
    MD = "md"
    JSON = "json"
    HTML = "html"
    SARIF = "sarif"
    GITHUB = "github"


@dataclass(frozen=True)
class Checked:
    name: str
    """As the command line gave it."""
    file: "DocumentFile"
    report: "Report"

    @property
    def status(self) -> Status:
        return Status[self.report.decision.upper()]


@dataclass(frozen=True)
class Failed:
    name: str
    status: Status
    error: str


Result = Checked | Failed


@dataclass(frozen=True)
class Printer:
    output: CheckFormat
    evidence: EvidenceOptions
    are_several: bool
    extract_only: bool

    def print(self, results: Iterable[Result]) -> list[Status]:
        done = []
        is_for_github = self.output in (CheckFormat.GITHUB, CheckFormat.SARIF)
        with _no_commands_in_logs() if is_for_github else nullcontext():
            for result in results:
                done.append(result)
                if isinstance(result, Failed) and self.output is not CheckFormat.GITHUB:
                    log_failure(result, self.are_several)
                self._print(result)
                sys.stdout.flush()
        if self.output is CheckFormat.SARIF:
            from secondsource.views.sarif import render_sarif

            print(json.dumps(render_sarif(list(map(_annotated, done))), indent=2))
        elif self.output is CheckFormat.GITHUB or (self.output is CheckFormat.TEXT and self.are_several):
            _print_decisions(done)
        return [result.status for result in done]

    def _print(self, result: Result) -> None:
        match self.output:
            case CheckFormat.SARIF:
                pass
            case CheckFormat.GITHUB:
                from secondsource.views.github import render_commands

                for command in render_commands(_annotated(result)):
                    print(command)
            case CheckFormat.JSON if self.are_several:
                print(json.dumps({"document": result.name} | _as_json(result)))
            case CheckFormat.MD if self.are_several:
                print(_titled_markdown(result))
            case _ if isinstance(result, Checked):
                self._print_report(result)

    def _print_report(self, result: Checked) -> None:
        if self.are_several:
            from secondsource.views.wording import one_line

            print(f"==> {one_line(result.file.name)} <==")
        if self.extract_only and self.output is CheckFormat.TEXT:
            from rich.console import Console

            from secondsource.views.terminal import render_claims

            Console().print(render_claims(result.report))
        else:
            show(result.report, result.file.text, result.name, Format(self.output), self.evidence)
        if self.are_several:
            print()


def log_failure(failed: Failed, are_several: bool) -> None:
    is_clear = not are_several or f" {failed.name}" in f" {failed.error}"
    _log.error("secondsource: %s%s", "" if is_clear else f"{failed.name}: ", failed.error)


def _as_json(result: Result) -> dict[str, object]:
    return result.report.model_dump(mode="json") if isinstance(result, Checked) else {"error": result.error}


def _titled_markdown(result: Result) -> str:
    from secondsource.views.markdown_syntax import code, escaped

    if isinstance(result, Failed):
        return f"# Not checked: {code(result.name)}\n\n{escaped(result.error)}\n"
    title, _, rest = as_markdown(result.report, result.file.text).partition("\n")
    return f"{title}: {code(result.name)}\n{rest}"


def _annotated(result: Result) -> "Annotated":
    from secondsource.views.annotations import Annotated

    if isinstance(result, Checked):
        return Annotated.of(result.report, result.file)
    return Annotated.failed(None if result.name == "-" else Path(result.name), result.error)


def _print_decisions(results: Iterable[Result]) -> None:
    from secondsource.views.github import plain_line

    for result in results:
        decision = result.status.name if isinstance(result, Checked) else "NOT CHECKED"
        print(f"{decision:<11}  {plain_line(result.name)}")


@contextmanager
def _no_commands_in_logs() -> Iterator[None]:
    """GitHub's runner reads commands from standard error too, where our logs quote file names and pages."""

    def defuse(record: logging.LogRecord) -> bool:
        from secondsource.views.github import plain_line

        record.msg, record.args = plain_line(record.getMessage()), ()
        return True

    handlers = list(logging.getLogger("secondsource").handlers)
    for handler in handlers:
        handler.addFilter(defuse)
    try:
        yield
    except Exception as error:
        status, message = failure(error)
        _log.error("secondsource: %s", message)
        raise typer.Exit(status.value) from error
    finally:
        for handler in handlers:
            handler.removeFilter(defuse)
