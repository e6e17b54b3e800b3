"""Derives an assertion about tables on two paths, and gives the verdict."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Literal

from secondsource.graphstore.query.amounts import Comparison
from secondsource.graphstore.query.doubts import require_sure_plan
from secondsource.graphstore.query.expressions import DatePart
from secondsource.graphstore.query.fold import SMALL_TABLE, Fold, TooManyPartials
from secondsource.graphstore.query.judging import Judge, Side
from secondsource.graphstore.query.periods import year_and_place
from secondsource.graphstore.query.plan import Plan
from secondsource.graphstore.query.restating import assumptions, question
from secondsource.graphstore.query.results import Group, Result, Scalar, Unsettled, agree
from secondsource.graphstore.query.sides import Sides
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.edit import TrueValue
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion
from secondsource.schemas.verdict import Diagnosis, Level, Reason, Receipt, Stance, Verdict

# Most checks have no SQL but our own, so the modules that parse SQL are imported when they are needed.
if TYPE_CHECKING:
    from secondsource.graphstore.query.equivalence import Normalised

_LEVELS = {
    (True, 2): Level.VERIFIED,
    (True, 1): Level.LIKELY_ACCURATE,
    (False, 1): Level.LIKELY_INACCURATE,
    (False, 2): Level.FALSE,
}
_REWORD = "Reword the claim in the tables' own terms, or define its terms in secondsource.toml."


@dataclass(frozen=True)
class _Path:
    name: Literal["sql", "fold"]
    sides: Sequence[Side]
    barred: str = ""
    """Why it does not count, if it does not."""


class TableDeriver:
    """Derives assertions from one store. It keeps their results, so make one for each check."""

    def __init__(self, store: Store, today: date, small_table: int = SMALL_TABLE) -> None:
        self.store, self.today = store, today
        self._sides, self._fold = Sides(store), Fold(store, small_table)
        self._written: dict[str, Result] = {}
        self._shapes: dict[str, Normalised | None] = {}

    def derive(self, assertion: TableAssertion, produced: Sequence[str | None] = ()) -> Verdict:
        """The verdict on an assertion.

        `produced` holds the producer's SQL for the claim. None is SQL that was used but not given.
        """
        verdict = Verdict(level=Level.UNVERIFIED, assertions=(assertion,))
        try:
            assertion = self._sides.as_meant(assertion)
            plans = self._sides.plans(assertion)
            asked = {"question": question(assertion, self.store.schema), "assumptions": assumptions(plans)}
            verdict = verdict.model_copy(update=asked)
            for plan in plans:
                require_sure_plan(plan, self.store.schema)
            paths = self._paths(assertion, produced)
            verdict = verdict.model_copy(update={"receipts": self._receipts(assertion, paths, "context")})
            return verdict.model_copy(update=self._decided(assertion, paths))
        except Unanswerable as error:
            reason, cure = (
                (error.reason, error.cure) if isinstance(error, Unsettled) else (Reason.CANNOT_PLAN, _REWORD)
            )
            return verdict.model_copy(update={"reason": reason, "notes": (str(error),), "cure": cure})

    def diagnose(self, assertion: TableAssertion, produced: Sequence[str | None] = ()) -> Diagnosis | None:
        """The slip that would yield a refuted answer, if there is a likely one."""
        from secondsource.graphstore.query.diagnosis import diagnose

        return diagnose(assertion, produced, self._sides, self.today)

    def folded(
        self, assertion: TableAssertion, produced: Sequence[str | None] = ()
    ) -> tuple[list[Scalar], tuple[Receipt, ...]] | None:
        """The values that the fold alone gives, with its receipts. None if it gives none, or does not count.

        A share is in percent. A change is signed: in percent if the assertion's unit is "%", and otherwise a
        difference. A rank gives all the names at its place, with a month or quarter as its first day.
        """
        try:
            assertion = self._sides.as_meant(assertion)
            plans = self._sides.plans(assertion)
            for plan in plans:
                require_sure_plan(plan, self.store.schema)
            sides = [Side(plan, self._fold.result(plan)) for plan in plans]
            if not sides or self._barred("fold", sides, produced):
                return None
            values = _plain_values(Judge(assertion, sides, self.store, self.today))
            return (values, self._receipts(assertion, [_Path("fold", sides)], "context")) if values else None
        except (Unanswerable, TooManyPartials):
            return None

    def _paths(self, assertion: TableAssertion, produced: Sequence[str | None]) -> list[_Path]:
        found: list[tuple[Literal["sql", "fold"], Sequence[Side]]] = []
        if assertion.figure is None:
            from secondsource.graphstore.query.written_queries import by_written_query, require_two_shapes

            require_two_shapes(assertion.queries, self.store.schema)
            for sql in assertion.queries:
                if sql not in self._written:
                    self._written[sql] = by_written_query(sql, self.store)
                found.append(("sql", [Side(None, self._written[sql])]))
        else:
            found.append(("sql", self._sides.by_query(assertion)))
            with suppress(TooManyPartials):
                found.append(
                    ("fold", [Side(plan, self._fold.result(plan)) for plan in self._sides.plans(assertion)])
                )
        return [_Path(name, sides, self._barred(name, sides, produced)) for name, sides in found]

    def _barred(self, path: str, sides: Sequence[Side], produced: Sequence[str | None]) -> str:
        theirs = [None if sql is None else self._shape(sql) for sql in produced]
        if path == "sql" and None in theirs:
            return "The producer used SQL that was not given or cannot be read, so no query counts."
        # Reading plain rows derives nothing, but the fold's partial aggregates could be the producer's query.
        derived = [side for side in sides if theirs and (path == "sql" or self._fold.reduces(side.plan))]
        ours = (self._shape(sql) for side in derived for sql in side.result.queries)
        if any(shape.repeats(other) for shape in ours if shape for other in theirs if other):
            return "One derivation is the producer's own query, so it does not count."
        return ""

    def _shape(self, sql: str) -> "Normalised | None":
        from secondsource.graphstore.query.equivalence import normalised

        if sql not in self._shapes:
            self._shapes[sql] = normalised(sql, self.store.schema)
        return self._shapes[sql]

    def _decided(self, assertion: TableAssertion, paths: Sequence[_Path]) -> dict[str, object]:
        counted = [path for path in paths if not path.barred]
        notes = list(dict.fromkeys(path.barred for path in paths if path.barred))
        if len(paths) == 1:
            notes.append("The tables are too large for a second computation of this figure.")
        if not all(agree(a.result, b.result) for a, b in zip(paths[0].sides, paths[-1].sides, strict=True)):
            cure = "Check the tables for keys that repeat, and the joins in secondsource.toml."
            return {"level": Level.DISPUTED, "notes": ("The two derivations differ.",), "cure": cure}
        if not counted:
            raise Unsettled(Reason.CANNOT_PLAN, " ".join(notes), "Have the claim checked by another query.")
        found = Judge(assertion, counted[0].sides, self.store, self.today).comparison()
        return {
            "level": _LEVELS[found.agrees, len(counted)],
            "receipts": self._receipts(assertion, paths, "confirms" if found.agrees else "contradicts"),
            "notes": (f"The tables give {found.shown.removesuffix('.')}.", *notes),
            "cure": "" if found.agrees else "Use what the tables give, or remove the claim.",
            "instead": () if found.agrees or assertion.negated else self._instead(assertion.answer, found),
        }

    def _instead(self, answer: str, found: Comparison) -> tuple[tuple[TrueValue], ...]:
        if not answer or not (found.names or found.direction or found.number is not None):
            return ()
        value = TrueValue(
            kind="name" if found.names else "amount",
            was=answer,
            number=found.number,
            direction=found.direction,
            texts=found.names,
            source=self.store.name,
        )
        return ((value,),)

    def _receipts(
        self, assertion: TableAssertion, paths: Sequence[_Path], stance: Stance
    ) -> tuple[Receipt, ...]:
        return tuple(
            Receipt(
                path=path.name,
                stance="context" if path.barred else stance,
                source=self.store.name,
                query=";\n".join(side.result.queries),
                result=Judge(assertion, [side], self.store, self.today).summary(),
            )
            for path in paths
            for side in path.sides
        )


def _plain_values(judge: Judge) -> list[Scalar]:
    """The results as plain values, or none if there are too many to list. May raise Unanswerable."""
    assertion, plan, result = judge.assertion, judge.plan, judge.result
    if assertion.ask in (Ask.SHARE, Ask.CHANGE):
        figure, baseline = judge.numbers()
        if assertion.ask is Ask.CHANGE and assertion.unit != "%":
            return [figure - baseline]
        part = figure if assertion.ask is Ask.SHARE else figure - baseline
        return [100 * part / baseline] if baseline else []
    if plan is None or assertion.ask is Ask.EXISTS:
        return []
    if assertion.ask is Ask.RANK:
        top = [group for group in result.groups if judge.place_of(group) == assertion.position]
        return [] if result.cut_off and result.groups[-1] in top else [_name(group, plan) for group in top]
    if result.value is not None:
        return [result.value]
    if result.cut_off or plan.function != "value":
        return []
    return [group.key if plan.things else _name(group, plan) for group in result.groups]


def _name(group: Group, plan: Plan) -> Scalar:
    if isinstance(plan.per, DatePart) and plan.per.name in ("month", "quarter"):
        year, place = year_and_place(plan.per.name, int(str(group.key)))
        return date(year, place if plan.per.name == "month" else 3 * place - 2, 1)
    return group.name
