"""The stage of fitting that chooses a column for each of a claim's conditions, and for what it ranks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from secondsource.agent.tables import weights
from secondsource.agent.tables.filter_finder import FilterFinder
from secondsource.agent.tables.filters import Filter, Option
from secondsource.agent.tables.lexicon import Field, Lexicon, Roots
from secondsource.agent.tables.sketch import Sketch
from secondsource.agent.tables.terms import Term, after, modifies, word_before
from secondsource.agent.tables.trial import Trial

_Choice = TypeVar("_Choice")


class ColumnAppeal:
    """How likely a column is to be the one meant, among those that hold a value. Good for one sketch."""

    def __init__(self, lexicon: Lexicon, sketch: Sketch) -> None:
        self._lexicon, self._sketch = lexicon, sketch
        self._by_wording = cache(self._worded)

    def of(self, trial: Trial, ref: str, table: str, name: Roots, role: Roots) -> float | None:
        """None for a column that the trial cannot use."""
        cost = trial.cost_of(table)
        if cost is None or ref in self._sketch.banned:
            return None
        return self._by_wording(ref, table, name, role) - min(cost, cost / 2 + weights.FULL_COST_UP_TO)

    def _worded(self, ref: str, table: str, name: Roots, role: Roots) -> float:
        lexicon, sketch = self._lexicon, self._sketch
        name, owner = name - {"name"}, lexicon.row_words(table)
        said = lexicon.coverage(sketch.sentence, name)
        said += weights.OWNER_WORDED * lexicon.coverage(sketch.sentence, owner)
        if role:
            said += lexicon.coverage(sketch.sentence, role) - weights.ROLE_UNWORDED
        appeal = weights.COLUMN_WORDED * said + weights.HINT * bool(sketch.hints & (name | owner))
        appeal += weights.A_NAME_HELD * min(sketch.favoured[ref], weights.MOST_NAMES_HELD)
        if lexicon.layout.identifies(ref):
            digits = len(str(lexicon.schema.by_name[table].rows))
            appeal += weights.IDENTIFIES - weights.A_DIGIT_OF_ROWS * digits
        return appeal


class Binding:
    def __init__(
        self, trial: Trial, appeal: ColumnAppeal, finder: FilterFinder, dates: Sequence[Field]
    ) -> None:
        self._trial, self._appeal, self._finder, self._dates = trial, appeal, finder, dates
        self._lexicon, self._layout = trial.lexicon, trial.lexicon.layout
        self._sketch, self._measure, self._fit = trial.sketch, trial.measure, trial.fit
        self._words = trial.lexicon.meanings.words

    def binds_all(self) -> bool:
        """False if something that the claim names is out of the measure's reach."""
        own = [each for each in self._sketch.filters if each.origin == "own"]
        if not (self._bind_group() and all(self._bind(each) for each in own if not each.loose)):
            return False
        for each in own:
            if each.loose and self._means_the_value(each):
                self._bind(each)
        for term in self._trial.gains:
            self._bind_as_a_presence(term)
        return all(self._inherit(each) for each in self._sketch.filters if each.origin != "own")

    def _bind_group(self) -> bool:
        trial, measure = self._trial, self._measure
        best = _best(
            (group, appeal)
            for group in self._sketch.groups
            if (appeal := self._appeal.of(trial, group.ref, group.table, group.name, group.role)) is not None
        )
        if best is None:
            return not self._sketch.groups
        group, appeal = best
        self._fit.group = group
        self._fit.choices += appeal
        trial.use(group.ref, group.table, group.name | group.role)
        all_count_one = (
            measure.is_count and group.table == measure.table and self._layout.identifies(group.ref)
        )
        return not all_count_one and group.ref != measure.of

    def _bind(self, wanted: Filter) -> bool:
        trial = self._trial
        best = _best(
            (option, appeal + option.weight)
            for option in wanted.options
            if (appeal := self._appeal.of(trial, option.of, option.table, option.name, option.role))
            is not None
            and not self._is_taken(option, wanted)
        )
        if best is None:
            return False
        option, appeal = best
        self._fit.bound.append(replace(wanted, options=(option,)))
        self._fit.choices += appeal
        trial.use(option.of, option.table, option.name | option.role)
        if wanted.origin == "own":
            self._fit.score += weights.COLUMN_IN_SCORE * (appeal - option.weight)
            for term in trial.gains.keys() & wanted.terms:
                trial.gains[term] = wanted.loose or weights.STORED_NAME
            for kind in option.tally.amounts if option.tally else ():
                trial.explain(self._lexicon.meanings.amounts[kind], weights.KIND_OF_LIMIT)
        return True

    def _is_taken(self, option: Option, wanted: Filter) -> bool:
        """No cell holds two values."""
        if wanted.origin != "own" or wanted.negated or option.op != "is":
            return False
        taken = (each.option for each in self._fit.bound if each.origin == "own" and not each.negated)
        return any(other.of == option.of and other.op == "is" for other in taken)

    def _means_the_value(self, loose: Filter) -> bool:
        """A word such as "paid" may be a status, or may only name the measure or the date."""
        term, sentence = loose.terms[0], self._sketch.sentence
        is_adjective = modifies(term, sentence)
        if self._trial.gains.get(term, 0) >= loose.loose - weights.VALUE_MARGIN and not is_adjective:
            return False
        following = after(sentence, term, ("the",))
        if term.is_verb and following and (following.cued("this_period", "this_year") or following.period):
            # "We closed the year with ..."
            return False
        # "We opened 40 cases" says that they came about, and "40 open cases" what became of them.
        is_telling = is_adjective and term.root in self._words["outcomes"]
        is_vague = term.root in self._words["events"] or term.root in self._words["fillers"]
        if loose.loose < weights.AS_WRITTEN and is_vague and not is_telling:
            return False
        may_name_a_date = self._sketch.when and term.is_verb and not is_adjective
        dates = (each for each in self._dates if each.table == loose.option.table)
        return not (may_name_a_date and any(self._lexicon.spells(term, each.name) for each in dates))

    def _bind_as_a_presence(self, term: Term) -> None:
        """A word that nothing else explains may ask for a related row, a filled cell or a flag."""
        has_another_job = (term.cues and not term.is_noun) or term.cued("share") or term.root == "date"
        if has_another_job or self._trial.gains[term] >= weights.WELL_EXPLAINED:
            return
        if not (found := self._finder.presence(term)):
            return
        options = tuple(option for option in found.options if self._can_require(option, term))
        if options and self._bind(replace(found, options=options)):
            spelled = self._lexicon.coverage(self._sketch.terms, self._fit.bound[-1].option.name)
            if spelled < weights.KINDRED or (term.is_verb and term.root not in self._words["events"]):
                self._fit.guesses.append(f"what “{term.text}” means")

    def _can_require(self, option: Option, term: Term) -> bool:
        is_common = term.root in self._words["fillers"] or term.root in self._words["states"]
        is_definite = word_before(self._sketch.sentence, term) == "the"
        if is_common and (option.weight < weights.PLAINLY_NAMED or is_definite):
            return False
        is_table = option.of == self._layout.key_of(option.table)
        if is_table and self._layout.leads_to(self._measure.table, option.table):
            return not term.is_verb
        is_flag, may_name_a_date = option.op == "is", term.is_verb and self._sketch.when
        return is_flag or (self._measure.is_count and (is_table or not may_name_a_date))

    def _inherit(self, wanted: Filter) -> bool:
        """A pronoun's meaning must be used. A heading or definition applies where it can."""
        if self._is_overridden(wanted):
            return True
        if wanted.origin == "referred":
            return self._bind(wanted)
        if not self._is_beside_the_point(wanted):
            self._apply(wanted)
        return True

    def _is_overridden(self, wanted: Filter) -> bool:
        """The claim says something else of the same column."""
        return any(
            each.negated if wanted.is_presence else each.origin == "own" and not each.is_presence
            for each in self._fit.bound
            if each.overlaps(wanted)
        )

    def _is_beside_the_point(self, wanted: Filter) -> bool:
        """It narrows the very column that is ranked, or defines another measure."""
        if self._fit.group and any(option.of == self._fit.group.ref for option in wanted.options):
            return True
        amounts = self._lexicon.meanings.amounts
        names = [self._measure.name, *(amounts[kind] for kind in self._measure.amounts)]
        return bool(wanted.only_for) and all(map(wanted.only_for.isdisjoint, names))

    def _apply(self, wanted: Filter) -> None:
        options = tuple(option for option in wanted.options if self._applies(option, wanted))
        if options and self._measure.kind == "rows" and not self._sketch.is_a_fact:
            # Under one customer's heading, a count of customers is still of them all.
            options = tuple(option for option in options if not self._trial.pins(option))
            if not options:
                return
        if options and self._bind(replace(wanted, options=options)):
            return
        # A note on orders says nothing of how many customers there are, but it may bear on any amount.
        if wanted.origin == "heading" or not self._measure.is_count:
            self._fit.score += weights.SCOPE_DROPPED
            unsure = self._fit.doubts if wanted.origin == "heading" else self._fit.guesses
            unsure.append(f"whether the {wanted.origin} applies")

    def _applies(self, option: Option, wanted: Filter) -> bool:
        reach = self._lexicon.reach(self._measure.table, option.table)
        names_one = wanted.origin == "heading" and self._measure.is_count
        return reach is not None and (not reach.fans_out or option.table in self._trial.visited or names_one)


def _best(appeals: Iterable[tuple[_Choice, float]]) -> tuple[_Choice, float] | None:
    return max(appeals, key=lambda pair: pair[1], default=None)
