"""Claims about the earliest or latest date: "the latest came in on 2 May"."""

from dataclasses import replace
from datetime import date

from secondsource.agent.tables.periods import When
from secondsource.agent.tables.questions.facts import Fact
from secondsource.agent.tables.results import results
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Sketch
from secondsource.agent.tables.terms import Terms
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion

_FIRST, _LAST = ("earliest", "oldest", "first"), ("latest", "newest", "last", "most recent", "most recently")


def is_first_or_last_date(terms: Terms) -> bool:
    dated = terms[-1].period is not None and terms[-1].period.precision in ("day", "month")
    return dated and any(term.lower in (*_FIRST, *_LAST) for term in terms) and not results(terms)


class FirstOrLastDate(Fact):
    def describe(self) -> Sketch:
        self.word = next(term for term in self.terms if term.lower in (*_FIRST, *_LAST))
        self.answers = [self.terms[-1]]
        sketch = self.outline([self.word])
        # Any period will do to have a date chosen.
        return replace(sketch, when=When(date(1000, 1, 1)), is_a_fact=True)

    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        if shaper.fit.date is None:
            raise Unanswerable("which date is meant")
        of, function = shaper.fit.date.ref, "min" if self.word.lower in _FIRST else "max"
        rows = shaper.rows(shaper.fit.bound)
        where = tuple(each for each in rows.where if each.of != of)
        figure = rows.model_copy(update={"function": function, "of": of, "where": where})
        return (TableAssertion(ask=Ask.VALUE, figure=figure, answer=self.answers[0].text),)
