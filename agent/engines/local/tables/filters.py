"""The conditions that one term of a sentence may set on a table's rows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import dropwhile, product, takewhile

from secondsource.agent.engines.local.tables.columns import (
    Field,
    fields,
    has_unique_labels,
    holds_named_things,
    holds_years,
    is_category,
    is_flag,
    is_in,
    is_measure,
    key_of,
    may_be_in,
    unit_of,
)
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.names import Naming, naming
from secondsource.agent.engines.local.tables.periods import BOUNDS, conditions_for, has_year
from secondsource.agent.engines.local.tables.terms import (
    Term,
    Terms,
    after,
    before,
    cued,
    first,
    listed,
    taken_for,
)
from secondsource.graphstore.query.periods import place_in_cycle
from secondsource.graphstore.tables.column_names import is_identifier
from secondsource.graphstore.tables.profiling.probing import is_fraction
from secondsource.graphstore.tables.profiling.probing import is_named as is_named_for
from secondsource.graphstore.tables.schema import Column, Schema, Table
from secondsource.schemas.table_assertion import Condition, Operator
from secondsource.tools.values.quantities import Quantity

UNLIKELY = 3
"""The strain from which a term more likely sets no condition at all."""
_OPPOSITES: dict[Operator, Operator] = {"is": "is_not", "not_empty": "empty"}
_ANOTHER_SCALE = 20


@dataclass(frozen=True)
class Filter:
    term: Term
    field: Field
    conditions: tuple[Condition, ...]
    used: frozenset[Term] = frozenset()
    """The other terms that are part of it: its column's name, a negation, a bound."""
    words: frozenset[str] = frozenset()
    """The schema's words that it accounts for."""
    is_named: bool = False
    """The sentence names its column."""
    is_negated: bool = False
    is_absence: bool = False
    """No related row may meet its conditions."""
    guesses: tuple[str, ...] = ()
    strain: int = 0
    """How much less likely it is than the plainest option for its term."""


def tested_on(term: Term, column: Column) -> str:
    """The guess that a period is of this date."""
    return f"“{term.text}” is tested on {column.header}."


class Filters:
    """For one sentence, against one table."""

    def __init__(self, terms: Terms, table: Table, lexicon: Lexicon) -> None:
        self._terms, self._table, self._lexicon = terms, table, lexicon
        self._schema, self._names = lexicon.schema, lexicon.names
        self._columns = [column for each in lexicon.near_tables(table.name) for column in each.columns]

    def options(self, term: Term) -> list[Filter]:
        found = list(self._values(term))
        if term.period:
            found = found or list(self._periods(term))
        elif term.quantity or (term.place and not found):
            found = [*(each for each in found if each.is_named), *self._limits(term)]
        elif term.is_word:
            found = found or list(self._weekdays(term))
            found += [*self._flags(term), *self._relatives(term)] if term.links else []
        return [each for option in found if (each := self._with_negation(option))]

    def _filter(self, term: Term, field: Field, *conditions: Condition) -> Filter:
        words = self._names.column_words(field.column.ref)
        for step in field.route:
            words |= {*self._names.table_words(step.target), *self._names.spelled(step.column)}
        others = [each for each in self._terms if each is not term]
        is_named = naming(self._names.of_column(field.column.ref), others) is not None
        is_named |= bool(field.route) and _any_says(others, words - self._names.table_words(self._table.name))
        strain = field.is_to_many + self._has_an_unsaid_role(field)
        return Filter(term, field, conditions, words=words, is_named=is_named, strain=strain)

    def _has_an_unsaid_role(self, field: Field) -> bool:
        """Beside `port_id`, `spare_port_id` is meant only where "spare" is said."""
        if not field.has_role:
            return False
        role = frozenset(self._names.spelled(field.route[0].column)) - listed("unsaid", "any")
        role -= self._names.table_words(field.column.table)
        return bool(role) and not _any_says(self._terms, role)

    def _lead(self, term: Term, *skipping: str) -> Term:
        return first(before(self._terms, term), "article", *skipping)

    def _beside(self, term: Term) -> list[Term]:
        """The words that lead up to a term from the last value or figure, and those right after it."""

        def is_plain(other: Term) -> bool:
            return not (other.quantity or other.period or (other.cells and not other.links))

        leading = takewhile(lambda each: is_plain(each) and each.text != ",", before(self._terms, term))
        following = takewhile(lambda each: is_plain(each) and not each.is_glue, after(self._terms, term))
        return [*leading, *following]

    def _values(self, term: Term) -> Iterator[Filter]:
        values: dict[str, list[str]] = defaultdict(list)
        for cell in term.cells:
            values[cell.column].append(cell.value)
        for (ref, held), own in product(list(values.items()), self._table.columns):
            if self._could_hold(own, self._schema.columns[ref]):
                values.setdefault(own.ref, held)
        wrong_side = listed("wrong_side", self._lead(term).lower)
        twins = self._twins(values)
        ours = [is_told for ref, is_told in twins.items() if ref.startswith(f"{self._table.name}.")]
        is_of_either = bool(ours) and not any(ours)
        for ref, held in values.items():
            for field in fields(self._schema, self._table, self._schema.columns[ref]):
                found = self._filter(term, field, Condition(of=field.ref, values=tuple(held)))
                is_its_side = found.words.isdisjoint(wrong_side) and twins.get(
                    ref, found.is_named or not is_of_either
                )
                if is_its_side and self._has_its_role(found) and not self._is_a_detour(found):
                    guesses = self._guesses_of_value(term, field.column, held)
                    yield replace(found, guesses=guesses, strain=found.strain + self._strain_of_value(found))

    def _is_a_detour(self, found: Filter) -> bool:
        """What a row says itself is not asked of its children, which it may lack."""
        is_held = any(cell.column.startswith(f"{self._table.name}.") for cell in found.term.cells)
        children = self._names.of_table(found.field.column.table)
        return found.field.is_to_many and is_held and not naming([children], self._terms)

    def _guesses_of_value(self, term: Term, column: Column, held: list[str]) -> tuple[str, ...]:
        if term.is_respelt and held == [term.text]:
            return (f"No {column.header} is “{term.text}”, unless under another name.",)
        # What has been delivered has been shipped too.
        is_a_stage = term.lower.endswith("ed") and self._lead(term, "be").cued("have", "negation")
        if term.is_respelt or (is_a_stage and is_named_for(column, "statuses")):
            return (taken_for([term], f"that {column.header} is {' or '.join(held)}"),)
        return ()

    def _twins(self, holders: Collection[str]) -> dict[str, bool]:
        """Columns such as `home_team` and `away_team`, each with whether the sentence tells it apart."""
        names = {ref: self._names.own(ref) for ref in holders}
        kinds = {
            ref: (self._schema.columns[ref].table, n.head) for ref, n in names.items() if len(n.core) > 1
        }
        counts = Counter(kinds.values())
        return {
            ref: _any_says(self._terms, frozenset(names[ref].core) - {names[ref].head})
            for ref, kind in kinds.items()
            if counts[kind] > 1
        }

    def _could_hold(self, own: Column, other: Column) -> bool:
        """A country that only customers have is still one that suppliers lack."""
        if own.kind != "text" or own.name == self._table.label:
            return False
        is_alike = len(set(own.values) & set(other.values)) > 2
        return own.name == other.name or (is_alike and bool(naming([self._names.own(own.ref)], self._terms)))

    def _strain_of_value(self, found: Filter) -> int:
        """A column that is named beside the value is likeliest, and then one that people call rows by."""
        column, term = found.field.column, found.term
        if _any_says(self._beside(term), found.words - self._names.table_words(self._table.name)):
            return 0
        is_a_word = term.is_word and (term.cues or term.links) and self._lexicon.english.is_common(term.lower)
        if is_a_word and not is_category(column, self._schema):
            return UNLIKELY + 1
        table = self._schema.by_name[column.table]
        is_alone = len({c.column for c in term.cells if c.column.startswith(f"{table.name}.")}) < 2
        is_its_label = column.name == table.label and (is_alone or has_unique_labels(table))
        return 1 if found.is_named or is_its_label else 2

    def _has_its_role(self, found: Filter) -> bool:
        """ "Two report to Ana" is not "Ana reports to two"."""
        if not found.field.has_role or found.field.column.table != self._table.name:
            return True
        role = frozenset(self._names.spelled(found.field.route[0].column))
        is_predicated = first(after(self._terms, found.term)).cued("be") and found.is_named
        return is_predicated or _any_says(before(self._terms, found.term), role)

    def _periods(self, term: Term) -> Iterator[Filter]:
        period, lead = term.period, self._lead(term)
        assert period is not None
        op, is_range = BOUNDS.get(lead.lower, "is"), period.precision == "range"
        is_as_of = lead.lower == "by" or (lead.lower == "of" and self._lead(lead).lower == "as")
        if is_as_of or (is_range and op != "is"):
            return
        used = frozenset([lead] if lead.lower in (*BOUNDS, "between") else [])
        is_vague = period.relative or period.ambiguous or is_range or op in ("at_least", "at_most")
        for found in self._dates(term):
            if conditions := conditions_for(term, found.field, self._schema, op):
                guesses = found.guesses
                if is_vague:
                    guesses += (taken_for([*used, term], conditions[0].values[0].replace("..", " to ")),)
                if not has_year(period) and not self._has_one_year(found.field.column):
                    guesses += (taken_for([term], "that of any year, unless one is given"),)
                words = found.words | {period.precision}
                yield replace(found, conditions=conditions, used=used, words=words, guesses=guesses)

    def _has_one_year(self, column: Column) -> bool:
        is_given = any(each.period and has_year(each.period) for each in self._terms)
        return is_given or len({getattr(end, "year", end) for end in (column.low, column.high)}) == 1

    def _dates(self, term: Term) -> Iterator[Filter]:
        """The date that a word names; or else that of the event, which named things do not have."""
        places = Counter[str]()
        for column in (each for each in self._columns if each.kind == "date" or holds_years(each)):
            places[column.table] += 1
            is_of_things = holds_named_things(self._schema.by_name[column.table])
            own = self._names.event_of(column)
            is_named = _any_says(self._terms, own)
            if own and is_of_things and not is_named:
                continue
            guesses = (tested_on(term, column),) * bool(own and not is_named)
            for field in fields(self._schema, self._table, column):
                found = self._filter(term, field)
                is_of_others = field.route and is_of_things and column.name != "year"
                if found.is_named or not (field.is_to_many or field.has_role or is_of_others):
                    strain = places[column.table] + 2 * len(field.route)
                    if is_named:
                        strain = 0 if _any_says([self._lead(term, "preposition")], own) else 2
                    yield replace(found, guesses=guesses, strain=found.strain + strain, is_named=not guesses)

    def _weekdays(self, term: Term) -> Iterator[Filter]:
        day = term.lower.removesuffix("s")
        for found in self._dates(term) if day.endswith("day") and place_in_cycle(day, "weekday") else ():
            if found.field.column.kind == "date":
                condition = Condition(of=f"weekday({found.field.ref})", values=(day.title(),))
                yield replace(found, conditions=(condition,), words=found.words | {"day"})

    def _limits(self, term: Term) -> Iterator[Filter]:
        """ "A fee over $90", "more than 50 seats", "older than 60", "order 1042", "in second class"."""
        place = Decimal(term.place)
        amount = term.quantity or Quantity(0, 0, place, place, place)
        bounds, leads = _bounds(amount), set()
        than, degree = first(before(self._terms, term)), first(before(self._terms, term)[1:])
        if than.lower == "than" and degree.cued("more", "less"):
            bounds, leads = [("over" if degree.cued("more") else "under", amount.value)], {than, degree}
        beside = self._beside(term) if term.quantity else after(self._terms, term)[:1]
        for column in self._columns if bounds else ():
            if column.kind != "number" or is_flag(column) or not may_be_in(column, amount.unit, self._schema):
                continue
            named = self._naming_of_limit(term, column, beside)
            is_by_unit = (
                amount.unit and column.table == self._table.name and is_in(column, amount.unit, self._schema)
            )
            if not (named or is_by_unit) or _is_out_of_scale(amount, column, self._schema):
                continue
            guesses = (
                named.guesses(column.header) if named else (f"“{term.text}” is tested on {column.header}.",)
            )
            if is_measure(column) and bounds[0][0] == "is":
                # In "3 orders, worth $70" it is a second result.
                if cued(self._terms, "total") or "," in (each.text for each in before(self._terms, term)):
                    continue
                if any(listed("bounding_verbs") & self._lexicon.forms(each.lower) for each in beside):
                    continue
                guesses += (f"“{term.text}” is taken to be each row's {column.header}.",)
            used = leads | {t for t in beside if _any_says([t], self._names.column_words(column.ref))}
            for field in fields(self._schema, self._table, column):
                tests = (
                    Condition(of=field.ref, op=op, values=(_written(end, amount, column, self._schema),))
                    for op, end in bounds
                )
                found = self._filter(term, field, *tests)
                yield replace(found, used=frozenset(used), guesses=guesses, is_named=named is not None)

    def _naming_of_limit(self, term: Term, column: Column, beside: Terms) -> Naming | None:
        """A number that names a row or a class stands right by its noun."""
        if self._schema.by_name[column.table].key == (column.name,) and not term.is_open:
            return naming(self._names.of_rows(column.table), before(self._terms, term)[:1])
        if not is_measure(column):
            if term.is_open and is_identifier(column.name):
                return None
            beside = after(self._terms, term)[:1] if term.place else [self._lead(term, "be", "preposition")]
        return naming(
            self._names.of_column(column.ref), beside, listed("in_percent") if term.unit == "%" else ()
        )

    def _flags(self, term: Term) -> Iterator[Filter]:
        """ "Discontinued"; and for a column with gaps, "have an email" and "were shipped"."""
        lead = first(before(self._terms, term))
        is_had = lead.lower in ("a", "an") or lead.cued("negation")
        is_done = self._lexicon.english.is_inflected_verb(term.lower) and not term.lower.endswith("s")
        for column in self._columns:
            may_be_filled = (is_had and column.empty) or (is_done and column.kind == "date")
            named = (
                naming([self._names.own(column.ref)], self._terms)
                if is_flag(column) or may_be_filled
                else None
            )
            if named is None or term not in named.heads or named.unsaid:
                continue
            for field in fields(self._schema, self._table, column):
                if is_flag(column):
                    test = Condition(of=field.ref, values=("true" if column.kind == "boolean" else "1",))
                    yield replace(self._filter(term, field, test), guesses=named.guesses(column.header))
                elif not field.route:
                    # Among figures, "has no discount" may mean zero.
                    is_sure = named.is_exact and column.kind != "number"
                    guesses = () if is_sure else (taken_for([term], f"that {column.header} is filled in"),)
                    found = self._filter(term, field, Condition(of=field.ref, op="not_empty"))
                    yield replace(found, guesses=guesses, strain=0 if is_had and is_sure else UNLIKELY)

    def _relatives(self, term: Term) -> Iterator[Filter]:
        """Another table's noun: "customers placed 8 orders", "5 customers placed an order"."""
        is_plural = self._lexicon.english.singular(term.lower) != term.lower
        for table in self._lexicon.near_tables(self._table.name):
            named = naming([self._names.of_table(table.name)], self._terms)
            if table is self._table or named is None or term not in named.heads or named.unsaid:
                continue
            for field in fields(self._schema, self._table, key_of(table)):
                if field.is_to_many or (len(field.route) == 1 and is_plural and not field.has_role):
                    found = self._filter(term, field, Condition(of=field.ref, op="not_empty"))
                    guesses = (
                        () if named.is_exact and len(field.route) == 1 else (taken_for([term], table.title),)
                    )
                    yield replace(found, guesses=guesses, strain=UNLIKELY)

    def _with_negation(self, found: Filter) -> Filter | None:
        """With the "not" that stands before it. None if that cannot be expressed."""

        def is_passed_over(term: Term) -> bool:
            is_its_own = term in found.used or (_any_says([term], found.words) and not term.cells)
            is_idle = (term.is_glue and not term.is_punctuation) or self._lexicon.is_plain_verb(term)
            return (is_its_own or is_idle) and not term.cued("negation")

        lead = first(list(dropwhile(is_passed_over, before(self._terms, found.term))))
        # An opening "No" is of the whole sentence, and "no calls in May" is not about other months.
        between = (each for each in self._terms if lead.start < each.start < found.term.start)
        is_of_all = lead.cued("none") and (
            lead is self._terms[0] or any(t.cued("preposition") for t in between)
        )
        if not lead.cued("negation") or is_of_all or (lead.links.keys() & found.words):
            return found
        test, column = found.conditions[0], found.field.column
        found = replace(found, used=found.used | {lead}, is_negated=True)
        if found.field.is_to_many:
            return replace(found, is_absence=True)
        if len(found.conditions) > 1 or test.op not in _OPPOSITES:
            return None
        pointers = [
            self._schema.columns[f"{self._table.name}.{step.column}"] for step in found.field.route[:1]
        ]
        if test.op == "not_empty" and pointers and not (column.empty or pointers[0].empty):
            # No row lacks its parent, so the sentence is not about rows that do.
            return None
        gaps = (f"Rows with no {column.header} are left out.",) * bool(column.empty and test.op == "is")
        opposite = test.model_copy(update={"op": _OPPOSITES[test.op]})
        return replace(found, conditions=(opposite,), guesses=found.guesses + gaps)


def _any_says(terms: Terms, words: frozenset[str]) -> bool:
    return any(not words.isdisjoint(term.links.keys() - listed("unsaid", "any")) for term in terms)


def _bounds(amount: Quantity) -> list[tuple[Operator, Decimal]]:
    """Empty for a vague amount, which draws no line."""
    if not amount.approximate:
        return [("is", amount.value)]
    if amount.low is None:
        return [("under" if amount.strict else "at_most", amount.value)]
    if amount.high is None:
        return [("over" if amount.strict else "at_least", amount.value)]
    is_range = amount.low == amount.value and not amount.strict
    return [("at_least", amount.low), ("at_most", amount.high)] if is_range else []


def _is_out_of_scale(amount: Quantity, column: Column, schema: Schema) -> bool:
    """Whether a limit is so far from every value that the column, which states no unit, may be in another."""
    low, high = column.low, column.high
    if column.unit or not (isinstance(low, Decimal) and isinstance(high, Decimal) and amount.value > 0):
        return False
    limit = Decimal(_written(amount.value, amount, column, schema))
    return limit > _ANOTHER_SCALE * high or limit * _ANOTHER_SCALE < low


def _written(end: Decimal, amount: Quantity, column: Column, schema: Schema) -> str:
    """A limit as a condition's value: with its unit only where the column has one to convert to."""
    if amount.unit == "%" and not column.unit and is_fraction(column):
        end /= 100
    if not column.unit and (converted := replace(amount, value=end).converted(unit_of(column, schema))):
        return f"{converted.value:f}"
    is_converted = bool(column.unit and amount.unit) and amount.unit != column.unit
    return f"{end:f} {amount.unit}" if is_converted else f"{end:f}"
