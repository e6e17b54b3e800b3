"""The forms of a superlative: "Ana placed the most orders", "the highest fee is $90"."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from math import prod
from typing import Literal

from secondsource.agent.engines.local.tables.columns import (
    has_unique_labels,
    holds_years,
    identifies,
    is_additive,
)
from secondsource.agent.engines.local.tables.drafts import Draft
from secondsource.agent.engines.local.tables.filters import Filter
from secondsource.agent.engines.local.tables.forms import Asked, Form, Question, value
from secondsource.agent.engines.local.tables.measures import Wanted
from secondsource.agent.engines.local.tables.terms import Term, Terms, after, before, cued, first
from secondsource.graphstore.query.expressions import refs
from secondsource.graphstore.query.partials import most_values
from secondsource.graphstore.query.plan import plan_of
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Figure, Function, TableAssertion


@dataclass(frozen=True)
class _Superlative:
    term: Term
    taken: Terms
    position: int = 1

    @property
    def order(self) -> Literal["highest", "lowest"]:
        return "highest" if self.term.cued("highest", "more", "peak") else "lowest"

    @property
    def extreme(self) -> Function:
        return "max" if self.order == "highest" else "min"


class Rank(Form):
    def questions(self) -> Iterator[Question]:
        if not (top := self._superlative()):
            return
        is_a_peak = top.term.cued("peak")
        subjects = [term for term in self.terms if self._may_be_ranked(term, top.term)]
        for amount in (None, *self.amounts):
            # "Ana has the highest fee, $90" is not true just because her own highest is $90.
            is_bare = top.position == 1 and not (
                subjects and (is_a_peak or (amount and subjects[0].start < amount.start))
            )
            for wanted in self._wanted(top.term, amount):
                for subject in subjects:
                    if amount is None or subject.start < amount.start or is_a_peak:
                        ask = partial(self._ask, top, subject, amount, wanted)
                        yield Question([*top.taken, amount], wanted, ask, [subject, amount])
                if amount and is_bare and (wanted.noun is None or cued(self.terms, "number")):
                    ask = partial(self._ask_extreme, top, amount)
                    yield Question([*top.taken, amount], wanted, ask, [amount])
        is_of_dates = top.position == 1 and top.term.cued("of_dates")
        for day in (
            term for term in subjects[:1] if term.period and term.start > top.term.start and is_of_dates
        ):
            ask = partial(self._ask_extreme, top, day)
            yield Question([*top.taken, day], Wanted(is_a_date=True), ask, [day], strain=-1)

    def _superlative(self) -> _Superlative | None:
        others = [term for term in self.terms if term.cued("frequent", "other")]
        if (other := cued(self.terms, "other")) and (degree := cued(self.terms, "more", "less")):
            than = first(before(self.terms, other), "preposition")
            return _Superlative(degree, [degree, than, *others]) if than.lower == "than" else None
        if not (term := cued(self.terms, "highest", "lowest", "peak")):
            return None
        ordinal = [each for each in before(self.terms, term)[:1] if each.place]
        article = first(before(self.terms, term)[len(ordinal) :]).lower
        is_definite = article in ("the", "our", "your", "'s", "'", "(") or not (article or term.cued("most"))
        if is_definite or term.cued("peak"):
            return _Superlative(term, [term, *ordinal, *others], ordinal[0].place if ordinal else 1)
        return None

    def _may_be_ranked(self, term: Term, top: Term) -> bool:
        """Whether it is the subject of the verb, or what follows the verb at the end."""
        if not (term.cells or term.period) or term is top:
            return False
        if top.cued("peak") and self.is_verb(top):
            return bool(term.period) and term.start > top.start
        if term.start < top.start:
            return not (self.is_owner(term) or self.lead(term).cued("preposition"))
        has_its_verb = cued(before(self.terms, top), "be", "have") and not self.lead(term).cued("be")
        if has_its_verb or cued(after(self.terms, term), "be", "have"):
            return False
        for each in before(self.terms, term):
            if each is top or not (each.is_glue or self.is_verb(each) or (each.links and not each.cells)):
                return False
            if each.cued("be") or self.is_verb(each):
                return True
        return False

    def _wanted(self, top: Term, amount: Term | None) -> Iterator[Wanted]:
        if cued(self.terms, "frequent"):
            yield Wanted(is_any_count=True)
            return
        unit = amount.unit if amount else ""
        yield Wanted(unit, is_size=top.cued("of_size"), is_a_date=top.cued("of_dates"))
        leads = filter(None, (top, amount)) if top.cued("of_numbers") else ()
        if noun := self.counted_noun() or next(filter(None, map(self.noun_after, leads)), None):
            yield Wanted(unit, noun)

    def _ask_extreme(self, top: _Superlative, answer: Term, draft: Draft) -> Asked:
        self.require_a_scale(top.term, draft)
        trailing = [each.term for each in draft.filters if each.term.start > answer.start]
        # "The top fee was $90, in May" says when, and no condition can test that.
        is_a_year = all(term.period and term.period.precision == "year" for term in trailing)
        is_set_off = trailing and any(term.text in ",(" for term in after(self.terms, answer))
        is_of_sums = any(t.cued("total") and draft.measure.words.isdisjoint(t.links) for t in self.terms)
        if (
            draft.measure.function
            or self._ranks_by_another(top.term, draft)
            or is_of_sums
            or is_set_off
            or not is_a_year
        ):
            raise Unanswerable("what it is the extreme of")
        if top.term.cued("peak"):
            self._require_one_row_a_period(draft)
        guesses = [f"“{term.text}” is taken for its period." for term in trailing]
        return Asked([(value(draft.figure(draft.filters, top.extreme), answer),)], guesses)

    def _ranks_by_another(self, top: Term, draft: Draft) -> bool:
        """ "The biggest ship has a crew of 9" does not say that none has more."""
        measure = draft.measure
        phrase = list(takewhile(lambda term: not self.is_verb(term), self.phrase_after(top)))
        is_its_size = measure.column and self.lexicon.names.holds_takings(measure.column)
        is_named_later = (
            measure.heads and measure.heads.isdisjoint([top, *phrase]) and top not in measure.used
        )
        return bool(is_named_later and not is_its_size and self.names_rows(draft, phrase))

    def _require_one_row_a_period(self, draft: Draft) -> None:
        """What peaks may be the sum of several rows."""
        rows = draft.figure(draft.filters, "count")
        clocks = (each for each in draft.table.columns if each.kind == "date" or holds_years(each))
        if not any(self.rows.count(rows, distinct=each.ref) == self.rows.count(rows) for each in clocks):
            raise Unanswerable("whether one row peaks, or a sum")

    def _ask(
        self, top: _Superlative, subject: Term, amount: Term | None, wanted: Wanted, draft: Draft
    ) -> Asked:
        self.require_a_scale(top.term, draft)
        ranked = next((each for each in draft.filters if each.term is subject), None)
        if ranked is None or ranked.is_negated or [each.op for each in ranked.conditions] != ["is"]:
            raise Unanswerable("what it ranks")
        per, others = self._groups(ranked), [each for each in draft.filters if each is not ranked]
        is_of_unnamed_rows = (
            wanted.is_any_count and ranked.field.route and not self.names_rows(draft, self.terms)
        )
        if draft.measure.of == per or is_of_unnamed_rows:
            raise Unanswerable("what it ranks by")
        functions, guesses = self._functions(top, draft, draft.figure(others), per, wanted)
        answer = ranked.conditions[0].values[0] if subject.is_respelt else subject.text
        rank = TableAssertion(ask=Ask.RANK, order=top.order, position=top.position, answer=answer)
        readings = []
        for function in functions:
            groups = draft.figure(others, function).model_copy(update={"per": per})
            own = [value(draft.figure(draft.filters, function), amount)] if amount else []
            readings.append((rank.model_copy(update={"figure": groups}), *own))
        return Asked(readings, guesses)

    def _groups(self, ranked: Filter) -> str:
        """The expression by which rows are grouped."""
        field, term, schema = ranked.field, ranked.term, self.lexicon.schema
        precision = term.period.precision if term.period and not term.cells else ""
        if field.column.kind == "date" and precision in ("", "day", "month", "quarter", "year"):
            return f"{precision}({field.ref})" if precision else ranked.conditions[0].of
        if term.is_several or precision not in ("", "year"):
            raise Unanswerable("what it ranks")
        table = schema.by_name[field.column.table]
        if len(table.key) == 1 and identifies(field.column, schema) and has_unique_labels(table):
            return f"{field.ref.rpartition('.')[0]}.{table.key[0]}"
        return field.ref

    def _is_one_each(self, rows: Figure, per: str) -> bool:
        """Whether each group has one row. Where the schema rules that out, the groups are not counted."""
        schema, count = self.lexicon.schema, self.rows.count(rows)
        groups = Figure(function="distinct", table=rows.table, of=per)
        by = plan_of(groups, schema).measure
        most = (
            prod(min(most_values(ref.column), schema.by_name[ref.column.table].rows) for ref in refs(by))
            if by
            else count
        )
        return count <= most and count == self.rows.count(rows, distinct=per)

    def _functions(
        self, top: _Superlative, draft: Draft, rows: Figure, per: str, wanted: Wanted
    ) -> tuple[list[Function], list[str]]:
        """How each group's rows may make its figure, with any guesses."""
        measure, column = draft.measure, draft.measure.column
        if measure.function and not measure.counts:
            return [measure.function], []
        is_one_each = self._is_one_each(rows, per)
        if measure.function or column is None:
            if is_one_each:
                raise Unanswerable("what it counts")
            return [measure.function or "count"], []
        last = [t for t in self.phrase_after(top.term)[-1:] if not self.is_plural(t)]
        is_of_one_row = self.names_rows(draft, last) and (
            measure.heads.isdisjoint(last) or self.lexicon.names.holds_takings(column)
        )
        if is_one_each or is_of_one_row or column.kind == "date":
            return [top.extreme], []
        guess = "Each has several rows, and nothing says how to make one figure of them."
        if stated := self.stated_statistic(draft):
            return [stated], [guess]
        if not is_additive(column):
            if cued(self.terms, "total"):
                return ["sum"], [guess]
            return [top.extreme, "average"], [guess]
        if self.says_a_sum(draft, wanted.noun):
            return ["sum"], []
        return ["sum"] if top.term.cued("of_numbers") else ["sum", "average", top.extreme], [guess]
