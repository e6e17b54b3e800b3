"""One lane and one verdict for a claim, from its queries and its reading."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import cache

from secondsource.agent.engines.model.databases import Database, Graphs
from secondsource.agent.engines.model.graph_verdicts import graph_finding, on_both_paths, without_own_pages
from secondsource.agent.engines.model.names import Names
from secondsource.agent.engines.model.pages import pages_named
from secondsource.agent.engines.model.planning import Plan
from secondsource.agent.engines.model.questioning import Replies
from secondsource.agent.engines.model.statements import Statement
from secondsource.agent.engines.model.table_verdicts import TableVerdicts
from secondsource.agent.engines.model.tables import Tables
from secondsource.agent.verdicts import reconciled, side_of, unchecked, unsettled
from secondsource.schemas.claim import LaneName, Production
from secondsource.schemas.errors import EngineError, SecondsourceError
from secondsource.schemas.verdict import Level, Reason, Verdict

_NO_EVIDENCE = Verdict(level=Level.UNVERIFIED, reason=Reason.NOT_COVERED)


class Settler:
    """Make it once the model has been heard, since it looks then for pages that were edited meanwhile."""

    def __init__(
        self,
        databases: Sequence[Database],
        has_sources: bool,
        names: Names,
        today: date,
        partial_relations: Collection[str],
    ) -> None:
        self._names, self._has_sources, self._partial = names, has_sources, partial_relations
        self._on_tables = cache(lambda tables: TableVerdicts(tables, names, today))
        self._has_tables = any(isinstance(each, Tables) for each in databases)
        self._brains = [each.brain for each in databases if isinstance(each, Graphs) and each.brain]
        self._edited = [page for brain in self._brains for page in brain.edited()]

    def settle(
        self, statement: Statement, replies: Replies, made_by: Sequence[Production]
    ) -> tuple[LaneName, Verdict]:
        try:
            lane, verdict = self._settled(statement, replies, made_by)
        except SecondsourceError as error:
            return LaneName.DATA, unchecked(error)
        for ruling in replies.rulings:
            if isinstance(ruling, EngineError):
                return lane, unchecked(ruling)
            if not ruling.ok and verdict.level is not None:
                note = f"The audit found its words misread: {ruling.objection or 'it gave no reason.'}"
                return lane, unsettled(verdict, Reason.AMBIGUOUS, note)
        if why := self._why_outdated(statement, verdict):
            return lane, unchecked(why)
        return lane, verdict

    def _settled(
        self, statement: Statement, replies: Replies, made_by: Sequence[Production]
    ) -> tuple[LaneName, Verdict]:
        plan, finding, methods = replies.plan, replies.finding, {each.method for each in made_by}
        if plan and (plan.error or plan.has_failed):
            return LaneName.DATA, unchecked(plan.error or plan.fault)
        by_query, is_read_in = [], False
        for query in plan.queries if plan and not plan.fault else ():
            if isinstance(query.database, Tables):
                produced = [each.query for each in made_by if each.method == "sql"]
                by_query.append(self._on_tables(query.database).verdict(query, produced))
            elif finding:
                graph = graph_finding(query, query.database, self._names, self._partial)
                by_query.append(on_both_paths(graph, finding, methods))
                is_read_in = True
        read = without_own_pages(finding.verdict, methods) if finding and not is_read_in else None
        # Prose cannot pass a claim that the tables may refute.
        is_for_tables = plan and (
            not plan.queries or any(isinstance(q.database, Tables) for q in plan.queries)
        )
        if plan and plan.fault and self._has_tables and is_for_tables:
            return LaneName.DATA, read if read and side_of(read) in (0, 5) else _unplanned(plan)
        if by_query:
            verdict = reconciled([*by_query, *([read] if read else [])])
            is_prose = finding and not finding.is_data and _rests_on_quotes(verdict)
            return LaneName.SOURCE if is_prose else LaneName.DATA, verdict
        if finding and read:
            is_named = any(pages_named(brain, statement.text) for brain in self._brains)
            if finding.is_data or (is_named and not read.receipts):
                return LaneName.DATA, read
            return LaneName.SOURCE if self._has_sources else LaneName.WEB, read
        notes = (f"The data does not record it: {plan.obstacle}",) if plan else ()
        return LaneName.WEB, _NO_EVIDENCE.model_copy(
            update={"notes": notes, "unattested": statement.claim.answers}
        )

    def _why_outdated(self, statement: Statement, verdict: Verdict) -> str:
        """A page that was being saved may have been read in part, or not at all."""
        if not self._edited or verdict.level is None:
            return ""
        named = {slug for brain in self._brains for slug in pages_named(brain, statement.text)}
        quoted = {receipt.source for receipt in verdict.receipts}
        is_proved = side_of(verdict) == 2 and all(each.path != "graph" for each in verdict.receipts)
        used = (page for page in self._edited if page.slug in named or page.path in quoted or not is_proved)
        return next((page.message for page in used), "")


def _rests_on_quotes(verdict: Verdict) -> bool:
    return {each.path for each in verdict.receipts if each.stance != "context"} == {"source"}


def _unplanned(plan: Plan) -> Verdict:
    return Verdict(
        level=Level.UNVERIFIED,
        reason=Reason.CANNOT_PLAN,
        question=" ".join(query.form.question for query in plan.queries),
        notes=(f"No sound query was found in two tries. {plan.fault}",),
        cure="Say what is counted, or define the term under [tables] in secondsource.toml.",
    )
