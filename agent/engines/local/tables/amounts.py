"""The forms of one figure: "there are 8 orders", "the average fee is $5", "no order is over $500"."""

from collections.abc import Callable, Iterator
from functools import partial

from secondsource.agent.engines.local.tables.columns import is_additive
from secondsource.agent.engines.local.tables.drafts import Draft
from secondsource.agent.engines.local.tables.forms import Asked, Form, Question, value
from secondsource.agent.engines.local.tables.measures import Wanted
from secondsource.agent.engines.local.tables.names import everyday_word, naming
from secondsource.agent.engines.local.tables.terms import Term, before, cued
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Condition, Figure, TableAssertion

_State = Callable[[Figure], TableAssertion]


class _OfGroups(Form):
    def groups(self, noun: Term, draft: Draft) -> str:
        """The column that tells apart the things which a noun names, if the measure adds up over them."""
        names, table, measure = self.lexicon.names, draft.table, draft.measure
        joins = (join for join in self.lexicon.schema.joins if join.table == table.name)
        found = [join.column for join in joins if naming(names.of_rows(join.target), [noun])]
        found = found or [
            c.name for c in table.columns if c.kind == "text" and naming([names.own(c.ref)], [noun])
        ]
        is_a_sum = measure.function is None and measure.column is not None and is_additive(measure.column)
        if len(found) != 1 or self.names_rows(draft, [noun]) or not (measure.counts or is_a_sum):
            raise Unanswerable(f"what each of “{noun.text}” has")
        return f"{table.name}.{found[0]}"

    def with_at_least(self, answer: Term, noun: Term, state: _State) -> Iterator[Question]:
        """For "3 customers have more than 5 orders", which counts groups."""
        for limit in self.amounts:
            counted, amount = self.noun_after(limit), limit.quantity
            is_a_floor = amount is not None and amount.high is None and amount.value > 0 and not amount.unit
            if amount and counted and is_a_floor and limit.start > noun.start:
                test = Condition(
                    of="", op="over" if amount.strict else "at_least", values=(f"{amount.value:f}",)
                )
                ask = partial(self._ask_of_groups, noun, test, state)
                yield Question([answer, noun, limit], Wanted(noun=counted), ask, [answer])

    def _ask_of_groups(self, noun: Term, test: Condition, state: _State, draft: Draft) -> Asked:
        if not draft.measure.counts:
            raise Unanswerable(f"what each of “{noun.text}” has")
        grouping = {"per": self.groups(noun, draft), "having": (test,), "then": "count"}
        return Asked([(state(draft.figure(draft.filters).model_copy(update=grouping)),)])


class Amount(_OfGroups):
    def questions(self) -> Iterator[Question]:
        per = cued(self.terms, "per")
        group = self.noun_after(per) if per else None
        for answer in self.amounts:
            if answer.unit == "x":
                yield Question(
                    [answer], Wanted(is_any_count=True), partial(self._ask, answer, None), [answer]
                )
                continue
            for noun in self._nouns(answer):
                wanted = Wanted(answer.unit, noun)
                yield Question([answer], wanted, partial(self._ask, answer, noun), [answer], answer.is_open)
                if group:
                    taken = [answer, per, group, cued(self.terms, "average")]
                    yield Question(taken, wanted, partial(self._ask_per, answer, group), [answer])
                if noun and noun.start > answer.start:
                    yield from self.with_at_least(answer, noun, partial(value, answer=answer))

    def _nouns(self, answer: Term) -> list[Term | None]:
        if noun := self.counted_noun() or (None if answer.unit else self.noun_after(answer)):
            return [noun]
        if self.lead(answer).text not in (":", "="):
            return [None]
        # "Orders: 8", and a cell under the header "Orders".
        return [
            None,
            *[term for term in before(self.terms, answer) if term.links and self.is_plural(term)][:1],
        ]

    def _ask(self, answer: Term, noun: Term | None, draft: Draft) -> Asked:
        figure, guesses = self.figure(draft, draft.filters, noun)
        if answer.unit == "x" and not any(each.is_named for each in draft.filters):
            raise Unanswerable("what happened that many times")
        return Asked([(value(figure, answer),)], guesses)

    def _ask_per(self, answer: Term, group: Term, draft: Draft) -> Asked:
        measure = draft.measure
        if self.names_rows(draft, [group]) and measure.column and not measure.counts:
            return Asked([(value(draft.figure(draft.filters, measure.function or "average"), answer),)])
        figure = draft.figure(draft.filters, measure.function or "sum")
        figure = figure.model_copy(update={"per": self.groups(group, draft), "then": "average"})
        return Asked(
            [(value(figure, answer),)], [f"Only those with rows in {draft.table.title} are counted."]
        )


def _is_zero(figure: Figure) -> TableAssertion:
    return TableAssertion(ask=Ask.EXISTS, figure=figure, negated=True)


class Absence(_OfGroups):
    def questions(self) -> Iterator[Question]:
        none = cued(self.terms, "none")
        if none and (noun := self.noun_after(none)):
            yield Question([none], Wanted(noun=noun), self._ask)
            yield from self.with_at_least(none, noun, _is_zero)
        elif none := none or next((term for term in self.terms if term.lower == "never"), None):
            dummy = [term for term in self.terms[:1] if term.lower == "it"]
            yield Question([none, *dummy], Wanted(is_any_count=True), self._ask_never)

    def _ask(self, draft: Draft) -> Asked:
        # A misreading finds no rows either, so only the rows' noun may be a near word.
        is_near = draft.near > any(everyday_word(draft.table) in term.links for term in draft.measure.heads)
        if is_near or not draft.measure.counts:
            raise Unanswerable("what there is none of")
        return Asked([(_is_zero(draft.figure(draft.filters)),)])

    def _ask_never(self, draft: Draft) -> Asked:
        if len(draft.filters) < 2 and not any(each.is_named for each in draft.filters):
            raise Unanswerable("what never happened")
        return self._ask(draft)
