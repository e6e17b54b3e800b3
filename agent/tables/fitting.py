"""Tries each measure against a claim's words, and scores how well it accounts for all of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from secondsource.agent.tables.dating import LIKELY, DateChoice
from secondsource.agent.tables.filters import Filter, FilterFinder, Option
from secondsource.agent.tables.lexicon import KINDRED, SAME, Field, Lexicon, Roots
from secondsource.agent.tables.measures import Measure, dimension
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.terms import Term, after, before, cued, modifies
from secondsource.tools.english import grammar

_A_HOP = 0.08
_FANNING = 0.25
# An amount filtered through rows of which it has many is seldom what a claim means.
_FANNING_AN_AMOUNT = 2
_HINT = 0.2
_NEAR, _RELATED = 0.5, 0.3


@dataclass(frozen=True)
class Sketch:
    """What a claim says of the rows and the measure, with its answers taken out."""

    terms: tuple[Term, ...]
    """The words still to be accounted for."""
    sentence: tuple[Term, ...]
    filters: tuple[Filter, ...] = ()
    when: When | None = None
    unit: str | None = None
    """That of the result; None where the result is a share, a change or a rank."""
    nouns: tuple[Term, ...] = ()
    """The words for what is counted, with the head last."""
    groups: tuple[Field, ...] = ()
    """For a rank, the columns that may hold its contenders."""
    hints: Roots = frozenset()
    topic: Roots = frozenset()
    """The nouns of the lead-in or remark just before it."""
    previous: Measure | None = None
    refers_back: bool = False
    guesses: tuple[str, ...] = ()
    measures: bool = True
    """False where the claim only says what some row holds."""
    favoured: Counter[str] = field(default_factory=Counter)
    banned: frozenset[str] = frozenset()
    """Columns to do without, so as to find the next best reading."""


@dataclass
class Fit:
    measure: Measure
    score: float = 0
    bound: list[Filter] = field(default_factory=list)
    """Each with its one chosen option."""
    group: Field | None = None
    date: Field | None = None
    when: When | None = None
    unexplained: list[Term] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    passed_over: bool = False
    """It takes some word that the store lacks to add nothing."""
    choices: float = 0
    """How well the columns chosen for its values, date and groups suit the words."""


class Fitter:
    def __init__(self, lexicon: Lexicon, measures: Sequence[Measure], finder: FilterFinder) -> None:
        self.lexicon, self.measures, self.finder = lexicon, measures, finder
        self.dates = [lexicon.fields[measure.of][0] for measure in measures if measure.kind == "date"]

    def fits(self, sketch: Sketch, measures: Sequence[Measure] = ()) -> list[Fit]:
        """The best comes first."""
        tried = (_Trial(self, sketch, measure).run() for measure in measures or self.measures)
        return sorted(filter(None, tried), key=lambda fit: -fit.score)


class _Trial:
    def __init__(self, fitter: Fitter, sketch: Sketch, measure: Measure) -> None:
        self.fitter, self.lexicon, self.sketch, self.measure = fitter, fitter.lexicon, sketch, measure
        self.words = self.lexicon.meanings.words
        self.fit = Fit(measure, measure.prior, guesses=list(sketch.guesses))
        self.gains = dict.fromkeys(sketch.terms, 0.0)
        self.visited = {measure.table}
        self.names = [measure.of or measure.table, measure.table]

    def run(self) -> Fit | None:
        if not (self._measures() and self._groups()):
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
        return any(map(self._pins, options)) and self.measure.kind == "rows" and self.sketch.measures

    def _pins(self, option: Option) -> bool:
        return option.table == self.measure.table and self.lexicon.identifies(option.of)

    def _explain(self, name: Roots, worth: float = 1) -> None:
        for term, gain in self.gains.items():
            self.gains[term] = max(gain, worth * self.lexicon.strength(term, name))

    def _measures(self) -> bool:
        """Whether the measure suits the result's unit, and something in the claim asks for it."""
        measure, sketch, lexicon = self.measure, self.sketch, self.lexicon
        self._explain(measure.name)
        self.gains.update(
            {term: gain / 3 for term, gain in self.gains.items() if term.cued("total") and term.is_verb}
        )
        if measure.kind == "rows":
            self._explain(lexicon.roles[measure.table], 0.9)
        named = max(self.gains.values(), default=0)
        for term in self.gains:
            if any(term.root in lexicon.meanings.amounts[kind] for kind in measure.amounts):
                weak = term.root in self.words["events"] or term.root in self.words["fillers"]
                self.gains[term] = max(self.gains[term], 0.4 if weak else 0.85)
        asked = max(self.gains.values(), default=0)
        self._explain(lexicon.table_name(measure.table), 0.9)
        kind = dimension(sketch.unit or "")
        in_unit = bool(kind) and (kind in measure.amounts or kind == dimension(measure.unit))
        if kind and not in_unit and (measure.unit or measure.is_count or not named):
            return False
        if measure.of in sketch.banned or (
            measure.kind == "date" and (sketch.unit is not None or not self._asks_for("date"))
        ):
            return False
        if (
            "time" in measure.amounts
            and not measure.defined
            and " - " in measure.of
            and not (in_unit or self._asks_for("time"))
        ):
            return False
        self.fit.score += 0.3 * lexicon.coverage(sketch.terms, measure.name) + 0.3 * bool(asked)
        if sketch.unit == "" and "money" in measure.amounts:
            if sketch.nouns and lexicon.coverage(sketch.nouns, measure.name) < KINDRED:
                return False
            self.fit.score -= 0.4
        counted = self._counted()
        if not (named >= KINDRED or counted):
            self.fit.score += self._by_context()
            if sketch.measures and not (
                asked or in_unit or self._follows_on() or sketch.topic & measure.name
            ):
                self.fit.guesses.append("what is measured")
        if (
            not measure.is_count
            and sketch.measures
            and not named
            and not self._follows_on()
            and self._has_a_twin()
        ):
            self.fit.guesses.append("which amount is meant")
        spelled = lexicon.coverage(sketch.terms, measure.name - {"name"} or measure.name) >= 0.6
        is_asked = spelled or (counted >= KINDRED and bool(cued(sketch.sentence, "distinct")))
        return measure.kind != "distinct" or is_asked or measure == sketch.previous

    def _asks_for(self, amount: str) -> bool:
        return any(term.root in self.lexicon.meanings.amounts[amount] for term in self.gains)

    def _has_a_twin(self) -> bool:
        """Whether its table holds another amount of the kind, with as good a claim to be the one meant."""
        measure = self.measure
        others = (
            each for each in self.fitter.measures if each.table == measure.table and each is not measure
        )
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
        fitting = [lexicon.strength(noun, name) for noun in nouns]
        strength = max([0.7 * each for each in fitting[:-1]] + fitting[-1:], default=0)
        if nouns and not strength and not measure.unit and self._is_strange(nouns[-1]):
            near = lexicon.nearness(nouns[-1].lower, (measure.of or measure.table).rpartition(".")[2])
            if near >= _NEAR:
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
        score = _HINT * hinted + _HINT / 2 * bool(sketch.hints & self.lexicon.table_name(measure.table))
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
        hinted = _HINT * bool(self.sketch.hints & (name - {"name"} | owner))
        favoured = 0.06 * min(self.sketch.favoured[ref], 8)
        small = 0.02 * -len(str(lexicon.schema.by_name[table].rows)) * lexicon.identifies(ref)
        return 0.4 * said + hinted + favoured + small - min(cost, 0.5 * cost + 0.1)

    def _visit(self, ref: str, table: str, name: Roots) -> None:
        reach = self.lexicon.reach(self.measure.table, table)
        assert reach is not None
        self._explain(name, 0.9)
        self._explain(reach.words, 0.8)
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
                self._explain(self.lexicon.meanings.amounts[kind], 0.5)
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
        if is_idiom or (loose.loose < SAME and term.root in self.words["events"] | self.words["fillers"]):
            return False
        names_a_date = self.sketch.when and term.is_verb and not modifies(term, self.sketch.sentence)
        dates = (each for each in self.fitter.dates if each.table == loose.options[0].table)
        return not (names_a_date and any(lexicon.strength(term, each.name) == SAME for each in dates))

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
            self.fit.score -= 0.3 * (wanted.origin == "heading" or not self.measure.is_count)
            self.fit.guesses += [f"whether the {wanted.origin} applies"] * (
                wanted.origin == "heading" or not self.measure.is_count
            )
        return True

    def _applies(self, option: Option, wanted: Filter) -> bool:
        reach = self.lexicon.reach(self.measure.table, option.table)
        names_one = wanted.origin == "heading" and self.measure.is_count
        return reach is not None and (not reach.fans_out or option.table in self.visited or names_one)

    def _dates(self) -> bool:
        when = self.sketch.when
        if when is None or when.is_always:
            return True
        dates = [each for each in self.fitter.dates if each.ref not in self.sketch.banned]
        is_named = self.measure.kind in ("amount", "level") and "-" not in self.measure.of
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
        self.gains.update({term: max(gain, 0.5) for term, gain in self.gains.items() if term.root in moment})
        return True

    def _account(self) -> None:
        for term, gain in self.gains.items():
            self.fit.score += gain
            if gain or self._is_idle(term):
                continue
            if self._may_pass(term):
                self.fit.guesses.append(f"what “{term.text}” means")
                self.fit.passed_over = True
            else:
                self.fit.unexplained.append(term)
                self.fit.score -= 0.6

    def _is_idle(self, term: Term) -> bool:
        """It narrows nothing."""
        if term.mark:
            return term.quantity is not None
        if term.cued("negation", "absent", "excluding", "up", "down", "highest", "lowest", "before", "after"):
            return term.lower in ("up", "down", "after") and (
                term.dep in ("prt", "prep") or term.pos == "ADV"
            )
        if term.is_punctuation or term.cues:
            return True
        if term.lower in self.lexicon.meanings.restrictive:
            return False
        if term.root in self.words["fillers"] | self.lexicon.captions:
            return True
        if term.root in self.words["events"] | self.words["states"]:
            return term.is_verb or term.root not in self.lexicon.vocabulary
        if self._only_sets_the_scene(term):
            return True
        closed = term.lower in grammar("empty") or self.lexicon.english.is_function_word(term.lower)
        return closed or term.pos in ("ADV", "ADP", "INTJ")

    def _only_sets_the_scene(self, term: Term) -> bool:
        """ "By region," and "a month" beside a monthly amount."""
        sentence = self.sketch.sentence
        previous = before(sentence, term)
        if term.root in self.words["calendar"] and previous and previous.lower in ("a", "per", "each"):
            return not self.measure.is_count
        comma = next((other for other in sentence if other.text == ","), None)
        opens = (
            comma is not None
            and term.start < comma.start
            and sentence[0].lower in ("by", "among", "on", "across", "as for")
        )
        return (
            opens
            and term.is_noun
            and bool(self.lexicon.strength(term, self.lexicon.vocabulary) or sentence[0].lower == "on")
        )

    def _is_strange(self, term: Term) -> bool:
        lexicon = self.lexicon
        return (
            term.is_plain
            and not term.cells
            and not lexicon.strength(term, lexicon.vocabulary)
            and not self._is_idle(term)
        )

    def _may_pass(self, term: Term) -> bool:
        """A word that the store lacks may still be only the author's name for what the reading has."""
        if (
            term.root in self.words["outcomes"]
            or term.lower in self.lexicon.meanings.restrictive
            or not self._is_strange(term)
            or term.cues
        ):
            return False
        previous = before(self.sketch.sentence, term, ('"', "”"))
        if term.is_verb:
            return not modifies(term, self.sketch.sentence) and (
                not term.kids("auxpass") or self._nearest(term) >= _RELATED
            )
        if term.is_noun and previous and previous.cells and not modifies(term, self.sketch.sentence):
            return True
        return self._nearest(term) >= (_NEAR if modifies(term, self.sketch.sentence) else _RELATED)

    def _nearest(self, term: Term) -> float:
        return max(self.lexicon.nearness(term.lower, name.rpartition(".")[2]) for name in self.names)
