"""Tries each measure against a claim's words, and scores how well it accounts for all of them."""

from collections.abc import Sequence
from dataclasses import replace

from secondsource.agent.tables.dating import LIKELY, DateChoice
from secondsource.agent.tables.filters import Filter, FilterFinder, Option
from secondsource.agent.tables.lexicon import KINDRED, SAME, Lexicon, Roots
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.measuring import HINT, Measuring
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term, after, before, modifies

_A_HOP = 0.08
_FANNING = 0.25
# An amount filtered through rows of which it has many is seldom what a claim means.
_FANNING_AN_AMOUNT = 2


class Fitter:
    def __init__(self, lexicon: Lexicon, measures: Sequence[Measure], finder: FilterFinder) -> None:
        self.lexicon, self.measures, self.finder = lexicon, measures, finder
        self.dates = [lexicon.fields[measure.of][0] for measure in measures if measure.kind == "date"]

    def fits(self, sketch: Sketch, measures: Sequence[Measure] = ()) -> list[Fit]:
        """The best comes first."""
        tried = (_Trial(self, sketch, measure).run() for measure in measures or self.measures)
        return sorted(filter(None, tried), key=lambda fit: -fit.score)


class _Trial(Measuring):
    def __init__(self, fitter: Fitter, sketch: Sketch, measure: Measure) -> None:
        super().__init__(fitter.lexicon, fitter.measures, sketch, measure)
        self.fitter = fitter
        self.visited = {measure.table}
        self.names = [measure.of or measure.table, measure.table]

    def run(self) -> Fit | None:
        if not (self.suits() and self._groups()):
            return None
        own = [each for each in self.sketch.filters if each.origin == "own"]
        if not all(self._bind(each) for each in own if not each.loose):
            return None
        for each in own:
            if each.loose and self._means_the_value(each):
                self._bind(each)
        for term in self.gains:
            self._as_a_presence(term)
        if not all(self._inherit(each) for each in self.sketch.filters if each.origin != "own"):
            return None
        if not self._dates() or self._counts_one_named_row():
            return None
        is_pinned = any(self._pins(each.options[0]) and not each.is_presence for each in self.fit.bound)
        self.fit.score += is_pinned * (0.2 if self.sketch.measures else 1)
        self._account()
        return self.fit

    def _counts_one_named_row(self) -> bool:
        options = (each.options[0] for each in self.fit.bound if not each.negated and not each.is_presence)
        if self.measure.kind == "distinct":
            return any(option.of == self.measure.of for option in options)
        return any(map(self._pins, options)) and self.measure.kind == "rows" and self.sketch.measures

    def _pins(self, option: Option) -> bool:
        return option.table == self.measure.table and self.lexicon.identifies(option.of)

    def _cost(self, table: str) -> float | None:
        reach = self.lexicon.reach(self.measure.table, table)
        if reach is None:
            return None
        fanning = (
            _FANNING * (1 if self.sketch.measures else 4) if self.measure.is_count else _FANNING_AN_AMOUNT
        )
        return _A_HOP * reach.hops + fanning * reach.fans_out

    def _appeal(self, ref: str, table: str, name: Roots, role: Roots) -> float | None:
        """How likely a column is to be the one meant, among those that hold a value."""
        cost = self._cost(table)
        if cost is None or ref in self.sketch.banned:
            return None
        lexicon, terms = self.lexicon, self.sketch.sentence
        owner = lexicon.table_name(table) | lexicon.roles[table]
        said = lexicon.coverage(terms, name - {"name"}) + 0.3 * lexicon.coverage(terms, owner)
        said += lexicon.coverage(terms, role) - 0.1 if role else 0
        hinted = HINT * bool(self.sketch.hints & (name - {"name"} | owner))
        favoured = 0.06 * min(self.sketch.favoured[ref], 8)
        # A name more likely means the thing so called, and one of a few things rather than one of many.
        small = (0.22 - 0.03 * len(str(lexicon.schema.by_name[table].rows))) * lexicon.identifies(ref)
        return 0.4 * said + hinted + favoured + small - min(cost, 0.5 * cost + 0.1)

    def _visit(self, ref: str, table: str, name: Roots) -> None:
        reach = self.lexicon.reach(self.measure.table, table)
        assert reach is not None
        self.explain(name, 0.9)
        self.explain(reach.words, 0.8)
        self.fit.score -= (self._cost(table) or 0) * (table not in self.visited)
        if reach.fans_out and not self.measure.is_count:
            self.fit.guesses.append("how the amount is shared among related rows")
        self.visited.add(table)
        self.names += [ref, table]

    def _groups(self) -> bool:
        appeals = {
            group: appeal
            for group in self.sketch.groups
            if (appeal := self._appeal(group.ref, group.table, group.name, group.role)) is not None
        }
        if not appeals:
            return not self.sketch.groups
        self.fit.group = group = max(appeals, key=appeals.__getitem__)
        self.fit.choices += appeals[group]
        self._visit(group.ref, group.table, group.name | group.role)
        is_own_row = group.ref == group.column.ref and self.lexicon.identifies(group.ref)
        trivial = self.measure.is_count and group.table == self.measure.table and is_own_row
        return not trivial and group.ref != self.measure.of

    def _bind(self, wanted: Filter) -> bool:
        appeals = {
            option: appeal + option.weight
            for option in wanted.options
            if (appeal := self._appeal(option.of, option.table, option.name, option.role)) is not None
            if not self._is_taken(option, wanted)
        }
        if not appeals:
            return False
        option = max(appeals, key=appeals.__getitem__)
        self.fit.bound.append(replace(wanted, options=(option,)))
        self.fit.choices += appeals[option]
        self._visit(option.of, option.table, option.name | option.role)
        if wanted.origin == "own":
            self.fit.score += 0.1 * (appeals[option] - option.weight)
            self.gains.update({term: wanted.loose or 0.7 for term in wanted.terms if term in self.gains})
            for kind in option.tally.amounts if option.tally else ():
                self.explain(self.lexicon.meanings.amounts[kind], 0.5)
        return True

    def _is_taken(self, option: Option, wanted: Filter) -> bool:
        """No cell holds two values."""
        taken = (each.options[0] for each in self.fit.bound if each.origin == "own" and not each.negated)
        is_a_value = wanted.origin == "own" and not wanted.negated and option.conditions[0].op == "is"
        return is_a_value and any(other.of == option.of and other.conditions[0].op == "is" for other in taken)

    def _means_the_value(self, loose: Filter) -> bool:
        """ "Paid" may be a status, or may only name the measure or the date."""
        term, lexicon = loose.terms[0], self.lexicon
        if self.gains.get(term, 0) >= loose.loose - 0.25 and not modifies(term, self.sketch.sentence):
            return False
        following = after(self.sketch.sentence, term, ("the",))
        is_idiom = (
            term.is_verb
            and following is not None
            and (following.cued("this_period", "this_year") or following.period)
        )
        if is_idiom or (
            loose.loose < SAME
            and term.root in (self.words["events"] | self.words["fillers"]) - self._telling(term)
        ):
            return False
        names_a_date = self.sketch.when and term.is_verb and not modifies(term, self.sketch.sentence)
        dates = (each for each in self.fitter.dates if each.table == loose.options[0].table)
        return not (names_a_date and any(lexicon.strength(term, each.name) == SAME for each in dates))

    def _telling(self, term: Term) -> Roots:
        """ "We opened 40 cases" says that they came about, and "40 open cases" what became of them."""
        return self.words["outcomes"] if modifies(term, self.sketch.sentence) else frozenset()

    def _as_a_presence(self, term: Term) -> None:
        """A word that nothing else explains may ask for a related row, a filled cell or a flag."""
        if (
            self.gains[term] >= 0.55
            or (term.cues and not term.is_noun)
            or term.cued("share")
            or term.root == "date"
            or not (found := self.fitter.finder.presence(term))
        ):
            return
        options = tuple(option for option in found.options if self._can_require(option, term))
        if options and self._bind(replace(found, options=options)):
            chosen = self.fit.bound[-1].options[0]
            if self.lexicon.coverage(self.sketch.terms, chosen.name) < KINDRED or (
                term.is_verb and term.root not in self.words["events"]
            ):
                self.fit.guesses.append(f"what “{term.text}” means")

    def _can_require(self, option: Option, term: Term) -> bool:
        article = before(self.sketch.sentence, term) if term in self.sketch.sentence else None
        is_common = term.root in self.words["fillers"] | self.words["states"]
        if is_common and (option.weight < 0.85 or (article and article.lower == "the")):
            return False
        is_flag = option.conditions[0].op == "is"
        is_table = option.of == self.lexicon.key_of(option.table)
        reach = self.lexicon.reach(self.measure.table, option.table)
        if is_table and reach and not reach.fans_out:
            return not term.is_verb
        return is_flag or (self.measure.is_count and (is_table or not (term.is_verb and self.sketch.when)))

    def _inherit(self, wanted: Filter) -> bool:
        """A pronoun's meaning must be used. A heading or definition applies where it can."""
        if any(
            wanted.overlaps(each) and not each.is_presence and each.origin == "own" for each in self.fit.bound
        ):
            return True
        if wanted.is_presence and any(each.negated and each.overlaps(wanted) for each in self.fit.bound):
            return True
        if wanted.origin == "referred":
            return self._bind(wanted)
        if self.fit.group and any(option.of == self.fit.group.ref for option in wanted.options):
            return True
        asked = self.measure.name.union(
            *(self.lexicon.meanings.amounts[kind] for kind in self.measure.amounts)
        )
        if wanted.only_for and not wanted.only_for & asked:
            return True
        options = tuple(option for option in wanted.options if self._applies(option, wanted))
        if self.measure.kind == "rows" and self.sketch.measures and any(map(self._pins, options)):
            options = tuple(option for option in options if not self._pins(option))
            if not options:
                return True
        if not (options and self._bind(replace(wanted, options=options))):
            self._drop(wanted)
        return True

    def _drop(self, wanted: Filter) -> None:
        """A note on orders says nothing of how many customers there are, but it may bear on any amount."""
        if wanted.origin == "heading" or not self.measure.is_count:
            self.fit.score -= 0.3
            unsure = self.fit.doubts if wanted.origin == "heading" else self.fit.guesses
            unsure.append(f"whether the {wanted.origin} applies")

    def _applies(self, option: Option, wanted: Filter) -> bool:
        reach = self.lexicon.reach(self.measure.table, option.table)
        names_one = wanted.origin == "heading" and self.measure.is_count
        return reach is not None and (not reach.fans_out or option.table in self.visited or names_one)

    def _dates(self) -> bool:
        when = self.sketch.when
        if when is None or when.is_always:
            return True
        dates = [each for each in self.fitter.dates if each.ref not in self.sketch.banned]
        is_named = self.measure.kind in ("amount", "level") and not self.measure.is_span
        spare = [
            t for t in self.sketch.sentence if not (is_named and self.lexicon.strength(t, self.measure.name))
        ]
        choice = DateChoice(self.lexicon, self.measure.table, spare, self.visited)
        appeals = choice.appeals(dates, when)
        best = max(appeals, key=appeals.__getitem__, default=None)
        is_doubtful = self.lexicon.is_entity(self.measure.table) and (best is None or appeals[best] < LIKELY)
        if best is None or (is_doubtful and not when.own and not when.column):
            # Things stay, so a heading's period need not narrow them.
            self.fit.score -= 0.15 * (not is_doubtful)
            return not when.own
        if is_doubtful:
            self.fit.guesses.append("which date is meant")
        self.fit.date, self.fit.when = best, when
        self.fit.choices += appeals[best]
        self._visit(best.ref, best.table, best.name)
        moment = choice.moment_of(best)
        # A date that few rows have marks what became of them. One that most have does not say who lost.
        if best.column.empty * 2 < self.lexicon.schema.by_name[best.table].rows:
            moment -= self.words["outcomes"]
        self.gains.update({term: max(gain, 0.5) for term, gain in self.gains.items() if term.root in moment})
        return True

    def _is_narrowed(self) -> bool:
        """Whether some status is asked for."""
        columns, status = self.lexicon.schema.columns, self.lexicon.meanings.headers["status"]
        return any(each.options[0].name & status for each in self.fit.bound if each.options[0].of in columns)

    def _account(self) -> None:
        for term, gain in self.gains.items():
            self.fit.score += gain
            is_an_outcome = 0 < gain < 0.9 and term.root in self.words["outcomes"] and not self._is_narrowed()
            is_an_outcome &= not self.lexicon.strength(term, self.measure.name)
            if (is_an_outcome and not self.fit.date) or (not gain and self._asks_for_another_amount(term)):
                self.fit.doubts.append(f"what “{term.text}” means in the tables")
            elif is_an_outcome:
                self.fit.guesses.append(f"what “{term.text}” means")
            elif not gain and self._is_what_they_did(term):
                self.fit.doubts.append(f"what “{term.text}” means in the tables")
            elif not gain and not self.leftovers.is_idle(term):
                self._leave_over(term)

    def _is_what_they_did(self, term: Term) -> bool:
        """In "five members left", the verb is the whole claim, and a count of all members does not use it."""
        is_bare = (
            self.measure.kind == "rows"
            and self.sketch.unit == ""
            and not self.fit.date
            and not self.fit.bound
        )
        is_a_deed = term.is_verb and term.root not in self.words["states"] and term.pos != "AUX"
        follows_the_count = bool(self.sketch.nouns) and self.sketch.nouns[-1].start < term.start
        return (
            is_bare
            and is_a_deed
            and self.lexicon.is_entity(self.measure.table)
            and (follows_the_count or self.leftovers.is_strange(term))
        )

    def _asks_for_another_amount(self, term: Term) -> bool:
        """The costliest is not the most common."""
        amounts = self.lexicon.meanings.amounts
        return term.cued("same") and any(term.root in amounts[kind] for kind in ("price", "time", "mass"))

    def _leave_over(self, term: Term) -> None:
        # With nothing else to name the measure, a strange noun probably does.
        may_be_the_measure = (
            term.is_noun and not self.is_asked_for and self.sketch.unit is None and self.sketch.measures
        )
        previous = before(self.sketch.sentence, term) if term in self.sketch.sentence else None
        if self.leftovers.may_pass(term, self.names) and not (
            may_be_the_measure and previous and previous.lower in ("of", "by")
        ):
            self.fit.guesses.append(f"what “{term.text}” means")
            self.fit.passed_over = True
        else:
            self.fit.unexplained.append(term)
            self.fit.score -= 0.6
