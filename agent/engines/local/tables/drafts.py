"""Every way in which the schema accounts for each word of a sentence: a table, a measure and conditions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, product, takewhile

from secondsource.agent.engines.local.tables.columns import (
    has_a_past,
    has_unique_labels,
    holds_named_things,
    identifies,
    is_additive,
    is_list,
    is_measure,
    is_money,
)
from secondsource.agent.engines.local.tables.filters import UNLIKELY, Filter, Filters, tested_on
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.measures import Measure, Measures, Wanted
from secondsource.agent.engines.local.tables.names import naming
from secondsource.agent.engines.local.tables.terms import (
    Closeness,
    Term,
    Terms,
    after,
    before,
    cued,
    first,
    listed,
    taken_for,
)
from secondsource.graphstore.query.plan import plan_of
from secondsource.graphstore.query.sql import by_query
from secondsource.graphstore.tables.schema import Table
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition, Figure, Function

_MOST_COMBINATIONS = 2000
_FUNCTIONS = ("highest", "lowest", "average", "median", "total")


@dataclass(frozen=True)
class Draft:
    table: Table
    measure: Measure
    filters: tuple[Filter, ...]
    guesses: tuple[str, ...] = ()
    near: int = 0
    """How many of its words were matched by embeddings."""
    strain: int = 0
    scope: tuple[Condition, ...] = ()
    """What a heading, a note or a pronoun adds to every figure."""

    @property
    def cost(self) -> tuple[int, int, int, int]:
        """The plainest draft is the least."""
        return self.near, len(self.guesses), self.strain, sum(len(each.field.route) for each in self.filters)

    def figure(self, filters: Sequence[Filter], function: Function | None = None) -> Figure:
        """Raises Unanswerable if two of the filters set one column to different values."""
        set_columns = [each.field for each in filters if each.term.cells and not each.is_negated]
        if len(set(set_columns)) < len(set_columns):
            raise Unanswerable("which of two values of one column it is about")
        where = [*self.scope, *(test for each in filters if _narrows(each) for test in each.conditions)]
        # "Refunded orders" asks for the very rows that a definition of orders may leave out.
        asked_for = {test.of for test in where if test.op in ("is", "not_empty")}
        defined = [
            test
            for test in (self.measure.defined.where if self.measure.defined else ())
            if not (test.op in ("is_not", "empty") and test.of in asked_for)
        ]
        return Figure(
            function=function or self.measure.function or "value",
            table=self.table.name,
            of=self.measure.of,
            where=tuple(dict.fromkeys([*defined, *where])),
            without=tuple(test for each in filters if each.is_absence for test in each.conditions),
        )


def _narrows(found: Filter) -> bool:
    may_be_empty = found.field.column.empty or found.field.is_to_many
    return not found.is_absence and bool(found.conditions[0].op != "not_empty" or may_be_empty)


def _goes_by_another_date(found: Filter, measure: Measure) -> bool:
    """Whether it guesses at a date, where the metric declares its own."""
    is_guessed = tested_on(found.term, found.field.column) in found.guesses
    return is_guessed and measure.dated_by not in ("", found.field.column.ref)


def _guesses(found: Filter, measure: Measure) -> list[str]:
    """A metric's own date is no guess."""
    is_declared = measure.dated_by == found.field.column.ref
    return [e for e in found.guesses if not (is_declared and e == tested_on(found.term, found.field.column))]


def _goes_on(term: Term) -> bool:
    return term.is_word and not term.cued("preposition", "be", "have")


class Rows:
    """Counts the rows behind a figure. Good for one check."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._counted: dict[Figure, int] = {}

    def count(self, figure: Figure, *where: Condition, distinct: str = "") -> int:
        """With `distinct`, the different values of that expression among them."""
        asked = Figure(
            function="distinct" if distinct else "count",
            table=figure.table,
            of=distinct,
            where=(*figure.where, *where),
            without=figure.without,
        )
        if asked not in self._counted:
            value = by_query(plan_of(asked, self._store.schema), self._store).value
            self._counted[asked] = int(str(value or 0))
        return self._counted[asked]

    def groups(self, rows: Figure, function: Function, of: str, per: str) -> dict[str, Decimal]:
        """A figure for each of the largest groups of a figure's rows."""
        asked = Figure(function=function, table=rows.table, of=of, where=rows.where, per=per)
        groups = by_query(plan_of(asked, self._store.schema), self._store).groups
        return {str(each.name): each.figure for each in groups if isinstance(each.figure, Decimal)}


def is_bystander(term: Term, terms: Terms) -> bool:
    """Whether it opens a sentence as "people" or "the company" do, and names nothing in the tables."""
    opening = [each.lower for each in terms[: terms.index(term) + 1]]
    is_owner = opening[:-1] in (["the"], ["our"]) and term.lower in listed("owners")
    return not term.links and (is_owner or opening == ["people"])


class Drafter:
    """For one sentence."""

    def __init__(self, terms: Terms, tables: Sequence[Table], lexicon: Lexicon) -> None:
        self._terms, self._tables, self._lexicon = terms, tables, lexicon
        self.unread: Terms = ()
        """The words that the nearest attempt left over."""

    def drafts(self, taken: Collection[Term | None], wanted: Wanted) -> Iterator[Draft]:
        """`taken` are the terms that the sentence's form accounts for."""
        free = [term for term in self._terms if term not in taken]
        for table in self._tables:
            if not (measures := list(Measures(self._terms, wanted, table, self._lexicon))):
                continue
            filters = Filters([t for t in self._terms if t.quantity or t in free], table, self._lexicon)
            options = {term: found for term in free if (found := filters.options(term))}
            for measure in measures:
                choices = [[None, *([] if t in measure.heads else each)] for t, each in options.items()]
                for chosen in islice(product(*choices), _MOST_COMBINATIONS):
                    draft = Draft(table, measure, tuple(filter(None, chosen)))
                    if self._is_sound(draft, wanted.noun) and (
                        whole := self._accounted(draft, free, options)
                    ):
                        yield whole

    def _is_sound(self, draft: Draft, noun: Term | None) -> bool:
        measure, filters, tables = draft.measure, draft.filters, self._lexicon.schema.by_name
        spent = {term for each in filters for term in each.used}
        if any(each.term in spent for each in filters) or (measure.heads and measure.heads <= spent):
            return False
        counts_a_kind = measure.function == "count" and noun and noun not in measure.used | measure.heads
        if counts_a_kind and not any(each.term is noun and not each.field.route for each in filters):
            return False
        # "Two regions have no late orders" is not "two regions have an order that is not late".
        if measure.function == "distinct" and any(f.is_negated or f.field.ref == measure.of for f in filters):
            return False
        if any(
            self._is_more_than_its_row(each, draft, noun)
            or _goes_by_another_date(each, measure)
            or self._dates_a_figure(each, draft)
            or self._tests_what_is_asked_for(each, draft)
            for each in filters
        ):
            return False
        many = [each for each in filters if each.field.is_to_many]
        if len(many) > 1 and any(each.is_absence for each in many):
            return False
        # An order's total is not that of one of its lines.
        if not (measure.counts or all(is_list(tables[each.field.column.table]) for each in many)):
            return False
        if measure.function in ("average", "median") and self._speaks_of_parents(draft):
            return False
        return not any(self._may_limit_a_sum(each, draft) for each in filters)

    def _is_more_than_its_row(self, found: Filter, draft: Draft, noun: Term | None) -> bool:
        """ "Ana has one employee" and "Ana's staff" are not about Ana's own row."""
        if found.field.route or not (has_unique_labels(draft.table) and found.term.cells):
            return False
        owner, owned = first(after(self._terms, found.term)), after(self._terms, found.term)[1:2]
        is_owner = owner.lower in ("'s", "'") and naming(self._lexicon.names.of_rows(draft.table.name), owned)
        is_counted = draft.measure.function == "count" and noun and not found.is_negated
        return identifies(found.field.column, self._lexicon.schema) and bool(is_owner or is_counted)

    def _dates_a_figure(self, found: Filter, draft: Draft) -> bool:
        """In "Ana was hired at 30" the verb says when, and picks out no rows."""
        return found.field.column.kind == "date" and not (_narrows(found) or draft.measure.counts)

    def _tests_what_is_asked_for(self, found: Filter, draft: Draft) -> bool:
        """ "The top fee was $5, on a $90 order" is not the top order with a fee of $5."""
        column = found.field.column
        if not (found.term.quantity and is_measure(column)) or column == draft.measure.column:
            return False
        own = self._lexicon.names.column_words(column.ref)
        for cue in (t for t in self._terms if t.cued(*_FUNCTIONS) and own.isdisjoint(t.links)):
            phrase = list(takewhile(_goes_on, after(self._terms, cue)))
            if draft.measure.heads.isdisjoint(phrase) and any(own & term.links.keys() for term in phrase):
                return True
        return False

    def _speaks_of_parents(self, draft: Draft) -> bool:
        """ "Customers spent $5 on average" is not about the average order."""
        names = self._lexicon.names
        parents = (names.of_table(each.field.column.table) for each in draft.filters if each.field.route)
        return bool(naming(parents, self._terms)) and not naming(names.of_rows(draft.table.name), self._terms)

    def _may_limit_a_sum(self, found: Filter, draft: Draft) -> bool:
        """ "Two customers spent over $100" may be in one order or in all."""
        column = found.field.column
        is_of_several = found.field.is_to_many or draft.measure.function == "distinct"
        if not (is_of_several and found.term.quantity and is_measure(column) and is_additive(column)):
            return False
        is_dated = any(each.term.period for each in draft.filters) and len(draft.table.key) > 1
        nouns = [term for term in self._terms if not self._is_a_past_tense(term)]
        return not (is_dated or naming(self._lexicon.names.of_rows(column.table), nouns))

    def _is_a_past_tense(self, term: Term) -> bool:
        return self._lexicon.english.is_inflected_verb(term.lower) and not term.lower.endswith(("s", "ing"))

    def _accounted(self, draft: Draft, free: Terms, options: dict[Term, list[Filter]]) -> Draft | None:
        """The draft with its guesses and its cost, unless it leaves a word over."""
        measure, filters = draft.measure, draft.filters
        nouns = self._lexicon.names.table_words(draft.table.name)
        words = nouns.union(measure.words, *(each.words for each in filters))
        used = {*measure.used, *measure.heads, *(t for each in filters for t in (each.term, *each.used))}
        guesses = [*measure.guesses, *(guess for each in filters for guess in _guesses(each, measure))]
        strain = measure.strain + sum(each.strain for each in filters)
        near, left = 0, []
        for term in free:
            links = (
                []
                if self._is_idle(term, draft)
                else [(how, w) for w, how in term.links.items() if w in words]
            )
            closeness, meant = min(links, default=(Closeness.SAME, ""))
            near += closeness is Closeness.NEAR
            if self._says_more(term, draft) or not (links or term in used or self._is_idle(term, draft)):
                left.append(term)
            elif term not in used:
                strain += self._strain_of_passing_over(term, options.get(term, ()), nouns)
                if closeness is not Closeness.SAME and not any(term.text in guess for guess in guesses):
                    guesses.append(taken_for([term], meant))
        if not left:
            return Draft(draft.table, measure, filters, tuple(dict.fromkeys(guesses)), near, strain)
        self.unread = min(self.unread or left, left, key=len)
        return None

    def _is_idle(self, term: Term, draft: Draft) -> bool:
        if term.cued("now"):
            return not has_a_past(draft.table)
        if term.cued("merely"):
            return first(after(self._terms, term)).quantity is not None
        if term.cued("kinds"):
            return first(after(self._terms, term)).lower == "of"
        if term.lower == "all":
            return first(before(self._terms, term)).cued("preposition") or bool(cued(self._terms, "total"))
        if term.lower == "that" and term is self._terms[0]:
            return False
        if term.is_glue or term.cued("number", "all_time") or is_bystander(term, self._terms):
            return True
        return self._lexicon.is_plain_verb(term) and not self._picks_out_rows(term, draft)

    def _picks_out_rows(self, verb: Term, draft: Draft) -> bool:
        """Whether a plain verb may be the very point: "577 men lived", "we sold 5 products"."""
        lemma = self._lexicon.english.lemma(verb.lower, "verb")
        rest = [term for term in after(self._terms, verb) if not (term.is_glue or term.cues)]
        if lemma == "make" and draft.measure.column and not draft.measure.counts:
            # One makes money, but to make milk is not just to have some.
            return not (is_money(draft.measure.column) or first(after(self._terms, verb)).lower == "up")
        if lemma in listed("making_verbs") or lemma in ("list", "mark") or verb.lower == "count":
            return False
        if lemma in listed("deed_verbs") and holds_named_things(draft.table):
            is_completed = any(each.term in rest for each in draft.filters)
            return not (
                is_completed if draft.measure.counts else draft.measure.heads and not draft.measure.guesses
            )
        return not rest

    def _says_more(self, term: Term, draft: Draft) -> bool:
        """Whether it links to the measure, and still is no name for it: "the highest", "delayed flights"."""
        if term.cued("highest", "lowest"):
            return not term.lower.startswith(("max", "min"))
        rows = self._lexicon.names.of_rows(draft.table.name)
        is_an_epithet = term.lower.endswith("ed") and naming(rows, after(self._terms, term)[:1])
        return (
            bool(is_an_epithet)
            and term in draft.measure.used
            and all(f.term is not term for f in draft.filters)
        )

    def _strain_of_passing_over(self, term: Term, options: Sequence[Filter], nouns: frozenset[str]) -> int:
        """A word that could set a condition most likely does, unless it is the rows' noun or a mere verb."""
        least = min((each.strain for each in options), default=UNLIKELY)
        if least >= UNLIKELY or term.period:
            return 0
        if term.text.islower() and any(term.links.get(noun) is Closeness.SAME for noun in nouns):
            return -1
        if not self._lexicon.is_plain_verb(term):
            return UNLIKELY + 1
        following = first(after(self._terms, term))
        is_active = following.quantity or following.cued("article", "more", "less", "none")
        is_made = self._lexicon.english.lemma(term.lower, "verb") in listed("making_verbs")
        if is_active or (is_made and following.cued("preposition")):
            return -UNLIKELY
        # "Five were sold" may or may not speak of a status, so the two readings tie.
        return least + any(each.is_named for each in options)
