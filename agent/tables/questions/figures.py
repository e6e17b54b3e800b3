"""Claims that state a count or an amount."""

from dataclasses import replace

from secondsource.agent.tables.focus import Focus
from secondsource.agent.tables.questions.question import Question
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term, cued, word_before
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion


class Amount(Question):
    def describe(self) -> Sketch:
        result, *others = self.results
        if others or result.quantity is None:
            raise Unanswerable("which of its figures belongs to what")
        # "It failed four times" is a count.
        unit = "" if result.unit == "x" else result.quantity.unit
        sketch = self.outline((), unit, () if unit else self._counted(result))
        opens = not any(term.is_noun for term in self.terms[: self.terms.index(result)])
        return replace(sketch, opens_with_the_count=opens)

    def _counted(self, result: Term) -> list[Term]:
        """As in "7 crates" or "the number of crates is 7"."""
        leads = [
            term for term in self.terms if term.lower == "of" and word_before(self.terms, term) == "number"
        ]
        return self.nouns_after(result) or (self.nouns_after(leads[0]) if leads else [])

    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        if self.speaks_of_a_rate(shaper.measure):
            raise Unanswerable("what the rate is a part of")
        each = cued(self.terms, "each")
        is_a_rate = shaper.measure.unit or not shaper.measure.is_count
        if each and not shaper.summary and (each is self.terms[0] or not is_a_rate):
            raise Unanswerable(f"what “{each.text}” ranges over")
        if self.terms[0].lower.startswith("over ") and self.context.refers_back:
            shaper.fit.guesses.append("whether “over” means more than")
        answer = self.results[0].text.removesuffix(" times")
        return (TableAssertion(ask=Ask.VALUE, figure=shaper.figure(), answer=answer),)

    def focus(self, fit: Fit) -> Focus:
        return replace(super().focus(fit), is_a_set=True)
