"""Claims with no figure: what one row holds, and whether there are such rows at all."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import product

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.focus import Focus
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.questions.question import Question
from secondsource.agent.tables.segments import results
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term, Terms, before, cued
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Figure, TableAssertion


class Fact(Question):
    def describe(self) -> Sketch:
        self.denial = next(
            (t for t in self.terms if t.cued("negation") and t.lower not in ("without", "non")), None
        )
        self.only = cued(self.terms, "only")
        sketch = self.outline([term for term in (self.denial, self.only) if term])
        self.stated = [term for term in self.terms if term.period][:1]
        self.answers = [*self.stated, *[term for term in self.terms if term.cells][-1:]]
        return replace(sketch, previous=None, measures=False)

    def measures(self) -> Sequence[Measure]:
        return [each for each in super().measures() if each.kind == "rows" and not each.defined]

    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        fit = shaper.fit
        subject = self._subject(fit)
        said = [each for each in fit.bound if each.origin == "own" and each is not subject]
        if subject and subject.origin == "own" and not said:
            said = [
                each
                for each in fit.bound
                if each.origin != "definition" and each is not subject and not each.is_presence
            ]
        if (
            self.denial
            and sum(each.origin != "definition" for each in fit.bound) + bool(self.stated) < 2
            and not any(map(self.names_a_table, self.terms))
        ):
            raise Unanswerable("what it denies")
        if fit.passed_over or self._says_more(fit) or not (said or (self.stated and fit.date)):
            raise Unanswerable("what it says of which rows")
        if self._points_at_an_unknown_row(fit):
            raise Unanswerable("which one is meant")
        if self.only and subject:
            return (self._sole(shaper, subject),)
        if self.only or not (subject or self.denial):
            raise Unanswerable("what it says of which rows")
        simple = all(self._is_a_cell(each, shaper) for each in said) and (
            not fit.date or fit.date.table == fit.measure.table
        )
        if (
            self.denial
            or not subject
            or not simple
            or not shaper.is_pinned([subject])
            or subject.options[0].table != fit.measure.table
        ):
            figures = [shaper.figure(filters) for filters in _one_by_one(fit.bound)]
            return tuple(
                TableAssertion(ask=Ask.EXISTS, figure=each, negated=bool(self.denial)) for each in figures
            )
        row = Figure(function="value", table=fit.measure.table, where=subject.options[0].conditions)
        cells = [(each.options[0].of, "; ".join(each.options[0].conditions[0].values)) for each in said]
        if self.stated and fit.date and fit.when:
            period = self.stated[0].period
            lead = before(self.terms, self.stated[0])
            is_open = fit.when.first.year == 1 or (
                fit.when.last.year == 9999 and not (lead and lead.lower == "since")
            )
            if is_open or not (period and period.year_given):
                return (TableAssertion(ask=Ask.EXISTS, figure=shaper.figure()),)
            cells.append((fit.date.ref, self.stated[0].text))
        return tuple(
            TableAssertion(ask=Ask.VALUE, figure=row.model_copy(update={"of": of}), answer=answer)
            for of, answer in cells
        )

    def _sole(self, shaper: Shaper, subject: Filter) -> TableAssertion:
        """ "Only" asks for the whole list of those that fit the rest."""
        option = subject.options[0]
        rows = shaper.rows([each for each in shaper.fit.bound if each is not subject])
        figure = rows.model_copy(update={"function": "value", "of": option.of})
        return TableAssertion(ask=Ask.VALUE, figure=figure, answer="; ".join(option.conditions[0].values))

    def focus(self, fit: Fit) -> Focus:
        subject = self._subject(fit)
        return Focus(filters=(subject,) if subject else (), subject=subject)

    def _subject(self, fit: Fit) -> Filter | None:
        """The row that it is about."""
        named = [
            each
            for each in fit.bound
            if not each.negated
            and not each.is_presence
            and each.options[0].of in self.lexicon.fields
            and self.lexicon.identifies(each.options[0].of)
        ]
        return min(named, key=lambda each: each.options[0].table != fit.measure.table, default=None)

    def _points_at_an_unknown_row(self, fit: Fit) -> bool:
        """That Ann runs some depot does not show that she runs "the depot"."""
        options = [each.options[0] for each in fit.bound if not each.is_presence]
        if any(
            self.lexicon.identifies(each.of) and each.table == fit.measure.table and self._is_label(each.of)
            for each in options
        ):
            return False
        name = self.lexicon.table_name(fit.measure.table)
        nouns = (
            term
            for term in self.terms
            if term.is_noun and not term.is_plural and self.lexicon.strength(term, name)
        )
        return any(
            (article := before(self.terms, noun)) and article.lower in ("the", "this", "that")
            for noun in nouns
        )

    def _is_label(self, ref: str) -> bool:
        """Some other column may happen to have no value twice."""
        table, _, column = ref.partition(".")
        found = self.lexicon.schema.by_name[table]
        return column == found.label or column in found.key or self.lexicon.is_name_part(ref)

    def _is_a_cell(self, said: Filter, shaper: Shaper) -> bool:
        reach = self.lexicon.reach(shaper.measure.table, said.options[0].table)
        return (
            not said.negated
            and said.options[0].conditions[0].op == "is"
            and bool(reach and not reach.fans_out)
        )

    def _says_more(self, fit: Fit) -> bool:
        """That two things share a row does not show that one founded, owns or runs the other."""
        lexicon = self.lexicon
        if not lexicon.is_entity(fit.measure.table):
            return False
        names = [
            option.name | option.role | reach.words
            for each in fit.bound
            for option in each.options
            if (reach := lexicon.reach(fit.measure.table, option.table))
        ]
        names += [fit.date.name, *lexicon.meanings.moments.values()] if fit.date else []

        def is_borne(verb: Term) -> bool:
            return (
                verb.root in lexicon.meanings.words["states"]
                or bool(verb.cells)
                or any(lexicon.strength(verb, name) for name in names)
            )

        return not all(is_borne(term) for term in self.terms if term.is_verb and term.pos != "AUX")


def _one_by_one(filters: Sequence[Filter]) -> list[Sequence[Filter]]:
    """What is said of "A and B" must hold of each."""

    def apart(found: Filter) -> list[Filter]:
        option, condition = found.options[0], found.options[0].conditions[0]
        if condition.op != "is" or found.negated or found.origin == "definition":
            return [found]
        singles = (condition.model_copy(update={"values": (value,)}) for value in condition.values)
        return [replace(found, options=(replace(option, conditions=(each,)),)) for each in singles]

    return list(product(*map(apart, filters)))


_FIRST, _LAST = ("earliest", "oldest", "first"), ("latest", "newest", "last", "most recent", "most recently")


def is_first_or_last_date(terms: Terms) -> bool:
    """ "The latest came in on 2 May"."""
    dated = terms[-1].period is not None and terms[-1].period.precision in ("day", "month")
    return dated and any(term.lower in (*_FIRST, *_LAST) for term in terms) and not results(terms)


class FirstOrLastDate(Fact):
    def describe(self) -> Sketch:
        self.word = next(term for term in self.terms if term.lower in (*_FIRST, *_LAST))
        self.answers = [self.terms[-1]]
        sketch = self.outline([self.word])
        # Any period will do to have a date chosen.
        return replace(sketch, when=When(date(1000, 1, 1)), measures=False)

    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        if shaper.fit.date is None:
            raise Unanswerable("which date is meant")
        of, function = shaper.fit.date.ref, "min" if self.word.lower in _FIRST else "max"
        rows = shaper.rows(shaper.fit.bound)
        where = tuple(each for each in rows.where if each.of != of)
        figure = rows.model_copy(update={"function": function, "of": of, "where": where})
        return (TableAssertion(ask=Ask.VALUE, figure=figure, answer=self.answers[0].text),)
