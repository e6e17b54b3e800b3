"""Where a review's text and reports come from: the file and the evidence, or else a stored run."""

import logging
from collections.abc import Sequence
from pathlib import Path

from secondsource.agent.claims.given import find_quote
from secondsource.agent.inputs import Caller
from secondsource.checker import Checker
from secondsource.cli.check import read_document
from secondsource.cli.options import EvidenceOptions, read_list
from secondsource.decisions import Decisions
from secondsource.exchanges import as_last_read
from secondsource.review.surroundings import Surroundings
from secondsource.runs import load_run, store_run
from secondsource.schemas.claim import Production
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report

_log = logging.getLogger(__name__)


class Rechecker:
    """The `Subject` of a review that was started from the command line."""

    def __init__(
        self, document: str, evidence: EvidenceOptions, lang: str | None, produced_by: Path | None
    ) -> None:
        if document == "-":
            raise InputError("Standard input cannot be reviewed. Give a file, or the id of a stored run.")
        self._document, self._evidence, self._lang = document, evidence, lang
        self._productions = read_list(produced_by, list[Production])
        self._open: tuple[Sequence[str], Checker] | None = None
        """The added sources, and the checker that holds them."""
        is_run = document in self._run_ids() and not Path(document).exists()
        self._run = load_run(evidence.state, document) if is_run else None
        self.name = document if is_run else str(Path(document).resolve())
        """What its decisions are kept under."""

    def read(self) -> str:
        return self._run.text if self._run else read_document(self._document)

    def check(self, text: str, added: Sequence[str]) -> Report:
        named = self._evidence
        if not (named.brain or named.db or named.source or named.record or named.web or named.profile):
            return self._stored(text, added)
        if self._open is None or self._open[0] != added:
            self.close()
            self._open = added, named.checker(*added)
        # Once a produced passage is edited its quote is gone. Its path is then barred for the whole text.
        productions = [
            each.model_copy(update={"quote": None})
            if each.quote and not find_quote(each.quote, text)
            else each
            for each in self._productions
        ]
        page = self._run.document if self._run else self._document
        checker = self._open[1]

        def check(caller: Caller) -> Report:
            return checker.check(
                text, today=named.day, lang=self._lang, produced_by=productions, _caller=caller
            )

        report = as_last_read(checker, named.state, text, check, Caller(page=page))
        store_run(named.state, report, text, page)
        return report

    def surroundings(self, added: Sequence[str]) -> Surroundings:
        named = self._evidence
        return Surroundings(named.brain or (), [*(named.source or ()), *added], named.record or ())

    def close(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None

    def _run_ids(self) -> list[str]:
        return sorted((path.stem for path in (self._evidence.state / "runs").glob("*.json")), reverse=True)

    def _stored(self, text: str, added: Sequence[str]) -> Report:
        state = self._evidence.state
        # A run does not say which added sources it drew on.
        if not (added or any(each.source for each in Decisions(state).history(self.name))):
            for run_id in [self._document, *self._run_ids()] if self._run else self._run_ids():
                run = load_run(state, run_id)
                if run.text == text:
                    _log.info("No evidence is named, so this is the stored run %s.", run_id)
                    return run.report
        raise InputError(
            "This needs a new check. Name the evidence with --brain, --db, --source, --record or --web."
        )
