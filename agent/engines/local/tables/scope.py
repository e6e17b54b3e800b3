"""What the text around a claim does to its meaning.

A heading's period and a plain note on scope apply. Nothing else is inherited: a value or period that stands
nearby only gives a second reading, on which the claim must hold too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from secondsource.agent.engines.local.tables.columns import holds_named_things, identifies
from secondsource.agent.engines.local.tables.drafts import Draft
from secondsource.agent.engines.local.tables.filters import UNLIKELY, Filter, Filters
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.names import naming
from secondsource.agent.engines.local.tables.periods import has_year
from secondsource.agent.engines.local.tables.terms import Term, Terms, cued
from secondsource.graphstore.tables.schema import Table
from secondsource.schemas.table_assertion import Condition
from secondsource.tools.values.dates import Period


@dataclass(frozen=True)
class Around:
    """The sentences around a claim."""

    headings: Sequence[Terms] = ()
    """Outermost first, with any lead-in, label or subject line."""
    notes: Sequence[Terms] = ()
    """Plain notes on scope, anywhere in the document."""
    remarks: Sequence[Terms] = ()
    """Sentences that were not read, and the other cells of its row."""
    neighbours: Sequence[Terms] = ()
    """The statements before it in its paragraph."""


@dataclass(frozen=True)
class Scoped:
    drafts: list[Draft]
    """The claim must hold on each."""
    others: list[Draft]
    guesses: list[str]


def _is_plain_heading(terms: Terms) -> bool:
    """Whether it has only a period, the store's own words and those for a report."""
    return all(
        term.period or term.links or term.is_glue or term.cued("report") or term.text in "—–|/"
        for term in terms
    )


def is_a_note(terms: Terms, lexicon: Lexicon) -> bool:
    """ "Figures cover paid orders only" or "Refunded orders are left out", with every word accounted for."""
    if not (terms[0].cued("figures") or cued(terms, "left_out")) or any(term.quantity for term in terms):
        return False
    leaves_out = bool(cued(terms, "left_out"))
    if leaves_out and (cued(terms, "negation") or any(term.period for term in terms)):
        return False
    for table in lexicon.tables_for(terms):
        found = [each for each in _filters(terms, table, lexicon) if not each.field.is_to_many]
        words = lexicon.names.table_words(table.name).union(*(each.words for each in found))
        used = {term for each in found for term in (each.term, *each.used)}
        rest = [t for t in terms if t not in used and words.isdisjoint(t.links) and not t.is_glue]
        joints = [term for term in rest if not term.cued("figures", "left_out", "covers")]
        # "Late Dutch orders are left out" leaves out fewer than "late orders and Dutch orders" does.
        if found and [term.lower for term in joints] == ["and"] * (len(found) - 1) * leaves_out:
            return True
    return False


class Scope:
    """For one claim."""

    def __init__(self, terms: Terms, around: Around, lexicon: Lexicon) -> None:
        self._terms, self._around, self._lexicon = terms, around, lexicon

    def apply(self, draft: Draft) -> Scoped:
        noted = [each for note in self._around.notes for each in self._open(note, draft)]
        base = _narrowed(draft, noted)
        found = Scoped([base], [draft] * bool(noted), [guess for each in noted for guess in each.guesses])
        dated = any(each.term.period for each in noted) or self._add_period(found)
        scoped = found.drafts[0]
        for sentence in (*self._around.headings, *self._around.remarks):
            for each in self._open(sentence, scoped):
                if not (dated and each.term.period):
                    found.drafts.append(_narrowed(scoped, [each]))
                    found.guesses.append(f"“{each.term.text}” nearby may narrow it.")
        is_elliptical = not draft.filters and not naming(
            self._lexicon.names.of_rows(draft.table.name), self._terms
        )
        for sentence in self._around.neighbours:
            for each in self._open(sentence, scoped):
                goes_on = not (dated or cued(self._terms, "present")) if each.term.period else is_elliptical
                (found.drafts if goes_on else found.others).append(_narrowed(scoped, [each]))
        found.guesses.extend(self._guesses(draft))
        return found

    def _add_period(self, found: Scoped) -> bool:
        """Narrows the first draft to the period of the nearest heading that has one."""
        draft = found.drafts[0]
        heading = next(
            (each for each in self._around.headings[::-1] if any(term.period for term in each)), ()
        )
        periods = [term for term in heading if term.period]
        if len(periods) != 1 or periods[0].period is None or periods[0].period.precision == "day":
            return False
        if not has_year(periods[0].period):
            years = (
                t for each in self._around.headings[::-1] for t in each if t.period and has_year(t.period)
            )
            heading = [*heading, *map(_year_of, list(years)[:1])]
        elif any(each.term.period for each in draft.filters):
            heading = [_year_of(periods[0])]
        if not (dated := [each for each in self._open(heading, draft) if each.term.period]):
            return False
        found.drafts[0] = _narrowed(draft, dated)
        # Under "2025", "we have 5 customers" may be all of them.
        (found.drafts if holds_named_things(draft.table) else found.others).append(draft)
        found.guesses.extend(guess for each in dated for guess in each.guesses)
        if not _is_plain_heading(heading):
            found.guesses.append(f"The heading's “{periods[0].text}” is taken for its period.")
        return True

    def _open(self, sentence: Terms, draft: Draft) -> list[Filter]:
        """The conditions of another sentence on what the claim leaves open."""
        schema = self._lexicon.schema
        if len(draft.table.key) == 1 and any(
            identifies(each.field.column, schema) and not each.field.route for each in draft.filters
        ):
            return []
        fixed = {each.field.column for each in draft.filters} | {draft.measure.column}
        reached = {each.field.route for each in draft.filters}
        is_dated = cued(self._terms, "all_time") or any(
            each.term.period and has_year(each.term.period) for each in draft.filters
        )
        return [
            each
            for each in _filters(sentence, draft.table, self._lexicon)
            if not (is_dated if each.term.period else each.field.column in fixed)
            and (each.field.route in reached or not each.field.is_to_many)
        ]

    def _guesses(self, draft: Draft) -> Iterator[str]:
        """Words nearby that were not read may define its terms, or narrow them."""
        words = self._lexicon.names.table_words(draft.table.name) | draft.measure.words
        english = self._lexicon.english
        for sentence in (*self._around.headings, *self._around.remarks):
            unread = [
                t for t in sentence if t.is_word and not (t.is_glue or t.links or t.cells or t.cued("report"))
            ]
            is_about_it = any(not words.isdisjoint(term.links) for term in sentence if not term.is_glue)
            has_a_name = sentence in self._around.headings and not all(
                english.is_common(t.lower) for t in unread
            )
            if unread and (is_about_it or has_a_name):
                yield f"“{unread[0].text}” nearby was not read, and may change what it means."


def _filters(sentence: Terms, table: Table, lexicon: Lexicon) -> list[Filter]:
    """The likeliest condition of each of its values, flags and periods."""
    finder, found = Filters(sentence, table, lexicon), []
    for term in sentence:
        options = [] if term.quantity else [each for each in finder.options(term) if not each.is_absence]
        best = min(options, key=lambda each: (each.field.is_to_many, each.strain), default=None)
        is_a_noun = term.text.islower() and not lexicon.names.table_words(table.name).isdisjoint(term.links)
        if best and not is_a_noun and (best.strain - best.field.is_to_many < UNLIKELY or term.period):
            is_left_out = cued(sentence, "left_out") and best.conditions[0].op == "is" and not term.period
            test = best.conditions[0].model_copy(update={"op": "is_not"})
            found.append(replace(best, conditions=(test,)) if is_left_out else best)
    return found


def _narrowed(draft: Draft, filters: Sequence[Filter]) -> Draft:
    added: list[Condition] = [test for each in filters for test in each.conditions]
    return replace(draft, scope=(*draft.scope, *added))


def _year_of(term: Term) -> Term:
    assert term.period is not None
    year = term.period.last.year
    return Term(
        str(year), term.start, term.end, period=Period(0, 0, date(year, 1, 1), date(year, 12, 31), "year")
    )
