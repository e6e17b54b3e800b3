"""The first stage of fitting: how strongly a claim's words, unit and surroundings ask for one measure."""

from collections.abc import Sequence

from secondsource.agent.tables import weights
from secondsource.agent.tables.lexicon import Roots
from secondsource.agent.tables.measures import Measure, dimension
from secondsource.agent.tables.terms import cued, modifies
from secondsource.agent.tables.trial import Trial
from secondsource.tools.words import words


class Measuring:
    def __init__(self, trial: Trial, measures: Sequence[Measure]) -> None:
        self._trial, self._measures = trial, measures
        self._lexicon, self._meanings = trial.lexicon, trial.lexicon.meanings
        self._sketch, self._measure, self._fit = trial.sketch, trial.measure, trial.fit
        self._dimension = dimension(trial.sketch.unit or "")
        self._is_in_unit = trial.measure.is_in(self._dimension)

    def suits(self) -> bool:
        """Whether the measure can be the one meant. If so, it is scored."""
        trial, measure, sketch, fit = self._trial, self._measure, self._sketch, self._fit
        named = self._explain_by_name()
        self._explain_by_kind()
        trial.is_asked_for = any(trial.gains.values())
        trial.explain(self._lexicon.name_of(measure.table), weights.TABLE_OR_COLUMN)
        if self._is_in_another_unit(bool(named)) or self._is_barred():
            return False
        spelled = self._lexicon.coverage(sketch.terms, measure.name)
        fit.score += weights.NAME_SPELLED * spelled + weights.ASKED_FOR * trial.is_asked_for
        if sketch.unit == "" and "money" in measure.amounts:
            fit.score += weights.MONEY_WITHOUT_A_SIGN
        counted = self._score_what_is_counted()
        self._doubt_what_is_counted(counted)
        if self._goes_on_counting():
            fit.score += weights.COUNT_GOES_ON
        if named < weights.KINDRED and not counted:
            fit.score += self._by_context()
            self._own_up_to_a_guess()
        return measure.kind != "distinct" or measure == sketch.previous or self._asks_for_values(counted)

    def _says(self, *cues: str) -> bool:
        return cued(self._sketch.sentence, *cues) is not None

    def _asks_for(self, amount: str) -> bool:
        return any(term.root in self._meanings.amounts[amount] for term in self._sketch.terms)

    def _is_a_plain_count(self) -> bool:
        return self._sketch.unit == "" and not self._says("average", "median")

    def _explain_by_name(self) -> float:
        """How well the best word names the measure."""
        trial = self._trial
        trial.explain(self._measure.name)
        for term in trial.gains:
            # Any amount can be said to total something.
            if term.cued("total") and term.is_verb:
                trial.gains[term] *= weights.TOTALLING
        if self._measure.kind == "rows":
            trial.explain(self._lexicon.roles[self._measure.table], weights.TABLE_OR_COLUMN)
        return max(trial.gains.values(), default=0)

    def _explain_by_kind(self) -> None:
        """A word such as "revenue" asks for money without naming a column."""
        meanings = self._meanings
        for term in self._sketch.terms:
            if any(term.root in meanings.amounts[kind] for kind in self._measure.amounts):
                is_vague = term.root in meanings.words["events"] or term.root in meanings.words["fillers"]
                self._trial.credit(
                    term, weights.KIND_OF_AMOUNT_VAGUELY if is_vague else weights.KIND_OF_AMOUNT
                )

    def _is_in_another_unit(self, is_named: bool) -> bool:
        """A column with no known unit may have the claim's, if the claim names it."""
        may_have_any = is_named and not (self._measure.unit or self._measure.is_count)
        return bool(self._dimension) and not self._is_in_unit and not may_have_any

    def _is_barred(self) -> bool:
        measure, sketch = self._measure, self._sketch
        if measure.of in sketch.banned:
            return True
        if measure.kind == "date":
            return sketch.unit is not None or not self._asks_for("date")
        if measure.is_count and sketch.unit is None and not self._asks_for("count"):
            # A share of revenue is no share of rows.
            takings = self._meanings.words["takings"] - self._lexicon.name_of(measure.table)
            nouns = (term for term in sketch.terms if term.is_noun and term.root in takings)
            return any(not modifies(noun, sketch.sentence) for noun in nouns)
        if measure.is_span:
            return not (self._is_in_unit or self._asks_for("time"))
        if sketch.unit == "" and sketch.nouns and "money" in measure.amounts:
            return self._lexicon.coverage(sketch.nouns, measure.name) < weights.KINDRED
        return False

    def _score_what_is_counted(self) -> float:
        """How well the nouns after the figure name the measure."""
        measure, lexicon, nouns = self._measure, self._lexicon, self._sketch.nouns
        strength = 0.0
        if nouns:
            *earlier, head = nouns
            name = self._name_of_one()
            fitting = [weights.NOUN_BEFORE_THE_HEAD * lexicon.strength(noun, name) for noun in earlier]
            strength = max([*fitting, lexicon.strength(head, name)])
            # Screens and screenings have one root.
            singular = lexicon.english.singular
            if strength and singular(head.lower) in map(singular, words(measure.table)):
                self._fit.score += weights.SAME_NOUN
            if not strength and not measure.unit and self._trial.leftovers.is_strange(head):
                near = lexicon.nearness(head.lower, measure.of or measure.table)
                if near >= weights.NEAR:
                    strength = self._trial.gains[head] = near
                    self._fit.gaps.append(f"what “{head.text}” are")
        says_distinct = measure.kind == "distinct" and self._says("distinct")
        self._fit.score += strength + weights.SAYS_DISTINCT * says_distinct
        return strength

    def _name_of_one(self) -> Roots:
        """The words for one of the things that the measure counts."""
        measure = self._measure
        if measure.kind == "rows":
            return measure.name | self._lexicon.roles[measure.table]
        said = [word for word in words(measure.of.rpartition(".")[2]) if word != "name"]
        return self._lexicon.name_of(said[-1]) if measure.kind == "distinct" and said else measure.name

    def _doubt_what_is_counted(self, counted: float) -> None:
        trial, measure = self._trial, self._measure
        for head in self._sketch.nouns[-1:]:
            is_an_amount = not measure.is_count and trial.gains.get(head, 0) > 0
            if not (counted or is_an_amount or trial.leftovers.is_idle(head)):
                self._fit.doubts.append(f"what “{head.text}” are in the tables")
        counts_events = measure.kind == "rows" and not self._lexicon.layout.is_entity(measure.table)
        if counts_events and self._says("distinct") and counted < weights.SAME:
            self._fit.doubts.append("what is counted")

    def _asks_for_values(self, counted: float) -> bool:
        """Whether the claim counts a column's different values, which it must do in so many words."""
        sketch, name = self._sketch, self._measure.name
        is_spelled = self._lexicon.coverage(sketch.terms, name - {"name"} or name) >= weights.ENOUGH_OF_A_NAME
        is_counted = bool(counted) or not sketch.nouns or self._trial.leftovers.is_idle(sketch.nouns[-1])
        return (is_spelled and is_counted) or (counted >= weights.KINDRED and self._says("distinct"))

    def _goes_on_counting(self) -> bool:
        """As in "twelve have left"."""
        sketch = self._sketch
        is_bare = sketch.opens_with_the_count and self._is_a_plain_count() and not sketch.nouns
        return is_bare and sketch.refers_back and self._measure.kind == "rows" and self._follows_on()

    def _follows_on(self) -> bool:
        measure, previous = self._measure, self._sketch.previous
        counts_the_same = measure.kind == "rows" and previous is not None and previous.table == measure.table
        return measure == previous or (counts_the_same and not self._sketch.unit)

    def _by_context(self) -> float:
        """What speaks for a measure that no word of the claim names."""
        measure, sketch = self._measure, self._sketch
        score = self._by_hints()
        if self._is_a_plain_count():
            if measure.kind == "rows":
                score += weights.USUALLY_OF_ROWS
            elif not measure.is_count and "quantity" not in measure.amounts:
                score -= weights.USUALLY_OF_ROWS
        if sketch.topic & measure.name and not (measure.is_count and sketch.unit):
            score += weights.TOPIC
        if measure.kind == "rows" and self._says("share"):
            score += weights.USUALLY_OF_ROWS
        if measure == sketch.previous:
            return score + (weights.REFERRED_TO if sketch.refers_back else weights.JUST_MEASURED)
        if self._follows_on():
            score += weights.JUST_COUNTED
        if sketch.previous and sketch.previous.table == measure.table:
            score += weights.SAME_TABLE
        return score

    def _by_hints(self) -> float:
        """A heading that names only the table is worth half of one that names the measure."""
        measure, hints, meanings = self._measure, self._sketch.hints, self._meanings
        nouns = hints - meanings.words["events"]
        is_hinted = bool(hints & measure.name) or any(
            nouns & meanings.amounts[kind] for kind in measure.amounts - {"count"}
        )
        return weights.HINT * is_hinted + weights.HINT / 2 * bool(
            hints & self._lexicon.name_of(measure.table)
        )

    def _own_up_to_a_guess(self) -> None:
        sketch = self._sketch
        if sketch.is_a_fact or self._follows_on() or sketch.topic & self._measure.name:
            return
        if not (self._trial.is_asked_for or self._is_in_unit):
            self._fit.guesses.append("what is measured")
        elif not self._measure.is_count and self._has_a_twin():
            self._fit.guesses.append("which amount is meant")

    def _has_a_twin(self) -> bool:
        """Whether its table holds another amount of the kind, with as good a claim to be the one meant."""
        measure = self._measure
        others = (each for each in self._measures if each.table == measure.table and each is not measure)
        return bool(measure.name) and any(
            each.name and each.kind == measure.kind and each.amounts & measure.amounts
            for each in others
            if each.prior >= measure.prior
        )
