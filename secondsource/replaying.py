"""Runs a report's receipts again against the evidence as it is now. The report itself is not trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NoReturn

from secondsource.agent.claims.quoting import still_quoted
from secondsource.agent.engines.local.derive.derivation import Deriver
from secondsource.agent.engines.model.outcomes import shown_rows
from secondsource.agent.inputs import Evidence
from secondsource.agent.protocols import Lane
from secondsource.graphstore.graph.building import RECORDS, graph_of_brain, graph_of_records
from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.tables.wide_store import open_named
from secondsource.schemas.assertion import Assertion
from secondsource.schemas.errors import InputError, QueryRefused, SecondsourceError, StoreError
from secondsource.schemas.report import Report
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.tools.files import read_text
from secondsource.tools.web.errors import FetchError

Status = Literal["holds", "changed", "skipped"]
Outcome = tuple[Status, str]
_HOLDS: Outcome = ("holds", "")


@dataclass(frozen=True)
class Replayed:
    claim: int
    path: str
    status: Status
    detail: str


def replay(
    report: Report, evidence: Evidence, lanes: Sequence[Lane], partial_relations: Sequence[str] = ()
) -> Iterator[Replayed]:
    """Receipts that are only context are left out, since no verdict rests on them."""
    derivers = [
        Deriver(reader.brain, reader, no_model, partial_relations)
        for reader in evidence.holdings.brains
        if reader.brain is not None
    ]
    written = _WrittenQueries(report, evidence)
    for claim in report.claims:
        replayer = _Replayer(claim, evidence, derivers, written)
        for receipt in claim.receipts:
            if receipt.stance != "context":
                yield Replayed(claim.number, receipt.path, *replayer.outcome(receipt, lanes))


class _WrittenQueries:
    """The queries that a model wrote. They run locked down, all of a store's at once."""

    def __init__(self, report: Report, evidence: Evidence) -> None:
        self._holdings = evidence.holdings
        self._receipts = {
            receipt for claim in report.claims for receipt in claim.receipts if _is_written(receipt, claim)
        }
        self._results = cache(self._run)

    def results(self, receipt: Receipt) -> list[str | StoreError]:
        """What its query gives now, in each store of its kind."""
        if receipt not in self._receipts:
            return []
        return [each[receipt.query] for each in self._results(_kind(receipt))]

    def _run(self, kind: str) -> list[dict[str, str | StoreError]]:
        held, timeout = self._holdings, TableSettings().timeout
        queries = sorted({each.query for each in self._receipts if _kind(each) == kind})
        if kind == "sql":
            results = [store.untrusted_results(queries) for store in held.stores]
        elif kind == RECORDS:
            records = [source for source in held.sources if source.kind == "record"]
            results = [graph_of_records(records).untrusted_results(queries, timeout)] if records else []
        else:
            graphs = (graph_of_brain(reader.brain) for reader in held.brains if reader.brain)
            results = [graph.untrusted_results(queries, timeout) for graph in graphs]
        shown = ([shown_rows(rows) if isinstance(rows, list) else rows for rows in each] for each in results)
        return [dict(zip(queries, each, strict=True)) for each in shown]


def _is_written(receipt: Receipt, claim: CheckedClaim) -> bool:
    if receipt.path == "graph":
        return bool(receipt.query) and not any(isinstance(each, Assertion) for each in claim.assertions)
    typed = (each for each in claim.assertions if isinstance(each, TableAssertion))
    return receipt.path == "sql" and any(receipt.query in each.queries for each in typed)


def _kind(receipt: Receipt) -> str:
    return RECORDS if receipt.source == RECORDS else receipt.path


class _Replayer:
    def __init__(
        self, claim: CheckedClaim, evidence: Evidence, derivers: Sequence[Deriver], written: _WrittenQueries
    ) -> None:
        self.claim, self.evidence, self.derivers, self.written = claim, evidence, derivers, written

    def outcome(self, receipt: Receipt, lanes: Sequence[Lane]) -> Outcome:
        try:
            if replayed := next(filter(None, (lane.replay(receipt) for lane in lanes)), None):
                return replayed
            if receipt.path == "web":
                return "skipped", "Pages are fetched only with --web."
            if receipt.path == "lane":
                return "skipped", f"{receipt.source} is a lane of your own. Replay it with its Checker."
            if receipt.path == "source":
                return self._in_a_source(receipt)
            if receipt.path == "edges":
                return "skipped", "Edges are given in Python or in a batch case, and cannot be named here."
            return self._in_a_page(receipt) if receipt.quote else self._asked_again(receipt)
        except (SecondsourceError, FetchError) as error:
            return "skipped", str(error)

    def _in_a_source(self, receipt: Receipt) -> Outcome:
        sources = self.evidence.holdings.sources
        name = Path(receipt.source).name
        named = [
            each for each in sources if name in (Path(other).name for other in (each.name, *each.copies))
        ]
        if not named:
            return "skipped", f"{receipt.source} was not given. Name it with --source or --record."
        return still_quoted(receipt, [" ".join(unit.quote for unit in source.units) for source in named])

    def _in_a_page(self, receipt: Receipt) -> Outcome:
        if not self.derivers:
            return "skipped", "No brain was given. Name it with --brain."
        folders = [deriver.brain.folder.resolve() for deriver in self.derivers]
        files = [(folder, (folder / receipt.source.replace("\0", "")).resolve()) for folder in folders]
        pages = [
            file for folder, file in files if file.is_relative_to(folder) and file.suffix in (".md", ".mdx")
        ]
        return still_quoted(receipt, [read_text(page) for page in pages if page.is_file()])

    def _asked_again(self, receipt: Receipt) -> Outcome:
        """A query that code wrote is not taken from the report, but compiled again from its assertion."""
        now = self.written.results(receipt)
        if receipt.result in now:
            return _HOLDS
        if receipt.source == RECORDS and not now:
            return "skipped", "Its records were not given. Name them with --record."
        is_of_tables = receipt.path in ("sql", "fold")
        stores, option = (
            (self.evidence.holdings.stores, "--db") if is_of_tables else (self.derivers, "--brain")
        )
        if not (stores or now):
            return "skipped", f"Its store was not given. Name it with {option}."
        again = [each for each in self._derived if each.path == receipt.path and each.query]
        same = [each.result for each in again if each.query == receipt.query]
        # The second computation has no query of its own to compare, only a description.
        results = [each.result for each in again] if receipt.path == "fold" else same
        if receipt.result in results:
            return _HOLDS
        if now and all(isinstance(each, StoreError) for each in now):
            return "changed" if isinstance(now[0], QueryRefused) else "skipped", str(now[0])
        same = [each for each in now if isinstance(each, str)] or same
        if not same:
            return "changed", f"“{self.claim.question}” no longer leads to the query in the report."
        return "changed", f"“{self.claim.question}” gave {receipt.result}, and now gives {' or '.join(same)}."

    @cached_property
    def _derived(self) -> list[Receipt]:
        today = self.evidence.reader.today
        receipts: list[Receipt] = []
        for assertion in self.claim.assertions:
            if isinstance(assertion, TableAssertion):
                open_named(self.evidence.holdings.stores, assertion.model_dump_json())
                for store in self.evidence.holdings.stores:
                    receipts += TableDeriver(store, today).derive(assertion).receipts
            else:
                receipts += (each for deriver in self.derivers for each in deriver.derive(assertion).receipts)
        return receipts


def no_model(lang: str = "en") -> NoReturn:
    """In place of the entailment model, which a replay never loads."""
    raise InputError("Reading this page again would take the entailment model. Run a new check.")
