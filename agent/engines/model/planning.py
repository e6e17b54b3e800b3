"""The model writes each claim's query blind. Code vets it and runs it, and an audit rules on it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from secondsource.agent.engines.model.asking import Answers, Asker, Json, Question, Task, filled
from secondsource.agent.engines.model.databases import Database
from secondsource.agent.engines.model.forms import Answer, PlanForm, QueryForm, RulingForm, WidePlanForm
from secondsource.agent.engines.model.guards import Guards
from secondsource.agent.engines.model.masking import ReadDocument
from secondsource.agent.engines.model.outcomes import Outcome, outcome_of
from secondsource.agent.engines.model.results import Result
from secondsource.agent.engines.model.statements import Statement
from secondsource.agent.engines.model.tables import Tables
from secondsource.agent.engines.model.wide_tables import Wanted, WideTables
from secondsource.graphstore.query.query_guards import fan_out_probes, holds_answer, refusal
from secondsource.graphstore.tables.store import Rows
from secondsource.schemas.errors import EngineError, StoreError, Unanswerable
from secondsource.tools.cache import digest
from secondsource.tools.text.words import spells
from secondsource.tools.values.quantities import find_quantities

PLANS = Task("claims", PlanForm, ("queries", "write_queries"), size=10)
WIDE_PLANS = Task("claims", WidePlanForm, (*PLANS.prompts, "more_tables"), size=10)
QUESTIONS = Task("questions", RulingForm, ("queries", "audit_questions"), size=3)

_DIFFER = "Its two queries give different results."
_NOTHING = "It gives no row, or an empty value. Check its conditions and the stored spellings."


@dataclass(eq=False)
class Query:
    statement: Statement
    database: Database
    form: QueryForm
    outcome: Outcome | None = None
    second: Outcome | None = None
    rival: Outcome | None = None


@dataclass(eq=False)
class Plan:
    """One try at a claim's queries."""

    statement: Statement
    queries: list[Query] = field(default_factory=list)
    obstacle: str = ""
    fault: str = ""
    """Why code or the audit turned it down."""
    doubt: str = ""
    """A reason to try again that is no bar to a last try."""
    error: str = ""
    """A failure, which leaves the claim unchecked."""
    has_failed: bool = False
    """The fault is that a query did not run."""
    wanted: dict[WideTables, Wanted] = field(default_factory=dict)
    rulings: list[Question[RulingForm]] = field(default_factory=list)

    def take_rulings(self, answers: Answers) -> None:
        for ruling in (answers[question] for question in self.rulings):
            if isinstance(ruling, EngineError):
                self.error = str(ruling)
            elif not ruling.ok:
                self.fault = f"The audit turned it down: {ruling.objection or 'it gave no reason.'}"


class Planner:
    """Nothing that it shows a model depends on a claimed result, or on whether a query matched one."""

    def __init__(
        self,
        text: ReadDocument,
        databases: Sequence[Database],
        asker: Asker,
        today: date,
        we: str,
        guards: Guards,
    ) -> None:
        self._guards = guards
        self._text, self._asker, self._today, self._we = text, asker, today, we
        self._databases = {database.name: database for database in databases}
        self._wide = [database for database in databases if isinstance(database, WideTables)]
        for database in self._wide:
            database.show_for([*map(self._passage, text.statements), *text.notes()])
        self._describe()

    def plan(
        self,
        statements: Iterable[Statement],
        need_a_second: Iterable[Statement],
        earlier: Sequence[Plan] = (),
    ) -> dict[Statement, Plan]:
        rejected, twice = {plan.statement: _rejection(plan) for plan in earlier}, set(need_a_second)
        self._show_more(earlier)
        questions, task = [], WIDE_PLANS if self._wide else PLANS
        for each in statements:
            shown = {"claim": each.masked, "results": each.masks, "needs a second": each in twice}
            shown["rejected"] = rejected.get(each)
            key = self._version, shown, self._text.notes()
            questions.append(Question(task, self._text.id_of(each), shown, key, each))
        answers = self._asker.ask(questions, self.background)
        plans = {each.about: self._plan(each.about, answers[each]) for each in questions}
        self._run([plan for plan in plans.values() if not plan.fault])
        for question in (
            each for each in questions if each.about in rejected and plans[each.about].has_failed
        ):
            # The claim ends unchecked, so the next check tries again.
            self._asker.forget(question)
        return plans

    def audit_questions(self, plans: Iterable[Plan]) -> list[Question[RulingForm]]:
        """Each plan keeps its own, for `take_rulings`."""
        has_tables = any(isinstance(database, Tables) for database in self._databases.values())
        for plan in (plans := [plan for plan in plans if not (plan.fault or plan.error)]):
            asked: list[Json] = [
                {"database": each.form.database, "question": each.form.question, "sql": each.form.sql}
                for each in plan.queries
            ]
            # What a graph does not record is left to its pages.
            asked += [{"obstacle": plan.obstacle}] if has_tables and not asked else []
            plan.rulings = [self._question(plan.statement, n, each) for n, each in enumerate(asked)]
        return [question for plan in plans for question in plan.rulings]

    def background(self, questions: Sequence[Question[Answer]]) -> Json:
        statements: list[Statement] = [question.about for question in questions]
        said = "\n".join([*(each.masked for each in statements), *self._text.notes()])
        return {
            "today": self._today.isoformat(),
            "we": self._we,
            "databases": self._profiles,
            "stored values": filled({name: each.named_in(said) for name, each in self._databases.items()}),
            "document": self._text.shown([each.sentence for each in statements], is_masked=True),
        }

    def _describe(self) -> None:
        self._profiles = {name: database.profile for name, database in self._databases.items()}
        self._version = digest(self._profiles, self._we, self._today.isoformat())

    def _passage(self, statement: Statement) -> str:
        return f"{statement.masked} {self._text.masked_quote(statement)}"

    def _show_more(self, earlier: Sequence[Plan]) -> None:
        for database in self._wide:
            database.show_more([plan.wanted[database] for plan in earlier if database in plan.wanted])
            self._describe()

    def _hold_to_shown(self, plan: Plan, asked: Sequence[str]) -> None:
        """Turns down a plan that asks for more tables, or that a table which was not shown could overturn."""
        for database in self._wide:
            queries = [each.form.sql for each in plan.queries if each.database is database]
            plan.wanted[database] = database.wanted_for(queries, self._passage(plan.statement), asked)
            plan.fault = plan.wanted[database].fault or plan.fault

    def _question(self, statement: Statement, number: int, asked: Json) -> Question[RulingForm]:
        shown = {
            "quote": self._text.masked_quote(statement),
            "claim": statement.masked,
            "results": statement.masks,
            "beside": [each.masked for each in self._text.beside(statement)],
            **asked,
        }
        key = self._version, shown, self._text.context(statement.sentence)
        return Question(QUESTIONS, self._text.id_of(statement) + "'" * number, shown, key, statement)

    def _plan(self, statement: Statement, form: PlanForm | EngineError) -> Plan:
        if isinstance(form, EngineError):
            return Plan(statement, error=str(form))
        plan = Plan(statement, obstacle=form.obstacle or "No reason was given.")
        for query in form.queries:
            if (database := self._databases.get(query.database)) is None:
                plan.fault = f"There is no database named {query.database}."
                continue
            plan.fault = plan.fault or self._refusal(query.sql, statement, database)
            # The other two never earn a pass, so they can simply be dropped.
            unfit = [
                name
                for name, sql in (("second", query.second), ("rival", query.rival))
                if sql and self._refusal(sql, statement, database)
            ]
            plan.queries.append(Query(statement, database, query.model_copy(update=dict.fromkeys(unfit, ""))))
            plan.fault = plan.fault or self._guards.query_fault(plan.queries[-1], self._text)
        self._hold_to_shown(plan, form.more if isinstance(form, WidePlanForm) else ())
        return plan

    def _refusal(self, sql: str, statement: Statement, database: Database) -> str:
        seen = " ".join([statement.masked, *self._text.context(statement.sentence)])
        return why_refused(sql, statement.results, seen, database)

    def _run(self, plans: Sequence[Plan]) -> None:
        wanted: defaultdict[Database, list[str]] = defaultdict(list)
        probes: dict[Query, list[tuple[str, str]]] = {}
        for query in (query for plan in plans for query in plan.queries):
            database, form = query.database, query.form
            schema = database.store.schema if isinstance(database, Tables) else None
            probes[query] = fan_out_probes(form.sql, schema) if schema else []
            wanted[database] += filter(None, [form.sql, form.second, form.rival, *dict(probes[query])])
        results = {each: dict(zip(sqls, each.run(sqls), strict=True)) for each, sqls in wanted.items()}
        for plan in plans:
            for query in plan.queries:
                self._take(plan, query, results[query.database], probes[query])

    def _take(
        self,
        plan: Plan,
        query: Query,
        results: Mapping[str, Rows | StoreError],
        probes: list[tuple[str, str]],
    ) -> None:
        def outcome(sql: str) -> Outcome | Unanswerable | StoreError:
            if isinstance(rows := results.get(sql, StoreError()), StoreError):
                return rows
            try:
                found = outcome_of(rows, plan.statement.results, self._today)
            except Unanswerable as error:
                return error
            return Unanswerable(fault) if (fault := self._guards.outcome_fault(found)) else found

        first, second, rival = map(outcome, (query.form.sql, query.form.second, query.form.rival))
        if not isinstance(first, Outcome):
            # The planner is shown no path or address.
            failure = str(first).replace(query.database.source, query.database.name)
            plan.fault = self._guards.failure_shown(failure)
            plan.has_failed = isinstance(first, StoreError)
            return
        for probe, fault in probes:
            if isinstance(rows := results[probe], list) and any((row[0] or 0) > 1 for row in rows):
                plan.fault = fault
        if isinstance(query.database, Tables) and not plan.fault:
            plan.fault = query.database.metric_fault(query.form.sql, plan.statement.masked)
        query.outcome = first
        query.second = second if isinstance(second, Outcome) else None
        query.rival = rival if isinstance(rival, Outcome) else None
        if query.second and not first.agrees_with(query.second):
            plan.doubt = _DIFFER
        elif first.is_empty and isinstance(query.database, Tables):
            plan.doubt = _NOTHING


def why_refused(sql: str, results: Sequence[Result], seen: str, database: Database) -> str:
    """Why a query for these results is not run. `seen` is the wording around them. Empty if it may be."""
    stated = {figure.value for figure in find_quantities(seen)}
    numbers = {each.amount.value for each in results if each.amount} - stated
    names = [name for each in results for name in each.names if not spells(seen, name)]
    if holds_answer(sql, numbers, names):
        return "The query has a guess at a result written into it."
    return refusal(sql, database.tables)


def _rejection(plan: Plan) -> Json:
    earlier = [filled({"sql": each.form.sql, "second": each.form.second}) for each in plan.queries]
    return filled({"queries": earlier, "reason": plan.fault or plan.doubt})
