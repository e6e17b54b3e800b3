"""The folder that holds a run: what was run, an outcome a line, the figures and the page."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice, takewhile, tee
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from secondsource.evals.suites.case import Check, Outcome, Question, parsed
from secondsource.evals.suites.page import render_page
from secondsource.evals.suites.reading import Suite
from secondsource.evals.suites.scoring import Scores
from secondsource.schemas.base import Value
from secondsource.schemas.errors import InputError
from secondsource.tools.files import PRIVATE, make_private_folder, open_log, read_text, write_atomically

_START_AGAIN = "Name another folder with --out, or replace the run with --restart."


class Run(Value):
    version: Literal[1] = 1
    suite: str
    cases: int
    sha256: str
    """Of the cases."""
    setup: dict[str, str]
    """All else that bears on a verdict, such as the engine and a digest of the settings."""

    @classmethod
    def of(cls, suite: Suite, setup: Mapping[str, str], out: Path | None = None) -> "Run":
        survey = suite.survey
        whole = {**setup, "evidence": _stamp(survey.paths, out)}
        return cls(suite=suite.name, cases=survey.size, sha256=survey.sha256, setup=whole)

    def differences(self, other: "Run") -> list[str]:
        mine, theirs = ({"suite": run.sha256, **run.setup} for run in (self, other))
        return [name for name in mine | theirs if mine.get(name) != theirs.get(name)]


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.page = folder / "report.html"
        self._run, self._outcomes = folder / "run.json", folder / "outcomes.jsonl"
        self._summary = folder / "summary.json"

    @property
    def run(self) -> Run:
        if not self._run.is_file():
            raise InputError(f"{self.folder} holds no run. Give a folder that `eval run` wrote.")
        return parsed(
            Run,
            read_text(self._run),
            str(self._run),
            f"It is damaged, or is from a later release. {_START_AGAIN}",
        )

    def __iter__(self) -> Iterator[Outcome]:
        for number, line in enumerate(self._whole_lines(), 1):
            yield parsed(Outcome, line, f"{self._outcomes}, line {number}", _START_AGAIN)

    def __len__(self) -> int:
        return sum(1 for _ in self._whole_lines())

    def complete(
        self,
        suite: Suite,
        run: Run,
        check: Check,
        *,
        restart: bool = False,
        on_progress: Callable[[int], None] = lambda done: None,
    ) -> Scores:
        """Checks the cases that have no outcome yet, then writes the figures and the page.

        Where the checker itself failed on a case, as on a full disk, it goes on from that case.
        """
        with self._held():
            self._begin(run, restart)
            done = sum(1 for _ in takewhile(lambda outcome: not outcome.checker_failed, self))
            on_progress(done)
            with open_log(self._outcomes) as file:
                file.truncate(sum(map(len, islice(self._whole_lines(), done))))
                for outcome in _outcomes(suite, check, done) if done < run.cases else ():
                    file.write(outcome.model_dump_json().encode() + b"\n")
                    file.flush()
                    done += 1
                    on_progress(done)
            scores = Scores(self)
            write_atomically(self._summary, json.dumps(self.summary(scores), indent=2) + "\n")
            write_atomically(self.page, render_page(run.suite, run.setup, scores, self))
        return scores

    def summary(self, scores: Scores) -> dict[str, Any]:
        return scores.lead() | self.run.model_dump() | scores.as_json()

    def _begin(self, run: Run, restart: bool) -> None:
        if restart or not self._run.exists():
            results = (self._outcomes, self._summary, self.page)
            if not self._holds_a_run() and (other := next(filter(Path.exists, (*results, self._run)), None)):
                raise InputError(f"{other} is not from `eval run`. Name another folder with --out.")
            for path in results:
                path.unlink(missing_ok=True)
            write_atomically(self._run, run.model_dump_json(indent=2) + "\n")
        elif changed := self.run.differences(run):
            raise InputError(f"The run in {self.folder} differs in its {', '.join(changed)}. {_START_AGAIN}")

    def _holds_a_run(self) -> bool:
        """Even a damaged one. A run.json with no outcomes beside it may be anyone's."""
        try:
            return self._run.exists() and (self._outcomes.exists() or bool(self.run))
        except InputError:
            return False

    def _whole_lines(self) -> Iterator[bytes]:
        """A run that was killed may have left half of its last line."""
        if self._outcomes.exists():
            with self._outcomes.open("rb") as file:
                yield from (line for line in file if line.endswith(b"\n"))

    @contextmanager
    def _held(self) -> Iterator[None]:
        try:
            make_private_folder(self.folder)
            with FileLock(self.folder / ".lock", timeout=0, mode=PRIVATE):
                yield
        except Timeout as error:
            raise InputError(f"Another run is writing to {self.folder}. Wait, or change --out.") from error
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.folder}: {error.strerror}. Mend that and run again, or change --out."
            ) from error


def _outcomes(suite: Suite, check: Check, skipped: int) -> Iterator[Outcome]:
    asked, labelled = tee(islice(suite, skipped, None))
    questions = (
        Question(
            {"id": number} | case.visible(), suite.folder, f"Case {number}", case.checkworthy is not None
        )
        for number, case in enumerate(asked, skipped + 1)
    )
    for case, answer in zip(labelled, check(questions), strict=True):
        yield Outcome(**dict(answer), case=case.labels(), evidence=tuple(case.excerpts()))


def _stamp(paths: Iterable[Path], out: Path | None) -> str:
    """It changes when a file of the evidence does. The results may lie among them."""
    digest, ours = hashlib.sha256(), out and out.resolve()
    for path in sorted(map(Path.resolve, paths)):
        for file in _files(path, ours):
            if file.is_file():
                status = file.stat()
                digest.update(ascii((file.name, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:12]


def _files(path: Path, skipped: Path | None) -> Iterator[Path]:
    yield path
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if name[0] != "." and Path(folder, name) != skipped)
        yield from (Path(folder, name) for name in sorted(names) if name[0] != ".")
