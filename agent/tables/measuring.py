"""How strongly a claim's words, unit and surroundings ask for one measure."""

from collections.abc import Sequence

from secondsource.agent.tables.leftovers import NEAR, Leftovers
from secondsource.agent.tables.lexicon import KINDRED, SAME, Lexicon, Roots
from secondsource.agent.tables.measures import Measure, dimension
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import cued, modifies
from secondsource.tools.words import words

HINT = 0.2
"""The worth of a word that stands in a heading or note, and not in the claim."""


class Measuring:
    """The first part of trying one measure against a claim."""

    def __init__(
        self, lexicon: Lexicon, measures: Sequence[Measure], sketch: Sketch, measure: Measure
    ) -> None:
        self.lexicon, self.measures, self.sketch, self.measure = lexicon, measures, sketch, measure
        self.words, self.leftovers = lexicon.meanings.words, Leftovers(lexicon, sketch.sentence)
        self.fit = Fit(measure, measure.prior, guesses=list(sketch.guesses))
        self.is_asked_for = False
        self.gains = dict.fromkeys(sketch.terms, 0.0)
        """How well each word is explained so far."""

    def explain(self, name: Roots, worth: float = 1) -> None:
        for term, gain in self.gains.items():
            self.gains[term] = max(gain, worth * self.lexicon.strength(term, name))

    def suits(self) -> bool:
        """Whether the measure can be the one meant. If so, it is scored."""
        measure, sketch = self.measure, self.sketch
        named = self._named()
        asked = self._asked()
        self.explain(self.lexicon.table_name(measure.table), 0.9)
        kind = dimension(sketch.unit or "")
        in_unit = bool(kind) and (kind in measure.amounts or kind == dimension(measure.unit))
        if (kind and not in_unit and (measure.unit or measure.is_count or not named)) or self._is_barred(
            in_unit
        ):
            return False
        self.is_asked_for = bool(asked)
        self.fit.score += 0.3 * self.lexicon.coverage(sketch.terms, measure.name) + 0.3 * bool(asked)
        self.fit.score -= 0.4 * (sketch.unit == "" and "money" in measure.amounts)
        counted = self._counted()
        head = sketch.nouns[-1] if sketch.nouns else None
        is_an_amount = head is not None and not measure.is_count and self.gains.get(head, 0) > 0
        if head and not (counted or is_an_amount or self.leftovers.is_idle(head)):
            self.fit.doubts.append(f"what “{head.text}” are in the tables")
        if (
            measure.kind == "rows"
            and cued(sketch.sentence, "distinct")
            and counted < SAME
            and not self.lexicon.is_entity(measure.table)
        ):
            self.fit.doubts.append("what is counted")
        is_bare_count = (
            sketch.unit == "" and not sketch.nouns and not cued(sketch.sentence, "average", "median")
        )
        if is_bare_count and sketch.refers_back and measure.kind == "rows" and self._follows_on():
            self.fit.score += sketch.opens_with_the_count
        if not (named >= KINDRED or counted):
            self.fit.score += self._by_context()
            self._own_up(bool(asked or in_unit))
        spelled = self.lexicon.coverage(sketch.terms, measure.name - {"name"} or measure.name) >= 0.6
        is_counted = bool(counted) or not sketch.nouns or self.leftovers.is_idle(sketch.nouns[-1])
        is_asked = (spelled and is_counted) or (
            counted >= KINDRED and bool(cued(sketch.sentence, "distinct"))
        )
        return measure.kind != "distinct" or is_asked or measure == sketch.previous

    def _named(self) -> float:
        self.explain(self.measure.name)
        # Any amount can be said to total something.
        self.gains.update(
            {term: gain / 3 for term, gain in self.gains.items() if term.cued("total") and term.is_verb}
        )
        if self.measure.kind == "rows":
            self.explain(self.lexicon.roles[self.measure.table], 0.9)
        return max(self.gains.values(), default=0)

    def _asked(self) -> float:
        """ "Revenue" asks for money without naming a column."""
        for term, gain in self.gains.items():
            if any(term.root in self.lexicon.meanings.amounts[kind] for kind in self.measure.amounts):
                weak = term.root in self.words["events"] or term.root in self.words["fillers"]
                self.gains[term] = max(gain, 0.4 if weak else 0.85)
        return max(self.gains.values(), default=0)

    def _is_barred(self, in_unit: bool) -> bool:
        measure, sketch = self.measure, self.sketch
        if measure.of in sketch.banned:
            return True
        if measure.kind == "date":
            return sketch.unit is not None or not self._asks_for("date")
        if measure.is_count and sketch.unit is None and not self._asks_for("count"):
            takings = self.words["takings"] - self.lexicon.table_name(measure.table)
            return any(
                term.root in takings and term.is_noun and not modifies(term, sketch.sentence)
                for term in self.gains
            )
        if measure.is_span:
            return not (in_unit or self._asks_for("time"))
        counts_things = sketch.unit == "" and bool(sketch.nouns)
        return (
            counts_things
            and "money" in measure.amounts
            and self.lexicon.coverage(sketch.nouns, measure.name) < KINDRED
        )

    def _own_up(self, is_of_the_kind: bool) -> None:
        """No word names the measure."""
        sketch = self.sketch
        if not sketch.measures or self._follows_on() or sketch.topic & self.measure.name:
            return
        if not is_of_the_kind:
            self.fit.guesses.append("what is measured")
        elif not self.measure.is_count and self._has_a_twin():
            self.fit.guesses.append("which amount is meant")

    def _asks_for(self, amount: str) -> bool:
        return any(term.root in self.lexicon.meanings.amounts[amount] for term in self.gains)

    def _has_a_twin(self) -> bool:
        """Whether its table holds another amount of the kind, with as good a claim to be the one meant."""
        measure = self.measure
        others = (each for each in self.measures if each.table == measure.table and each is not measure)
        return any(
            each.name
            and each.amounts & measure.amounts
            and each.prior >= measure.prior
            and each.kind == measure.kind
            and measure.name
            for each in others
        )

    def _counted(self) -> float:
        measure, lexicon, nouns = self.measure, self.lexicon, self.sketch.nouns
        name = measure.name | (lexicon.roles[measure.table] if measure.kind == "rows" else frozenset())
        if measure.kind == "distinct":
            said = [word for word in words(measure.of.rpartition(".")[2]) if word != "name"]
            name = lexicon.name_of(said[-1]) if said else name
        fitting = [lexicon.strength(noun, name) for noun in nouns]
        strength = max([0.7 * each for each in fitting[:-1]] + fitting[-1:], default=0)
        # Screens and screenings have one root.
        singular = lexicon.english.singular
        self.fit.score += 0.1 * bool(
            nouns and singular(nouns[-1].lower) in map(singular, words(measure.table)) and strength
        )
        if nouns and not strength and not measure.unit and self.leftovers.is_strange(nouns[-1]):
            near = lexicon.nearness(nouns[-1].lower, (measure.of or measure.table).rpartition(".")[2])
            if near >= NEAR:
                strength = self.gains[nouns[-1]] = near
                self.fit.guesses.append(f"what “{nouns[-1].text}” are")
        self.fit.score += strength + 0.3 * (
            measure.kind == "distinct" and bool(cued(self.sketch.sentence, "distinct"))
        )
        return strength

    def _follows_on(self) -> bool:
        previous = self.sketch.previous
        counts_the_same = self.measure.kind == "rows" and previous and previous.table == self.measure.table
        return self.measure == previous or bool(counts_the_same and self.sketch.unit in ("", None))

    def _by_context(self) -> float:
        measure, sketch = self.measure, self.sketch
        hinted = bool(sketch.hints & measure.name) or any(
            sketch.hints & self.lexicon.meanings.amounts[kind] - self.words["events"]
            for kind in measure.amounts - {"count"}
        )
        score = HINT * hinted + HINT / 2 * bool(sketch.hints & self.lexicon.table_name(measure.table))
        if sketch.unit == "" and not cued(sketch.sentence, "average", "median"):
            score += (
                0.3
                if measure.kind == "rows"
                else -0.3 * (not measure.is_count and "quantity" not in measure.amounts)
            )
        score += 0.45 * (bool(sketch.topic & measure.name) and not (measure.is_count and sketch.unit))
        score += 0.3 * (measure.kind == "rows" and bool(cued(sketch.sentence, "share")))
        if measure == sketch.previous:
            return score + (0.6 if sketch.refers_back else 0.35)
        return (
            score
            + 0.3 * self._follows_on()
            + 0.05 * bool(sketch.previous and sketch.previous.table == measure.table)
        )
