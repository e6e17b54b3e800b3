"""The stage of fitting that chooses which of the dates within reach a claim's period is about."""

from collections.abc import Sequence
from functools import cache

from secondsource.agent.tables import weights
from secondsource.agent.tables.lexicon import Field, Lexicon, Reach, Roots
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.sketch import Sketch
from secondsource.agent.tables.terms import Term, Terms, after, modifies
from secondsource.agent.tables.trial import Trial


class Dating:
    """Good for one sketch. The measures of one table mostly share a choice, so choices are remembered."""

    def __init__(self, lexicon: Lexicon, dates: Sequence[Field], sketch: Sketch) -> None:
        self._lexicon, self._layout, self._sketch = lexicon, lexicon.layout, sketch
        self._when = sketch.when or When()
        self._dates = [each for each in dates if each.ref not in sketch.banned]
        self._best = cache(self._choose)
        self._appeal = cache(self._appeal_of)
        self._telling = cache(_telling_words)

    def dates(self, trial: Trial) -> bool:
        """Ties the period to a date. False if the claim states one, and there is no date for it."""
        when, measure, fit = self._when, trial.measure, trial.fit
        if when.is_always:
            return True
        spare = self._sketch.sentence
        if measure.kind in ("amount", "level") and not measure.is_span:
            spare = tuple(term for term in spare if not self._lexicon.strength(term, measure.name))
        date, appeal = self._best(measure.table, spare, frozenset(trial.visited))
        # Things stay, so a heading's period need not narrow them.
        is_doubtful = self._layout.is_entity(measure.table) and appeal < weights.LIKELY_DATE
        if date is None or (is_doubtful and not when.own and not when.column):
            if not is_doubtful:
                fit.score += weights.PERIOD_DROPPED
            elif date and date.table == measure.table:
                fit.guesses.append("whether the period of its heading or note applies")
            return not when.own
        if is_doubtful:
            fit.guesses.append("which date is meant")
        fit.date, fit.when = date, when
        fit.choices += appeal
        trial.use(date.ref, date.table, date.name)
        self._credit_the_moment(trial, date)
        return True

    def _credit_the_moment(self, trial: Trial, date: Field) -> None:
        moment = self._moment_of(date)
        # A date that few rows have marks what became of them. One that most have does not say who lost.
        if date.column.empty * 2 < self._lexicon.schema.by_name[date.table].rows:
            moment -= self._lexicon.meanings.words["outcomes"]
        for term in trial.gains:
            if term.root in moment:
                trial.credit(term, weights.MOMENT)

    def _choose(self, table: str, terms: Terms, visited: frozenset[str]) -> tuple[Field | None, float]:
        """`visited` are the tables that the claim's other words have brought in."""
        is_dated = any(each.table == table for each in self._dates) and not self._layout.is_entity(table)
        appeals: list[tuple[Field | None, float]] = []
        for date in self._dates:
            reach = self._lexicon.reach(table, date.table)
            # A column of years cannot tell months apart.
            if reach and (date.column.kind == "date" or self._when.months % 12 == 0):
                appeal = self._appeal(date, terms, date.table in visited)
                if reach.hops and date.ref != self._when.column:
                    appeal -= self._distance(date, reach, is_dated, terms, visited - {table})
                appeals.append((date, appeal))
        return max(appeals, key=lambda pair: pair[1], default=(None, 0))

    def _appeal_of(self, date: Field, terms: Terms, is_visited: bool) -> float:
        usual = weights.DATE_FILLED * (not date.column.empty) + weights.NAMESAKE * self._is_namesake(date)
        if date.name & self._lexicon.meanings.headers["birth"]:
            usual += weights.BIRTH
        later = weights.A_DATE_BEFORE_IT * self._layout.dates_before[date.ref]
        return self._asked(date, self._telling(terms), is_visited) + usual - later

    def _asked(self, date: Field, said: Terms, is_visited: bool) -> float:
        """The strongest call for this date: by its name, by a verb for it, by a note, or by a pronoun."""
        name, is_namesake = date.name - {"date", "year"}, self._is_namesake(date)
        own = name - self._lexicon.name_of(date.table)
        calls = [self._lexicon.strength(term, own) for term in said]
        moment = self._moment_of(date)
        if is_visited and any(term.root in moment and not term.is_noun for term in said):
            is_of_an_event = is_namesake and not self._layout.is_entity(date.table)
            calls.append(weights.DATE_IMPLIED * (weights.NAMESAKE_IMPLIED if is_of_an_event else 1))
        if self._when.hints & (name if is_namesake else own):
            calls.append(weights.NAMESAKE_HINTED if is_namesake else weights.DATE_HINTED)
        if date.ref == self._when.column:
            calls.append(weights.DATE_REFERRED_TO)
        return max(calls, default=0)

    def _distance(
        self, date: Field, reach: Reach, is_dated: bool, terms: Terms, others: frozenset[str]
    ) -> float:
        """The cost of a date in another table than the measure's, which may have a date of its own."""
        cost = weights.A_HOP_TO_A_DATE * reach.hops
        cost += weights.DATE_OF_A_THING * self._layout.is_entity(date.table)
        cost += weights.HAS_ITS_OWN_DATE * is_dated
        if not reach.fans_out:
            return cost
        if is_dated:
            return cost + weights.MANY_BESIDE_ITS_OWN
        # "Customers who ordered in May" are dated by their orders.
        if any(self._layout.leads_to(other, date.table) for other in others):
            return cost + weights.MANY_SPOKEN_OF
        states = self._lexicon.meanings.words["states"]
        acts = any(term.is_verb and term.root not in states for term in terms)
        return cost + (weights.MANY_OF_A_DEED if acts else weights.MANY_UNSPOKEN)

    def _moment_of(self, date: Field) -> Roots:
        """The words for what happened on that date."""
        moments = self._lexicon.meanings.moments
        if named := next((words for words in moments.values() if words & date.name), None):
            return named
        is_a_start = self._is_namesake(date) or self._lexicon.english.root("since") in date.name
        return moments["start"] if is_a_start else frozenset()

    def _is_namesake(self, date: Field) -> bool:
        """Such as the `order_date` or plain `date` of orders."""
        return date.name - {"date", "year"} <= self._lexicon.name_of(date.table)


def _telling_words(terms: Terms) -> list[Term]:
    """Those that may say which date is meant: that of "new members", but not that of "paid orders"."""

    def describes_a_thing(term: Term) -> bool:
        following = after(terms, term)
        return modifies(term, terms) and term.lower != "new" and not (following and following.root == "date")

    return [term for term in terms if term.is_plain and not describes_a_thing(term)]
