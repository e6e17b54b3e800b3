"""One check by the model engine, step by step. A report of up to 50 claims takes at most six requests."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from secondsource.agent.claims.given import productions_of
from secondsource.agent.engines.model.asking import Asker, Json, Question, Task
from secondsource.agent.engines.model.cases import case_of_statement
from secondsource.agent.engines.model.cross_check import find_names, leftovers
from secondsource.agent.engines.model.databases import Database
from secondsource.agent.engines.model.document import Document, Sentence
from secondsource.agent.engines.model.extraction import Extractor, Reading
from secondsource.agent.engines.model.forms import Answer, LeftoverForm, RulingForm
from secondsource.agent.engines.model.guards import Guards
from secondsource.agent.engines.model.library import Library
from secondsource.agent.engines.model.masking import ReadDocument
from secondsource.agent.engines.model.names import Names
from secondsource.agent.engines.model.planning import QUESTIONS, Plan, Planner
from secondsource.agent.engines.model.reading import READ, READINGS, Case, Finding, Judge
from secondsource.agent.engines.model.statements import Statement
from secondsource.agent.engines.model.values import value_questions
from secondsource.agent.inputs import Request
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.errors import EngineError

LEFTOVERS = Task("leftovers", LeftoverForm, ("claims", "audit_leftovers"), size=1)


@dataclass
class Replies:
    """All that the model and the evidence said of one claim."""

    plan: Plan | None = None
    finding: Finding | None = None
    rulings: list[RulingForm | EngineError] = field(default_factory=list)
    """On what its words were taken to mean."""


class Questioning:
    def __init__(
        self, request: Request, document: Document, asker: Asker, reader: Reader, we: str, guards: Guards
    ) -> None:
        """Reads the text into claims, which is the first request."""
        self._request, self.asker, self._today, self._we = request, asker, reader.today, we
        self._guards, self._extractor = guards, Extractor(document, asker, reader.today, request.lang, we)
        wanted = list(filter(guards.is_read, document.sentences))
        self.text = ReadDocument(document, self._extractor.read(wanted))
        self.names = Names()
        found = find_names([each.text for each in wanted], reader.english.nlp, request.lang)
        self._found_names = dict(zip(wanted, found, strict=True))

    def forget(self, sentence: Sentence) -> None:
        """The next check asks afresh all that concerned this sentence."""
        self._extractor.forget(sentence)
        for question in self.asker.asked:
            about = question.about.about if isinstance(question.about, Case) else question.about
            if (about.sentence if isinstance(about, Statement) else about) is sentence:
                self.asker.forget(question)

    def ask_about_claims(
        self, databases: Sequence[Database], library: Library, travels: bool
    ) -> dict[Statement, Replies]:
        """`travels` says that the claims may go on to the web, or to the caller's sources."""
        planner = Planner(self.text, databases, self.asker, self._today, self._we, self._guards)
        judge = Judge(library, self._today, self._request.lang, self._we, self._guards)
        background = partial(self._background, planner, judge)

        plans = self._plan(planner, self.text.statements) if databases else {}
        self.audit(planner, list(plans.values()))
        failed = [plan for plan in plans.values() if plan.fault or plan.doubt]
        again = [*(plan.statement for plan in failed), *(e for e in self.text.statements if e not in plans)]
        second_plans = self._plan(planner, again, failed) if databases else {}
        plans |= second_plans

        # From here on, requests show claims unmasked, so nothing more is planned.
        queries = [each for plan in plans.values() if not plan.fault for each in plan.queries]
        cases = list(map(self._case, self.text.statements)) if library else []
        first_readings = judge.first_questions(cases)
        answers = self.asker.ask([*first_readings, *self.names.questions(queries)], background)

        compared = {query.statement for query in queries}
        values = [
            question
            for each in self.text.statements
            for question in value_questions(self.text, each, each in compared, travels)
        ]
        readings = judge.second_questions(first_readings, answers)
        rulings = [*planner.audit_questions(second_plans.values()), *self.names.confirmations(answers)]
        answers = self.asker.ask([*rulings, *readings, *values], background)
        for plan in second_plans.values():
            plan.take_rulings(answers)
        judge.take(readings, answers)
        self.names.take_confirmations(answers)

        replies: dict[Statement, Replies] = {each: Replies(plans.get(each)) for each in self.text.statements}
        for statement, case in zip(replies, cases, strict=False):
            replies[statement].finding = judge.finding(case)
        for question in values:
            replies[question.about].rulings.append(answers[question])
        return replies

    def audit(self, planner: Planner | None = None, plans: Sequence[Plan] = ()) -> None:
        """The masked audit: of the queries, and of the words that no claim covers. It may add claims."""
        text, lang = self.text, self._request.lang
        left = []
        for sentence, words in leftovers(text.readings, self._found_names, self._today, lang):
            claimed = [each.masked for each in text.readings[sentence].statements]
            shown = {"claimed": claimed, "left over": words}
            key = text.masked(sentence), shown, text.context(sentence), self._we
            left.append(Question(LEFTOVERS, sentence.id, shown, key, sentence, partial(self._fits, sentence)))
        questions = planner.audit_questions(plans) if planner else []
        answers = self.asker.ask([*questions, *left], partial(self._background, planner, None))
        for plan in plans:
            plan.take_rulings(answers)
        for question in left:
            reading, form = text.readings[question.about], answers[question]
            if isinstance(form, EngineError):
                reading.error = str(form)
            elif faults := reading.add(form.claims, question.about, self._today, lang):
                reading.error = f"The model's claim does not fit it: {faults[0]}"
            elif reading.is_misread and not form.claims:
                reading.error = "The model gave a claim that does not fit it, and no other."

    def _fits(self, sentence: Sentence, form: LeftoverForm) -> bool:
        faults = Reading().add(form.claims, sentence, self._today, self._request.lang)
        return not faults and bool(form.claims or not self.text.readings[sentence].is_misread)

    def _plan(
        self, planner: Planner, statements: Sequence[Statement], earlier: Sequence[Plan] = ()
    ) -> dict[Statement, Plan]:
        request = self._request
        made_by = productions_of([each.claim for each in statements], request.produced_by, request.text)
        by_sql = [each for each in statements if any(one.method == "sql" for one in made_by[each.claim])]
        return planner.plan(statements, by_sql, earlier)

    def _case(self, statement: Statement) -> Case:
        names = self._found_names[statement.sentence]
        return case_of_statement(statement, self.text, names, self._today, self._request.lang)

    def _background(
        self, planner: Planner | None, judge: Judge | None, batch: Sequence[Question[Answer]]
    ) -> Json:
        by_task: defaultdict[Task[Answer], list[Question[Answer]]] = defaultdict(list)
        for question in batch:
            by_task[question.task].append(question)
        read = by_task[READ] + by_task[READINGS]
        sentences: list[Sentence] = [
            *(each.about for each in by_task[LEFTOVERS]),
            *(each.about.sentence for each in by_task[QUESTIONS]),
            *(each.about.about.sentence for each in read),
        ]
        background: Json = {"today": self._today.isoformat(), "we": self._we} if sentences else {}
        if planner and by_task[QUESTIONS]:
            background |= planner.background(by_task[QUESTIONS])
        if judge and read:
            background |= judge.background(read)
        background.pop("document", None)
        return background | (
            {"document": self.text.shown(sentences, is_masked=not read)} if sentences else {}
        )
