"""The forms of a comparison: "Ana placed more orders than Bo", "fees rose 5% from 2024 to 2025"."""

from collections.abc import Iterator
from functools import partial

from secondsource.agent.engines.local.tables.drafts import Draft
from secondsource.agent.engines.local.tables.filters import Filter
from secondsource.agent.engines.local.tables.forms import Asked, Form, Question, value
from secondsource.agent.engines.local.tables.measures import Measures, Wanted
from secondsource.agent.engines.local.tables.terms import Term, Terms, after, before, first
from secondsource.graphstore.query.claimed import wording
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Figure, TableAssertion


def _change(figure: Figure, baseline: Figure, answer: str) -> TableAssertion:
    if figure == baseline:
        raise Unanswerable("what it compares")
    return TableAssertion(ask=Ask.CHANGE, figure=figure, baseline=baseline, answer=answer)


def _wanted(amount: Term | None, noun: Term | None) -> Wanted:
    return Wanted(amount.unit if amount and amount.unit not in ("%", "x", "pp") else "", noun)


class _TwoSides(Form):
    def sides(
        self, draft: Draft, ours: Filter, theirs: Filter, noun: Term | None
    ) -> tuple[Figure, Figure, list[str]]:
        """The figure and its baseline, which differ in one condition, with any guesses."""
        figure, guesses = self.figure(draft, [each for each in draft.filters if each is not theirs], noun)
        baseline, more = self.figure(draft, [each for each in draft.filters if each is not ours], noun)
        if figure.function != baseline.function:
            # One side has one row, and the other several.
            several = {"function": baseline.function if figure.function == "value" else figure.function}
            figure, baseline = figure.model_copy(update=several), baseline.model_copy(update=several)
        return figure, baseline, [*guesses, *more]


class Comparison(_TwoSides):
    def questions(self) -> Iterator[Question]:
        frequent = [term for term in self.terms if term.cued("frequent")]
        for degree in (term for term in self.terms if term.cued("more", "less", "as_many")):
            joint = "as" if degree.cued("as_many") else "than"
            than = next((term for term in after(self.terms, degree) if term.lower == joint), None)
            size = next((term for term in before(self.terms, degree)[:1] if term.quantity), None)
            is_a_multiple = size is not None and size.unit == "x"
            if (
                than is None
                or first(after(self.terms, than)).quantity
                or (joint == "as" and not is_a_multiple)
            ):
                continue
            answer = " ".join(filter(None, [size.text if size else "", self._direction(degree)]))
            taken = [degree, than, size, *frequent]
            noun = self.counted_noun() or (self.noun_after(degree) if degree.cued("of_numbers") else None)
            amounts = [_wanted(size, each) for each in dict.fromkeys([noun, None])]
            right = [term for term in after(self.terms, than) if not term.is_glue]
            for wanted in [Wanted(is_any_count=True)] if frequent else amounts:
                ask = partial(self._ask, degree, than, answer, wanted.noun)
                yield Question(taken, wanted, ask, [size, degree])
                if len(right) == 1 and not right[0].cells:
                    ask = partial(self._ask_of_columns, degree, right[0], answer)
                    yield Question([*taken, *right], wanted, ask, [size, degree])

    def _direction(self, degree: Term) -> str:
        """The text's own word, if the comparer knows it."""
        if any(degree.lower in said for said in wording()["directions"].values()):
            return degree.text
        return "more" if degree.cued("more") else "less" if degree.cued("less") else ""

    def _ask(self, degree: Term, than: Term, answer: str, noun: Term | None, draft: Draft) -> Asked:
        self.require_a_scale(degree, draft)
        right = [each for each in draft.filters if each.term.start > than.start]
        left = [
            each for each in draft.filters if each not in right and right and each.field == right[0].field
        ]
        # What follows the other side holds for both, as in "more than Bo in 2024".
        is_shared = all(self.lead(each.term).cued("preposition") or not each.term.cells for each in right[1:])
        is_paired = any(
            ours.field == each.field for each in right[1:] for ours in draft.filters if ours not in right
        )
        if len(left) != 1 or is_paired or not is_shared:
            raise Unanswerable("what it compares")
        figure, baseline, guesses = self.sides(draft, left[0], right[0], noun)
        return Asked([(_change(figure, baseline, answer),)], guesses)

    def _ask_of_columns(self, degree: Term, other: Term, answer: str, draft: Draft) -> Asked:
        """ "More oaks than elms", where each has a column."""
        ours = first(self.phrase_after(degree))
        if draft.measure.counts or ours not in draft.measure.used:
            raise Unanswerable("what it compares")
        swapped = [other if term is ours else term for term in self.terms if term is not other]
        offered = Measures(swapped, Wanted(), draft.table, self.lexicon)
        found = [each for each in offered if other in each.used and each.function == draft.measure.function]
        if len(found) != 1:
            raise Unanswerable(f"which column “{other.text}” is")
        figure, guesses = self.figure(draft, draft.filters, ours)
        baseline = figure.model_copy(update={"of": found[0].of})
        return Asked([(_change(figure, baseline, answer),)], [*guesses, *found[0].guesses])


class Change(_TwoSides):
    """Between two periods. Its terms have a range such as "2024 to 2025" as two."""

    def questions(self) -> Iterator[Question]:
        periods = [term for term in self.terms if term.period]
        moved = next((term for term in self.terms if term.cued("moved")), None)
        levels = {lead: term for term in self.amounts if (lead := self.lead(term).lower) in ("from", "to")}
        sizes = [term for term in self.amounts if self._is_a_size(term, moved)]
        if len(periods) != 2 or len(sizes) > 1 or not (moved or sizes or len(levels) == 2):
            return
        points = [each for size in sizes for each in after(self.terms, size)[:1] if each.lower == "points"]
        joints = [term for term in self.terms if term.cued("baseline") or term.lower in ("between", "and")]
        amounts = [*levels.values(), *sizes]
        by = [self.lead(size) for size in sizes if self.lead(size).lower == "by"]
        answer = " ".join(term.text for term in (moved, *by, *sizes) if term)
        counted = (self.noun_after(term) for term in amounts if not (term.unit or points))
        noun = self.counted_noun() or next(filter(None, counted), None)
        subjects = [t for t in before(self.terms, moved or amounts[0]) if t.links and self.is_plural(t)]
        for each in [noun] if noun else [None, *subjects[:1]]:
            ask = partial(self._ask, periods, levels, answer, each, each is not noun)
            wanted = _wanted(next(iter(amounts), None), each)
            yield Question([moved, *amounts, *joints, *points], wanted, ask, [moved, *amounts])

    def _is_a_size(self, term: Term, moved: Term | None) -> bool:
        lead = self.lead(term)
        return term.unit == "x" or lead is moved or (moved is not None and lead.lower == "by")

    def _ask(
        self,
        periods: Terms,
        levels: dict[str, Term],
        answer: str,
        noun: Term | None,
        is_subject: bool,
        draft: Draft,
    ) -> Asked:
        self.require_a_scale(first(()), draft)
        earlier, later = self._in_order(periods, draft)
        figure, baseline, guesses = self.sides(draft, later, earlier, noun)
        change = _change(figure, baseline, answer)
        stated = [change] if answer else []
        for lead, term in levels.items():
            period, its_figure = (earlier, baseline) if lead == "from" else (later, figure)
            dating = next((each for each in after(self.terms, term) if each.period or each.quantity), term)
            if dating in periods and self.lead(dating).lower == "in" and dating is not period.term:
                raise Unanswerable("which figure is of which period")
            stated.append(value(its_figure, term))
        if noun and is_subject and draft.measure.counts:
            guesses.append(f"The number of {noun.text} is taken to be meant.")
        return Asked([tuple(stated)], guesses)

    def _in_order(self, periods: Terms, draft: Draft) -> tuple[Filter, Filter]:
        dated = {
            (each.term.period.first, each.term.period.precision, each.term.period.year_given): each
            for each in draft.filters
            if each.term in periods and each.term.period and each.conditions[0].op == "is"
        }
        kinds = {(each.field, *key[1:]) for key, each in dated.items()}
        if len(dated) != 2 or len(kinds) != 1 or not all(has_a_year for *_, has_a_year in dated):
            raise Unanswerable("which periods it compares")
        earlier, later = dated[min(dated)], dated[max(dated)]
        if self.lead(later.term).cued("baseline"):
            raise Unanswerable("which period it starts from")
        return earlier, later
