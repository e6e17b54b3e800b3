"""One measure being tried against one claim. Each stage of fitting reads this and adds to it."""

from secondsource.agent.tables import weights
from secondsource.agent.tables.filters import Option
from secondsource.agent.tables.leftovers import Leftovers
from secondsource.agent.tables.lexicon import Lexicon, Roots
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term


class Trial:
    def __init__(self, lexicon: Lexicon, sketch: Sketch, measure: Measure) -> None:
        self.lexicon, self.sketch, self.measure = lexicon, sketch, measure
        self.leftovers = Leftovers(lexicon, sketch.sentence)
        self.fit = Fit(measure, measure.prior, guesses=list(sketch.guesses))
        self.gains = dict.fromkeys(sketch.terms, 0.0)
        """How well each word is explained so far, from 0 to 1."""
        self.is_asked_for = False
        """Some word names the measure or its kind of amount."""
        self.visited = {measure.table}
        self.names = [measure.of or measure.table, measure.table]
        """The tables and columns that the reading uses."""

    def credit(self, term: Term, gain: float) -> None:
        self.gains[term] = max(self.gains[term], gain)

    def explain(self, name: Roots, worth: float = 1) -> None:
        """Credits each word that stands for a word of this name."""
        for term in self.gains:
            self.credit(term, worth * self.lexicon.strength(term, name))

    def cost_of(self, table: str) -> float | None:
        """None if no join leads there."""
        reach = self.lexicon.reach(self.measure.table, table)
        if reach is None:
            return None
        if not self.measure.is_count:
            fanning: float = weights.FANNING_AN_AMOUNT
        else:
            fanning = weights.FANNING_A_FACT if self.sketch.is_a_fact else weights.FANNING_A_COUNT
        return weights.A_HOP * reach.hops + fanning * reach.fans_out

    def use(self, ref: str, table: str, name: Roots) -> None:
        """Takes a column into the reading, and pays for the joins to it."""
        reach, cost = self.lexicon.reach(self.measure.table, table), self.cost_of(table)
        assert reach is not None and cost is not None
        self.explain(name, weights.TABLE_OR_COLUMN)
        self.explain(reach.words, weights.JOIN)
        if table not in self.visited:
            self.fit.score -= cost
        if reach.fans_out and not self.measure.is_count:
            self.fit.guesses.append("how the amount is shared among related rows")
        self.visited.add(table)
        self.names += [ref, table]

    def pins(self, option: Option) -> bool:
        """Whether the condition picks out one of the rows that are measured."""
        return option.table == self.measure.table and self.lexicon.layout.identifies(option.of)
