"""What all kinds of question share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.fitting import Fitter
from secondsource.agent.tables.focus import Context, Focus
from secondsource.agent.tables.measures import Measure, dimension
from secondsource.agent.tables.periods import Calendar
from secondsource.agent.tables.results import results
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term, Terms, after, cued, rest_after
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Summary, TableAssertion

_BEFORE_THE_NOUN = ("of", "the", "our", "your", "his", "her", "its", "their", "those", "these", "'s", "more")
_AGE = ("older", "oldest", "younger", "youngest", "newer", "newest")
_MERIT = ("better", "best", "worse", "worst", "improved")


@dataclass(frozen=True)
class Desk:
    """What a question is worked out with."""

    fitter: Fitter
    calendar: Calendar
    favoured: Counter[str]


class Question(ABC):
    """Made from a claim's words. Raises Unanswerable, with what could not be worked out."""

    sketch: Sketch
    lifted: set[str]
    """Columns on which every value is said to count."""
    is_a_share = False

    def __init__(self, desk: Desk, terms: Terms, context: Context) -> None:
        self.desk, self.terms, self.context = desk, terms, context
        self.lexicon, self.finder = desk.fitter.lexicon, desk.fitter.finder
        self.results = results(terms)
        self.answers: list[Term] = list(self.results)
        """The words that give the claimed result. No reading is chosen by what they say."""
        self.sketch = self.describe()

    @abstractmethod
    def describe(self) -> Sketch:
        """Reads the words. Called once, on creation."""

    @abstractmethod
    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        """What the claim comes to on one fit."""

    @property
    def may_match_by_chance(self) -> bool:
        """It gives no figure. A wrong reading often has the same winner or direction as the right one."""
        return not self.results and not self.sketch.is_a_fact

    def caveats(self) -> list[str]:
        """Guesses that could explain a mismatch, but never a match."""
        return []

    def measures(self) -> Sequence[Measure]:
        return self.desk.fitter.measures

    def focus(self, fit: Fit) -> Focus:
        named = [each for each in fit.bound if each.origin == "own" and self._is_subject(each)]
        when = fit.when and replace(fit.when, column=fit.date.ref if fit.date else "")
        return Focus(
            fit.measure, self.summary, tuple(fit.bound), when or self.sketch.when, next(iter(named), None)
        )

    @property
    def summary(self) -> Summary:
        if cued(self.terms, "median"):
            return "median"
        if cued(self.terms, "average", "typical") or self._is_for_each():
            return "average"
        # "Leeds averaged $40, and York $50."
        names_something = any(term.is_noun and not term.cells for term in self.terms)
        compares = cued(self.terms, "from_level", "up", "down")
        is_a_count = any(term.unit == "" for term in self.results) and not compares
        if names_something or is_a_count or cued(self.terms, "total", "highest", "lowest"):
            return ""
        return self.context.previous.summary

    def _is_for_each(self) -> bool:
        """An amount "per order" is an average, and one "per month" need not be."""
        each = cued(self.terms[self.terms.index(self.results[0]) :] if self.results else self.terms, "each")
        if each is None or each.lower == "every":
            return False
        noun, tables = after(self.terms, each), self.lexicon.schema.by_name
        is_a_table = noun and any(self.lexicon.strength(noun, self.lexicon.name_of(name)) for name in tables)
        return noun is None or each.lower == "apiece" or bool(is_a_table)

    def outline(self, skipped: Iterable[Term], unit: str | None = None, nouns: Terms = ()) -> Sketch:
        """The rows and period that the words describe, leaving out `skipped`."""
        context = self.context
        if context.lost:
            raise Unanswerable(f"what “{context.lost.text}” refers to")
        gone = {*skipped, *self.answers, *filter(None, [context.pronoun])}
        when, dating = self.desk.calendar.stated([t for t in self.terms if t not in gone], context.around)
        if when and context.when and not when.is_always:
            when = replace(when, column=context.when.column if context.refers_back else "")
        leads = (self.terms[at - 1] for term in dating if (at := self.terms.index(term)))
        gone |= {*dating, *(lead for lead in leads if lead.cued("before", "after"))}
        found = self.finder.find(self.terms, gone)
        self.lifted = found.lifted | context.lifted
        inherited = [
            each
            for each in context.filters
            if each.origin == "referred" or found.lifted.isdisjoint(each.columns)
        ]
        if cued(self.terms, "everywhere") and not self.is_a_share:
            inherited = [each for each in inherited if each.origin != "heading"]
        when = when or context.when
        return Sketch(
            terms=tuple(term for term in self.terms if term not in found.used),
            sentence=tuple(self.terms),
            filters=(*found.filters, *inherited),
            when=when and replace(when, hints=context.dating),
            unit=unit,
            nouns=tuple(noun for noun in nouns if noun not in found.used),
            hints=context.hints,
            topic=context.topic,
            guesses=context.guesses,
            previous=context.previous.measure,
            previous_was_narrowed=bool(context.previous.filters or context.previous.when),
            refers_back=context.refers_back,
            favoured=self.desk.favoured,
        )

    def nouns_after(self, term: Term) -> list[Term]:
        """The noun phrase that a number, "more" or "most" counts."""
        found: list[Term] = []
        for other in rest_after(self.terms, term):
            if other.cued("average", "total", "highest", "lowest") and not found:
                continue
            if other.is_noun or (not found and self.names_a_table(other)):
                found.append(other)
                if other.is_plural:
                    break
            elif other.lower == "'s":
                found.clear()
            elif found or not _may_precede_a_noun(other):
                break
        return found

    def names_a_table(self, term: Term) -> bool:
        tables = self.lexicon.schema.by_name
        is_plural = term.lower.endswith("s")
        return is_plural and any(self.lexicon.spells(term, self.lexicon.name_of(name)) for name in tables)

    def speaks_of_a_rate(self, measure: Measure) -> bool:
        """It says "rate" or "share", and the measure is no column that holds one."""
        return bool(cued(self.terms, "share")) and not any(term.root in measure.name for term in self.terms)

    def is_reversed(self, word: Term, measure: Measure) -> bool:
        """The oldest has the lowest date but the highest age, and the best time is the lowest."""
        if word.lower in _AGE:
            return measure.kind != "date"
        if word.lower in ("fastest", "faster", "slowest", "slower"):
            return dimension(measure.unit) == "speed"
        return word.lower in _MERIT and dimension(measure.unit) == "time"

    def _is_subject(self, found: Filter) -> bool:
        return not found.negated and any(
            (term.name and term.dep not in ("amod", "compound"))
            or (term.cells and term.dep.startswith("nsubj"))
            for term in found.terms
        )


def _may_precede_a_noun(term: Term) -> bool:
    if term.cued("against", "hinges") and term.lower != "of":
        return False
    is_modifier = term.cells or term.period or term.cues or term.pos == "ADJ" or term.dep == "amod"
    return bool(is_modifier) or term.lower in _BEFORE_THE_NOUN
