"""What headings and notes say of all the figures under them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from secondsource.agent.tables import weights
from secondsource.agent.tables.filter_finder import FilterFinder
from secondsource.agent.tables.filters import Filter, Filters, Origin
from secondsource.agent.tables.lexicon import Lexicon, Roots
from secondsource.agent.tables.periods import Calendar, When
from secondsource.agent.tables.results import results
from secondsource.agent.tables.terms import Term, Terms, after, cued, modifies
from secondsource.tools.english import grammar


@dataclass(frozen=True)
class Setting:
    """What a heading or a note says of everything under it."""

    headings: tuple[str, ...]
    filters: Filters = ()
    when: When | None = None
    dating: Roots = frozenset()
    """Words for the date that periods go by."""
    hints: Roots = frozenset()
    lifted: frozenset[str] = frozenset()
    """Columns on which every value is said to count."""
    resets: bool = False
    """It speaks of the whole again, after a heading above it named a part."""
    is_unsure: bool = False
    """It may set more than could be read."""


class Standing(NamedTuple):
    """What the settings over a block come to."""

    filters: Filters
    when: When | None
    hints: Roots


def _defines_a_word(sentence: Terms) -> bool:
    """As in "a sale is a paid order"."""
    said = [term.lower for term in sentence[:4]]
    return said[:1] in (["a"], ["an"]) and said[2:] in (["is", "a"], ["is", "an"], ["is", "any"])


@dataclass
class Scope:
    lexicon: Lexicon
    finder: FilterFinder
    calendar: Calendar
    settings: list[Setting] = field(default_factory=list)
    headings: tuple[str, ...] = ()
    """Those over the block that is being read."""

    def adopt(self, terms: Terms, origin: Origin, is_unsure: bool = False) -> None:
        self.settings.append(replace(self.setting(terms, origin), is_unsure=is_unsure))

    def is_a_note(self, sentence: Terms) -> bool:
        """It speaks of the report's figures, not of the things that they are about."""
        cue = cued(sentence, "scoping", "excluding", "including", "defining")
        compares = [term for term in sentence if term.lower not in ("above", "below")]
        if results(sentence) or cued(compares, "highest", "lowest", "up", "down"):
            return False
        is_about_figures = cue and self._is_about_figures(sentence[: sentence.index(cue) + 1])
        if not (is_about_figures or _defines_a_word(sentence)):
            return False
        setting = self.setting(sentence, "definition")
        return bool(setting.filters or setting.when or setting.lifted or setting.dating)

    def is_read_in_full(self, note: Terms) -> bool:
        """Whether each of its words that may pick out rows has become a condition."""
        setting = self.setting(note, "definition")
        used = {term for each in setting.filters for term in each.terms}
        spare = (
            term for term in note if term not in used and not (term.is_noun or term.root in setting.dating)
        )
        return bool(setting.lifted) or not any(self.may_narrow(term) for term in spare)

    def may_narrow(self, term: Term) -> bool:
        words = self.lexicon.meanings.words
        return (
            term.loose == weights.AS_WRITTEN or term.root in words["outcomes"]
        ) and term.root not in words["fillers"]

    def says_nothing_else(self, note: Terms) -> bool:
        """A note with a strange name or deed in it may be making a claim as well."""
        lexicon = self.lexicon
        deeds = (
            term for term in note if term.is_verb and not term.cells and term.lower not in grammar("empty")
        )
        is_plain = all(
            lexicon.is_known(term.lower) or lexicon.strength(term, lexicon.vocabulary) for term in deeds
        )
        return is_plain and not any(term.name and not term.cells for term in note)

    def _is_about_figures(self, leading: Terms) -> bool:
        """`leading` ends in the word that marks a note."""
        cue = leading[-1]
        subject = next((term for term in leading[:-1] if term.is_noun or term.name), None)
        is_passive = (
            len(leading) > 1
            and leading[-2].root == "be"
            and cue.cued("excluding", "including")
            and cue.lower not in ("outside", "besides", "except")
        )
        if subject is None or is_passive or cue.cued("defining") or cue.lower.startswith("here"):
            return True
        reports = self.lexicon.meanings.words["reports"]
        return self._is_measure(subject) or any(term.root in reports for term in leading if not term.is_verb)

    def setting(self, terms: Terms, origin: Origin) -> Setting:
        when = When() if cued(terms, "all_time") and origin == "definition" else self._period(terms)
        roots = frozenset(term.root for term in terms if term.is_plain)
        dating = self._dating(terms) if origin == "definition" or when else frozenset()
        found = self.finder.find([term for term in terms if not (term.quantity and not term.cells)])
        only_for = self._measure_defined(terms) if origin == "definition" else frozenset()
        filters = [
            replace(each, origin="heading" if self.names_one(each) else origin, loose=0, only_for=only_for)
            for each in found.filters
            if self._sets_the_scope(each, terms, origin)
        ]
        resets = origin == "heading" and bool(cued(terms, "all", "whole", "other"))
        return Setting(
            self.headings,
            tuple(filters),
            when and replace(when, own=False),
            dating,
            roots if origin == "heading" else frozenset(),
            frozenset(found.lifted),
            resets,
        )

    def _measure_defined(self, note: Terms) -> Roots:
        """The measure that a note opens with, as in "revenue means paid orders", unless it lists several."""
        if any(term.lower in ("and", ",") for term in note[:3]):
            return frozenset()
        nouns = (term for term in note[:2] if term.is_noun and not term.cells)
        return frozenset(noun.root for noun in nouns if self._is_measure(noun))

    def _sets_the_scope(self, found: Filter, terms: Terms, origin: Origin) -> bool:
        # "Refunds and late orders" names two topics, neither of which narrows the other.
        is_a_list = origin == "heading" and any(term.lower in ("and", "&") for term in terms)
        if found.is_presence or (is_a_list and not found.terms[-1].name):
            return False
        return (origin == "definition" and self._is_a_state(found)) or self._is_meant(found, terms)

    def _period(self, terms: Terms) -> When | None:
        """Not the report's own date, the month that it plans for, or one of several years."""
        periods = [term.period for term in terms if term.period]
        when, _ = self.calendar.stated(terms, self.standing().when)
        is_a_day = any(
            each.precision == "day" or (each.relative and each.precision == "range") for each in periods
        )
        is_ahead = any(
            each.precision == "month" and not each.year_given and each.last >= self.calendar.today
            for each in periods
        )
        has_several = sum(each.precision == "year" for each in periods) > 1
        return None if has_several or is_ahead or (is_a_day and not cued(terms, "since")) else when

    def standing(self, local: tuple[Setting, ...] = ()) -> Standing:
        """A later setting replaces what an earlier one says of the same column."""
        filters: Filters = ()
        when, hints = None, frozenset[str]()
        for setting in self.active(local):
            replaced = setting.lifted.union(*(each.columns for each in setting.filters))
            kept = (each for each in filters if not (setting.resets and each.origin == "heading"))
            filters = (*(each for each in kept if replaced.isdisjoint(each.columns)), *setting.filters)
            when = setting.when or when
            hints |= setting.hints
        return Standing(filters, when, hints)

    def active(self, local: tuple[Setting, ...]) -> list[Setting]:
        settings = [*self.settings, *local]
        return [each for each in settings if each.headings == self.headings[: len(each.headings)]]

    def has_topic(self) -> bool:
        return any(each.origin == "heading" for each in self.standing().filters)

    def names_one(self, found: Filter) -> bool:
        return not found.negated and any(
            self.lexicon.layout.identifies(option.of) for option in found.options
        )

    def _dating(self, terms: Terms) -> Roots:
        """The words by which a note says which date counts."""
        is_about_time = any(
            term.period
            or term.root in ("date", "year", "month", "quarter")
            or term.cued("this_year", "this_period")
            for term in terms
        )
        dated = [
            term
            for term in terms
            if (following := after(terms, term, ("in", "out"))) and following.root == "date"
        ]
        dated = dated or [
            term for term in terms if not (modifies(term, terms) and term.cells) and not term.is_plural
        ]
        return frozenset(term.root for term in dated if is_about_time and term.is_plain and not term.cues)

    def _is_measure(self, term: Term) -> bool:
        lexicon, layout = self.lexicon, self.lexicon.layout
        if term.root in lexicon.meanings.amounts["money"]:
            return True
        return not lexicon.names_a_table(term.lower) and any(
            term.root in lexicon.name_of(each.name)
            for each in lexicon.schema.columns.values()
            if each.kind == "number" and not (layout.is_joining(each) or layout.identifies(each.ref))
        )

    def _is_a_state(self, found: Filter) -> bool:
        """In a note, "won" picks out rows. "Opened" and "team" may be values, but seldom mean them."""
        term, words = found.terms[-1], self.lexicon.meanings.words
        if found.loose == weights.AS_WRITTEN:
            return term.root not in words["fillers"]
        return term.tag in ("VBN", "VBD") and term.root not in words["events"]

    def _is_meant(self, found: Filter, terms: Terms) -> bool:
        """A heading's ordinary words are often values by chance."""
        term = found.terms[-1]
        if found.negated or not self.lexicon.english.is_common(term.text):
            return True
        following = after(terms, term)
        if following and self.lexicon.strength(following, self.lexicon.name_of(found.option.table)):
            return True
        return not (term.is_verb or self.lexicon.is_known(term.lower) or term.loose == weights.INFLECTED)
