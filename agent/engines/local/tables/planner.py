"""Plans one sentence: its plainest reading that accounts for every word, and what may be meant instead."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from secondsource.agent.engines.local.tables.amounts import Absence, Amount
from secondsource.agent.engines.local.tables.columns import is_measure
from secondsource.agent.engines.local.tables.comparisons import Change, Comparison
from secondsource.agent.engines.local.tables.doubts import Traps
from secondsource.agent.engines.local.tables.drafts import Draft, Drafter, Rows, is_bystander
from secondsource.agent.engines.local.tables.facts import Fact
from secondsource.agent.engines.local.tables.forms import Asked, Question
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.lookalikes import Lookalikes
from secondsource.agent.engines.local.tables.periods import ends_of
from secondsource.agent.engines.local.tables.plan import Doubt, Reading, TablePlan
from secondsource.agent.engines.local.tables.ranks import Rank
from secondsource.agent.engines.local.tables.scope import Around, Scope
from secondsource.agent.engines.local.tables.shapes import Shapes
from secondsource.agent.engines.local.tables.shares import Share
from secondsource.agent.engines.local.tables.terms import Term, Terms, listed
from secondsource.graphstore.query.plan import plan_of
from secondsource.graphstore.query.restating import question as restated
from secondsource.graphstore.query.sides import Sides
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition, Figure, TableAssertion

_LONGEST_SENTENCE = 32
_FORMS = (Amount, Share, Rank, Comparison, Change, Absence, Fact)
_MOST_OTHERS, _MOST_DRAFTS, _MOST_CHOICES = 12, 48, 4
_MOST_NEAR_WORDS, _NARROW = 3, 4
_SAY_WHICH = "Name the table or column that is meant."


@dataclass(frozen=True)
class Read:
    """One reading of a sentence by itself."""

    question: Question
    draft: Draft
    asked: Asked

    @property
    def cost(self) -> tuple[int, ...]:
        near, guesses, strain, hops = self.draft.cost
        return near, guesses + len(self.asked.guesses), strain + self.question.strain, hops

    def ties_with(self, other: "Read") -> bool:
        """How many rows a value has in one column does not make it likelier to be meant of another."""
        is_alike = self.question is other.question and self.draft.measure == other.draft.measure
        return self.cost == other.cost or (is_alike and self.draft.cost == other.draft.cost)


class Planner:
    """Good for one check."""

    def __init__(self, lexicon: Lexicon, today: date) -> None:
        self._lexicon, self._today, self._rows = lexicon, today, Rows(lexicon.store)

    def read(self, terms: Terms, of: Figure | None = None, is_lenient: bool = False) -> list[Read]:
        """Plainest first. Raises Unanswerable, with what was in the way, if there is none.

        `of` gives the rows that a pronoun, which is not among the terms, stands for.
        """
        if len(terms) > _LONGEST_SENTENCE:
            raise Unanswerable("a sentence of this length")
        strays = [term for term in terms if self._is_stray(term)]
        try:
            return self._read(terms, of)
        except Unanswerable:
            # A name that the tables lack is not near anything.
            has_a_name = any(term.text[0].isupper() and term is not terms[0] for term in strays)
            if has_a_name or not 0 < len({term.lower for term in strays}) <= _MOST_NEAR_WORDS:
                raise
        for term in strays:
            self._lexicon.link_near(term, self._lexicon.tables_for(terms), is_lenient)
        return self._read(terms, of)

    def plan(self, terms: Terms, found: Sequence[Read], around: Around) -> TablePlan:
        best = found[0]
        if len(tied := [each for each in found if each.ties_with(best)]) > 1:
            said = " ".join(restated(each.asked.readings[0][0], self._lexicon.schema) for each in tied[:3])
            return TablePlan(
                tuple(best.asked.readings),
                doubt=Doubt(f"It may ask any of these: {said}", _SAY_WHICH),
                choices=tuple(self._in_scope(tied[:_MOST_CHOICES], terms, around)),
                term=_term(best.draft, terms),
            )
        scoped = Scope(terms, around, self._lexicon).apply(best.draft)
        draft, *rivals = scoped.drafts
        asked = best.question.ask(draft)
        readings = dict.fromkeys([*asked.readings, *_readings(best.question, rivals)])
        others = list(_readings(best.question, [*scoped.others, *self._variations(draft)]))
        for each in found[1:_MOST_OTHERS]:
            if draft.measure.defined in self._lexicon.ruled_on and _is_overruled(each.draft, draft):
                continue
            scope = draft.scope if each.draft.table is draft.table else ()
            others += _readings(each.question, [replace(each.draft, scope=scope)])
        doubts = self._doubts(draft, terms, asked.readings[0])
        guesses = [*draft.guesses, *asked.guesses, *scoped.guesses, *(e.cause for e in doubts if e.may_pass)]
        guesses += _departures(draft, asked.readings[0])
        return TablePlan(
            readings=tuple(readings),
            others=tuple(each for each in dict.fromkeys(others) if each not in readings),
            guesses=tuple(dict.fromkeys(guesses)),
            is_near=bool(draft.near),
            doubt=next((each for each in doubts if not each.may_pass), None),
            choices=tuple(_choices(list(readings), doubts)),
            term=_term(draft, terms),
        )

    def is_same(self, read: Read, proposed: TableAssertion) -> bool:
        """Whether an assertion asks what a reading does, however it spells and orders its conditions."""

        def gist(each: TableAssertion) -> object:
            plans = Sides(self._lexicon.store).plans(each)
            figures = [(replace(p, scope=replace(p.scope, checks=())), set(p.scope.checks)) for p in plans]
            return each.ask, each.negated, each.position, figures

        try:
            return not proposed.queries and gist(proposed) in map(gist, read.asked.readings[0])
        except Unanswerable:
            return False

    def _is_stray(self, term: Term) -> bool:
        """Whether it is a word that neither the schema nor our own lists know."""
        is_listed = (
            term.cues - {"report"}
            or term.lower == "points"
            or self._lexicon.english.is_function_word(term.lower)
        )
        is_known = term.links or term.cells or term.place or self._lexicon.is_plain_verb(term)
        return term.is_word and not (is_known or is_listed)

    def _read(self, terms: Terms, of: Figure | None) -> list[Read]:
        if strays := [t for t in terms if self._is_stray(t) and not is_bystander(t, terms)]:
            raise _unread(strays)
        tables = [self._lexicon.schema.by_name[of.table]] if of else self._lexicon.tables_for(terms)
        parted = [each for term in terms for each in ends_of(term, self._today)]
        found: dict[tuple[Reading, ...], Read] = {}
        objections: list[Unanswerable] = []
        unread: list[Terms] = []
        for form in _FORMS:
            said = parted if form is Change else terms
            drafter = Drafter(said, tables, self._lexicon)
            for question in form(said, self._lexicon, self._rows).questions():
                drafts = sorted(drafter.drafts(question.taken, question.wanted), key=lambda each: each.cost)
                for draft in drafts[:_MOST_DRAFTS]:
                    try:
                        read = self._checked(question, replace(draft, scope=of.where if of else ()))
                    except Unanswerable as objection:
                        objections.append(objection)
                    else:
                        key = tuple(read.asked.readings)
                        found[key] = min(found.get(key, read), read, key=lambda each: each.cost)
            unread += filter(None, [drafter.unread])
        if found:
            return sorted(found.values(), key=lambda each: each.cost)
        raise objections[0] if objections else _unread(min(unread, key=len, default=()))

    def _checked(self, question: Question, draft: Draft) -> Read:
        try:
            for each in draft.filters:
                plan_of(draft.figure([each], "count"), self._lexicon.schema)
        except Unanswerable:
            raise Unanswerable("how its conditions apply") from None
        return Read(question, draft, question.ask(draft))

    def _variations(self, draft: Draft) -> Iterator[Draft]:
        """Other measures that its words may have meant: a column with a word in common, or units for rows."""
        measure = draft.measure
        if measure.defined:
            return
        said = {word for term in measure.heads for word in term.links}
        said |= listed("bare", "amounts") | listed("bare", "quantities") if measure.counts else set()
        for column in filter(is_measure, draft.table.columns):
            is_a_tally = (
                measure.function == "distinct" and column.whole and len(draft.table.columns) <= _NARROW
            )
            if column != measure.column and (
                is_a_tally or self._lexicon.names.column_words(column.ref) & said
            ):
                function = "sum" if measure.counts else measure.function
                yield replace(
                    draft, measure=replace(measure, function=function, of=column.ref, column=column)
                )

    def _in_scope(self, tied: Sequence[Read], terms: Terms, around: Around) -> Iterator[Reading]:
        for read in tied:
            with suppress(Unanswerable):
                yield from _readings(
                    read.question, Scope(terms, around, self._lexicon).apply(read.draft).drafts
                )

    def _doubts(self, draft: Draft, terms: Terms, reading: Reading) -> list[Doubt]:
        """A metric in the settings has none. One kept in review settles only what was asked there."""
        defined, ruled_on = draft.measure.defined, self._lexicon.ruled_on
        if defined and defined not in ruled_on:
            return []
        found = (
            Doubt(e, "", may_pass=True) if isinstance(e, str) else e for e in self._traps(terms, reading)
        )
        settled = ruled_on[defined] if defined else ()
        return [each for each in found if not (each.leaving_out and each.leaving_out.of in settled)]

    def _traps(self, terms: Terms, reading: Reading) -> Iterator[Doubt | str]:
        for figure in dict.fromkeys(each for one in reading for each in (one.figure, one.baseline) if each):
            for check in (Traps, Shapes, Lookalikes):
                yield from check(figure, terms, self._lexicon, self._rows)


def _readings(question: Question, drafts: Sequence[Draft]) -> Iterator[Reading]:
    for draft in drafts:
        with suppress(Unanswerable):
            yield from question.ask(draft).readings


def _choices(readings: Sequence[Reading], doubts: Sequence[Doubt]) -> Iterator[Reading]:
    """Each reading with and without the rows in doubt. There is none while any other doubt stands."""
    if not all(each.leaving_out or each.may_pass for each in doubts):
        return
    tests = tuple(dict.fromkeys(each.leaving_out for each in doubts if each.leaving_out))
    for reading in readings:
        for added in dict.fromkeys([(), *((each,) for each in tests), tests]):
            yield tuple(_narrowed(each, added) for each in reading)


def _narrowed(assertion: TableAssertion, tests: Sequence[Condition]) -> TableAssertion:
    figures = {"figure": assertion.figure, "baseline": assertion.baseline}
    narrowed = {
        name: each.model_copy(update={"where": (*each.where, *tests)})
        for name, each in figures.items()
        if each
    }
    return assertion.model_copy(update=narrowed)


def _departures(draft: Draft, reading: Reading) -> Iterator[str]:
    """A sentence that names rows which its term leaves out may mean those alone, or those too."""
    figures = [each for one in reading for each in (one.figure, one.baseline) if each]
    for test in draft.measure.defined.where if draft.measure.defined else ():
        if any(test not in figure.where for figure in figures):
            yield f"What it says of {test.of} is taken in place of the definition's own condition."


def _is_overruled(other: Draft, defined: Draft) -> bool:
    """Whether it takes a term to mean what a person has said that it does not."""
    return bool(other.measure.heads) and other.measure.heads <= defined.measure.heads


def _term(draft: Draft, terms: Terms) -> str:
    return " ".join(term.lower for term in terms if term in draft.measure.heads)


def _unread(terms: Terms) -> Unanswerable:
    said = " or ".join(dict.fromkeys(f"“{term.text}”" for term in terms[:3]))
    return Unanswerable(f"what {said} means in the tables" if terms else "which table and column it is about")
