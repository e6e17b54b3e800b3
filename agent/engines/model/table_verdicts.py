"""The verdict of an audited query on tables: its second path, its level and its diagnosis."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from secondsource.agent.engines.model.comparing import Comparison, compare
from secondsource.agent.engines.model.names import Names
from secondsource.agent.engines.model.outcomes import outcome_of
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.engines.model.query_verdicts import both_readings, verdict_of
from secondsource.agent.engines.model.tables import Tables
from secondsource.agent.verdicts import unsettled
from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.query.equivalence import Normalised, normalised
from secondsource.graphstore.query.lifting import lifted
from secondsource.graphstore.query.misquotes import misquotes
from secondsource.graphstore.query.query_guards import doubt
from secondsource.graphstore.query.restating import question
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion
from secondsource.schemas.verdict import Diagnosis, Level, PossibleReading, Reason, Receipt, Verdict

Produced = Sequence[str | None]
"""The producer's queries for a claim. None is one that was used but not given."""

_OWN_QUERY = "A query that is the producer's own, or may be, does not count."
_GIVE = "The tables give"


class TableVerdicts:
    """Good for one check."""

    def __init__(self, tables: Tables, names: Names, today: date) -> None:
        self._schema, self._names, self._today = tables.store.schema, names, today
        self._deriver = TableDeriver(tables.store, today)

    def verdict(self, query: Query, produced: Produced) -> Verdict:
        assert query.outcome is not None
        form, found = query.form, compare(query, query.outcome, self._names)
        paths = [(form.sql, query.outcome), *([(form.second, query.second)] if query.second else [])]
        receipts = [
            Receipt(path="sql", stance="context", source=query.database.source, query=sql, result=each.shown)
            for sql, each in paths
        ]
        written = TableAssertion(ask=Ask.VALUE, queries=tuple(sql for sql, _ in paths))
        typed, folds = self._folded(query, produced)
        verdict = verdict_of(query, found, self._names, [*receipts, *folds], _GIVE)
        verdict = verdict.model_copy(update={"assertions": (*typed, written)})
        is_alike = query.second is None or query.outcome.agrees_with(query.second)
        # A doubt does not matter if a query that it cannot touch gives the same.
        doubts = [doubt(sql, self._schema) for sql, _ in paths[: 1 + is_alike]]
        if doubts[0] and all(doubts):
            return unsettled(verdict, Reason.AMBIGUOUS, *doubts[0])
        if query.second and (second := compare(query, query.second, self._names)).state != found.state:
            readings = (*both_readings(query, found, form.second, second, _GIVE), *verdict.readings[1:])
            verdict = unsettled(verdict, Reason.AMBIGUOUS, "Its two queries give different results.")
            verdict = verdict.model_copy(update={"readings": readings})
        if verdict.level is Level.UNVERIFIED:
            return verdict.model_copy(
                update={"readings": tuple(self._described(e, query) for e in verdict.readings)}
            )
        barred = [each for each in receipts if self._is_the_producers(each.query, produced)]
        counted = [each for each in receipts if each not in barred]
        if not counted and not folds:
            return unsettled(verdict, Reason.CANNOT_PLAN, _OWN_QUERY, "Have it checked by another query.")
        shapes = {shape.outer if (shape := self._shape(each.query)) else None for each in counted}
        is_twice = is_alike and len(shapes) + bool(folds) > 1
        diagnosis = self._diagnosis(query, found, typed, produced) if found.state == "differs" else None
        stance = {"stance": verdict.receipts[0].stance}
        twice = Level.VERIFIED if found.state == "agrees" else Level.FALSE
        notes = [*[_OWN_QUERY] * bool(barred), *([diagnosis.explanation] if diagnosis else [])]
        return verdict.model_copy(
            update={
                "level": twice if is_twice else verdict.level,
                "receipts": (*(each.model_copy(update=stance) for each in [*counted, *folds]), *barred),
                "notes": (*verdict.notes, *notes),
                "diagnosis": diagnosis,
                "instead": verdict.instead if is_alike else (),
            }
        )

    def _described(self, reading: PossibleReading, query: Query) -> PossibleReading:
        """With the typed assertions that ask the same, and their words, if its query has them."""
        places = range(len(query.statement.results))
        typed = tuple(filter(None, (lifted(reading.query, at, self._schema) for at in places)))
        if not typed or len(typed) < len(places):
            return reading
        asked = " ".join(dict.fromkeys(question(each, self._schema) for each in typed))
        is_worded = reading.query == query.form.sql
        return reading.model_copy(
            update={"assertions": typed, "question": reading.question if is_worded else asked}
        )

    def _folded(self, query: Query, produced: Produced) -> tuple[list[TableAssertion], list[Receipt]]:
        """The results that are typed assertions too; and their folds, if those are all of the query."""
        assert query.outcome is not None
        results, typed, receipts = query.statement.results, [], list[Receipt]()
        for at, result in enumerate(results):
            assertion = lifted(query.form.sql, at, self._schema)
            fold = self._deriver.folded(assertion, produced) if assertion else None
            if assertion and fold and self._gives_the_same(fold[0], query, at):
                typed.append(assertion.model_copy(update={"answer": result.words}))
                receipts += fold[1]
        is_whole = len(typed) == len(results) and not query.outcome.tests_the_rest
        return typed, list(dict.fromkeys(receipts)) if is_whole else []

    def _gives_the_same(self, values: Sequence[object], query: Query, at: int) -> bool:
        assert query.outcome is not None
        try:
            folded = outcome_of([(each,) for each in values], [query.statement.results[at]], self._today)
        except Unanswerable:
            return False
        return folded.agrees_with(query.outcome.only(at))

    def _is_the_producers(self, sql: str, produced: Produced) -> bool:
        theirs = [None if each is None else self._shape(each) for each in produced]
        ours = self._shape(sql) if theirs else None
        return any(ours is None or other is None or ours.repeats(other) for other in theirs)

    def _shape(self, sql: str) -> Normalised | None:
        return normalised(sql, self._schema)

    def _diagnosis(
        self, query: Query, found: Comparison, typed: Sequence[TableAssertion], produced: Produced
    ) -> Diagnosis | None:
        wrong = {value.was for value in found.instead}
        for assertion in (each for each in typed if each.answer in wrong):
            if diagnosis := self._deriver.diagnose(assertion, produced):
                return diagnosis
        claimed = {result.words: result.covered for result in query.statement.results if result.amount}
        for value in found.instead:
            if value.direction in ("up", "down"):
                return Diagnosis(kind="flipped_direction", explanation="The direction is reversed.")
            if value.number and (amount := claimed.get(value.was)) and not amount.approximate:
                is_a_count = not amount.unit and value.number == Decimal(int(value.number))
                for _, kind, explanation in misquotes(value.number, amount, is_a_count):
                    return Diagnosis(kind=kind, explanation=explanation)
        return None
