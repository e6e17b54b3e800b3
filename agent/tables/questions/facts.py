"""Claims with no figure: what one row holds, and whether there are such rows at all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.focus import Focus
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.questions.question import Question
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term, cued, word_before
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
        return replace(sketch, previous=None, is_a_fact=True)

    def measures(self) -> Sequence[Measure]:
        return [each for each in super().measures() if each.kind == "rows" and not each.defined]

    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        fit = shaper.fit
        subject = self._subject(fit)
        said = self._said_of(subject, fit)
        self._require_one_meaning(fit, said)
        if self.only and subject:
            return (self._sole(shaper, subject),)
        if self.only or not (subject or self.denial):
            raise Unanswerable("what it says of which rows")
        if subject and not self.denial and shaper.is_pinned([subject]) and self._are_cells(said, fit):
            return self._cells(shaper, subject, said)
        figures = (shaper.figure(filters) for filters in _one_by_one(fit.bound))
        return tuple(
            TableAssertion(ask=Ask.EXISTS, figure=each, negated=bool(self.denial)) for each in figures
        )

    def _said_of(self, subject: Filter | None, fit: Fit) -> list[Filter]:
        """Its own other conditions; or, for a bare name in a list, those of the list's lead-in."""
        others = [each for each in fit.bound if each is not subject]
        own = [each for each in others if each.origin == "own"]
        if own or not (subject and subject.origin == "own"):
            return own
        return [each for each in others if each.origin != "definition" and not each.is_presence]

    def _require_one_meaning(self, fit: Fit, said: Sequence[Filter]) -> None:
        parts = sum(each.origin != "definition" for each in fit.bound) + len(self.stated)
        if self.denial and parts < 2 and not any(map(self.names_a_table, self.terms)):
            raise Unanswerable("what it denies")
        if fit.passed_over or self._says_more(fit) or not (said or (self.stated and fit.date)):
            raise Unanswerable("what it says of which rows")
        if self._points_at_an_unknown_row(fit):
            raise Unanswerable("which one is meant")

    def _cells(self, shaper: Shaper, subject: Filter, said: Sequence[Filter]) -> tuple[TableAssertion, ...]:
        """Asks what the subject's row holds, so that a refutation can give the true value."""
        fit = shaper.fit
        cells = [(each.option.of, "; ".join(each.option.values)) for each in said]
        if self.stated and fit.date and fit.when:
            [stated] = self.stated
            # "Since 2019" gives the cell's own date. "Before 2019" and "in May" do not.
            is_exact = not fit.when.is_open or word_before(self.terms, stated) == "since"
            if not (is_exact and stated.period and stated.period.year_given):
                return (TableAssertion(ask=Ask.EXISTS, figure=shaper.figure()),)
            cells.append((fit.date.ref, stated.text))
        row = Figure(function="value", table=fit.measure.table, where=subject.option.conditions)
        return tuple(
            TableAssertion(ask=Ask.VALUE, figure=row.model_copy(update={"of": of}), answer=answer)
            for of, answer in cells
        )

    def _sole(self, shaper: Shaper, subject: Filter) -> TableAssertion:
        """The word "only" asks for the whole list of those that fit the rest."""
        option = subject.option
        rows = shaper.rows([each for each in shaper.fit.bound if each is not subject])
        figure = rows.model_copy(update={"function": "value", "of": option.of})
        return TableAssertion(ask=Ask.VALUE, figure=figure, answer="; ".join(option.values))

    def focus(self, fit: Fit) -> Focus:
        subject = self._subject(fit)
        return Focus(filters=(subject,) if subject else (), subject=subject)

    def _subject(self, fit: Fit) -> Filter | None:
        """The row that it is about."""
        named = [
            each for each in fit.bound if each.picks_values and self.lexicon.layout.identifies(each.option.of)
        ]
        return min(named, key=lambda each: each.option.table != fit.measure.table, default=None)

    def _points_at_an_unknown_row(self, fit: Fit) -> bool:
        """That Ann runs some depot does not show that she runs "the depot"."""
        layout, table = self.lexicon.layout, fit.measure.table
        options = (each.option for each in fit.bound if not each.is_presence and each.option.table == table)
        if any(layout.identifies(each.of) and layout.is_label(each.of) for each in options):
            return False
        nouns = (term for term in self.terms if term.is_noun and not term.is_plural)
        definite = (noun for noun in nouns if word_before(self.terms, noun) in ("the", "this", "that"))
        return any(self.lexicon.strength(noun, self.lexicon.name_of(table)) for noun in definite)

    def _are_cells(self, said: Sequence[Filter], fit: Fit) -> bool:
        """Whether one row has a single value for each."""
        table = fit.measure.table
        return (not fit.date or fit.date.table == table) and all(
            not each.negated
            and each.option.op == "is"
            and self.lexicon.layout.leads_to(table, each.option.table)
            for each in said
        )

    def _says_more(self, fit: Fit) -> bool:
        """That two things share a row does not show that one founded, owns or runs the other."""
        lexicon = self.lexicon
        if not lexicon.layout.is_entity(fit.measure.table):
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
        option = found.option
        condition = option.conditions[0]
        if condition.op != "is" or found.negated or found.origin == "definition":
            return [found]
        singles = (condition.model_copy(update={"values": (value,)}) for value in condition.values)
        return [replace(found, options=(replace(option, conditions=(each,)),)) for each in singles]

    return list(product(*map(apart, filters)))
