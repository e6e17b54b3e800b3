"""The conditions that a claim's words put on rows, before it is known which table's rows they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from secondsource.agent.tables.lexicon import KINDRED, SYNONYM, Lexicon, Roots
from secondsource.agent.tables.measures import Measure, dimension
from secondsource.agent.tables.segments import is_figure, results
from secondsource.agent.tables.terms import Term, Terms, after, before
from secondsource.schemas.table_assertion import Condition, Operator
from secondsource.tools.quantities import Quantity

Origin = Literal["own", "referred", "heading", "definition"]
_NEGATION_REACH = 5
_LISTING = (",", "and", "or", "nor", "the", '"', "“", "”", "/")


@dataclass(frozen=True)
class Option:
    conditions: tuple[Condition, ...]
    table: str
    name: Roots = frozenset()
    role: Roots = frozenset()
    weight: float = 0
    tally: Measure | None = None
    """For a limit: what is held against it, which may have to be added up first."""

    @property
    def of(self) -> str:
        return self.conditions[0].of


@dataclass(frozen=True)
class Filter:
    options: tuple[Option, ...]
    """The columns that it may be about."""
    terms: tuple[Term, ...] = ()
    loose: float = 0
    negated: bool = False
    origin: Origin = "own"
    only_for: Roots = frozenset()
    """A definition of one measure leaves the others alone."""

    def overlaps(self, other: "Filter") -> bool:
        return any(ours.of == theirs.of for ours in self.options for theirs in other.options)

    @property
    def is_presence(self) -> bool:
        return self.options[0].conditions[0].op == "not_empty"


@dataclass
class Found:
    filters: list[Filter] = field(default_factory=list)
    used: set[Term] = field(default_factory=set)
    lifted: set[str] = field(default_factory=set)
    """Columns on which the claim drops any condition from its surroundings: "whatever the status"."""


class FilterFinder:
    def __init__(self, lexicon: Lexicon, measures: Sequence[Measure]) -> None:
        self._lexicon, self._measures = lexicon, measures
        self._present: dict[str, tuple[Option, ...]] = {}

    def find(self, terms: Terms, skipped: Sequence[Term] = ()) -> Found:
        """`skipped` are the claim's answers, and words that the question has used."""
        found = Found(used=set(skipped))
        claimed = results(terms)
        for term in terms:
            if term in found.used:
                continue
            if term.cells and not (term.period or term in claimed):
                self._add(
                    found, self._placed(self.value(_listed_with(term, terms, found.used)), terms), terms
                )
            elif term.quantity and term not in claimed and is_figure(term, terms):
                self._add(found, self._limit(term, terms), terms)
            elif term.cued("including", "all"):
                self._lift(found, term, terms)
        for term in terms:
            if term not in found.used and (absence := self._absence(term, terms)):
                found.filters.append(absence)
                found.used.update(absence.terms)
        return found

    def value(self, terms: Terms) -> Filter:
        shared = [cell.column for cell in terms[0].cells]
        shared = [ref for ref in shared if all(any(c.column == ref for c in term.cells) for term in terms)]
        options = [
            Option((Condition(of=each.ref, values=values),), each.table, each.name, each.role)
            for ref in dict.fromkeys(shared)
            if (values := tuple(cell.value for term in terms for cell in term.cells if cell.column == ref))
            for each in self._lexicon.fields[ref]
        ]
        return Filter(tuple(options), tuple(terms), terms[0].loose if len(terms) == 1 else 0)

    def _placed(self, found: Filter, terms: Terms) -> Filter:
        """The words beside a value may tell two columns apart: "from Leeds to York"."""
        lead, following = before(terms, found.terms[0], ("the",)), after(terms, found.terms[-1])
        beyond = following and after(terms, following)
        leaves = (
            following is not None and following.lower == "to" and beyond is not None and bool(beyond.cells)
        )
        said = ["from"] if leaves else [term.lower for term in (lead, following) if term and term.is_plain]
        options = (
            replace(
                each,
                weight=0.4
                * max((self._lexicon.link(word, each.name | each.role) for word in said), default=0),
            )
            for each in found.options
        )
        superior = 0.5 if _is_superior(found.terms[0], terms) else -1
        return replace(
            found, options=tuple(replace(o, weight=superior) if self._is_own_kind(o) else o for o in options)
        )

    def _is_own_kind(self, option: Option) -> bool:
        """It follows a column that points at its own table, as a manager's id does."""
        joins = self._lexicon.schema.joins
        return any(
            join.table == join.target and option.of.startswith(f"{join.table}.{join.column}.")
            for join in joins
        )

    def presence(self, term: Term) -> Filter | None:
        """That a row has what the word names: a related row, a filled cell or a flag."""
        if term.is_plain and term.lower not in self._present:
            self._present[term.lower] = tuple(self._presences(term))
        options = self._present[term.lower] if term.is_plain else ()
        return Filter(options, (term,)) if options else None

    def rows_of(self, table: str) -> Filter:
        condition = Condition(of=self._lexicon.key_of(table), op="not_empty")
        return Filter((Option((condition,), table, self._lexicon.table_name(table)),), origin="referred")

    def _presences(self, term: Term) -> Iterator[Option]:
        lexicon = self._lexicon
        for table in lexicon.schema.tables:
            name = lexicon.table_name(table.name)
            if strength := max(
                lexicon.strength(term, name), 0.9 * lexicon.strength(term, lexicon.roles[table.name])
            ):
                yield replace(self.rows_of(table.name).options[0], weight=strength - 0.05 * len(name))
            for column in table.columns:
                name = lexicon.name_of(column.name)
                strength = lexicon.strength(term, name)
                if strength and (flag := _yes(column.kind, column.values)):
                    yield Option(
                        (Condition(of=column.ref, values=(flag,)),), table.name, name, weight=strength
                    )
                elif strength and strength != SYNONYM and column.empty:
                    condition = Condition(of=column.ref, op="not_empty")
                    yield Option((condition,), table.name, name, weight=strength - 0.05 * len(name))

    def _add(self, found: Found, new: Filter, terms: Terms) -> None:
        if not new.options:
            return
        at = terms.index(new.terms[-1])
        if [term.lower for term in terms[at + 1 : at + 3]] == ["or", "not"]:
            found.lifted.update(option.of for option in new.options)
            found.used.update(terms[at : at + 3])
            return
        governor = _governor(new.terms, terms, found.used)
        if governor and governor.cued("including"):
            found.lifted.update(option.of for option in new.options)
            found.used.update([governor, *new.terms])
            return
        if governor:
            new = replace(new, negated=True, loose=0, terms=(governor, *new.terms))
        found.filters.append(new)
        found.used.update(() if new.loose else new.terms)

    def _lift(self, found: Found, cue: Term, terms: Terms) -> None:
        noun = after(terms, cue, ("the", "all", "every", "any", "their", "its"))
        columns = self._lexicon.schema.columns.values()
        named = {
            column.ref
            for column in columns
            if noun
            and column.values
            and self._lexicon.strength(noun, self._lexicon.name_of(column.name)) == 1
        }
        for table in self._lexicon.schema.tables:
            if (
                noun
                and cue.cued("all")
                and self._lexicon.strength(noun, self._lexicon.table_name(table.name))
            ):
                found.lifted |= {
                    column.ref for column in table.columns if self._lexicon.identifies(column.ref)
                }
        if noun and named:
            found.lifted |= named
            found.used.update([cue, noun])

    def _absence(self, term: Term, terms: Terms) -> Filter | None:
        if term.lower.startswith("un") and term.pos in ("ADJ", "VERB") and not term.cells:
            bare = Term(term.text[2:], term.start, term.end, term.lower[2:])
            bare.cells = self._lexicon.values_by_root.get(self._lexicon.english.root(bare.lower), ())
            found = self.value([bare]) if bare.cells else self.presence(bare)
            return found and replace(found, negated=True, terms=(term,))
        if not term.cued("negation", "absent"):
            return None
        following = terms[terms.index(term) + 1 :][:_NEGATION_REACH]
        candidates = sorted(following, key=lambda other: not other.is_noun)
        found = next(filter(None, map(self.presence, candidates)), None)
        return found and replace(found, negated=True, terms=(term, *found.terms))

    def _limit(self, term: Term, terms: Terms) -> Filter:
        assert term.quantity is not None
        previous, noun = before(terms, term), after(terms, term, ("different", "separate", "distinct"))
        nearby = terms[max(terms.index(term) - 4, 0) : terms.index(term) + 4]
        passing = previous is not None and previous.cued("passing")
        options = []
        for measure in self._measures:
            weight = self._fitness(measure, term.quantity, noun, nearby)
            if weight is not None:
                conditions = _bounds(measure, term.quantity, passing)
                options.append(Option(conditions, measure.table, measure.name, weight=weight, tally=measure))
        return Filter(tuple(options), (previous, term) if previous and passing else (term,))

    def _fitness(self, measure: Measure, limit: Quantity, noun: Term | None, nearby: Terms) -> float | None:
        lexicon = self._lexicon
        if measure.kind == "rows":
            counted = lexicon.strength(noun, measure.name) if noun and not limit.unit else 0
            return counted + 0.2 if counted else None
        named = max(lexicon.strength(term, measure.name) for term in nearby)
        kind = dimension(limit.unit)
        fits = kind and (kind in measure.amounts or kind == dimension(measure.unit))
        if measure.kind not in ("amount", "level") or not (fits or (named >= KINDRED and not measure.unit)):
            return None
        return named + measure.prior


def _is_superior(name: Term, terms: Terms) -> bool:
    """Ann, in "Bo reports to Ann", "Ann manages Bo" and "Bo's manager is Ann"."""

    def is_over(term: Term) -> bool:
        lead = before(terms, term)
        return lead is not None and lead.lower in ("to", "by", "under")

    lead, following = before(terms, name), after(terms, name)
    is_under = name.dep == "dobj" or (lead and lead.lower == "of") or (following and following.lower == "'s")
    others = [term for term in terms if term.name and term is not name]
    return is_over(name) or not (is_under or any(map(is_over, others)) or not others)


def _yes(kind: str, values: Sequence[str]) -> str:
    if kind == "boolean":
        return "true"
    lowered = {value.lower(): value for value in values}
    return lowered.get("yes", lowered.get("y", "")) if len(lowered) == 2 else ""


def _bounds(measure: Measure, limit: Quantity, passing: bool) -> tuple[Condition, ...]:
    stated = limit.converted(measure.unit) or limit

    def bound(op: Operator, value: object) -> Condition:
        return Condition(of=measure.of, op=op, values=(format(value, "f"),))

    if passing or (stated.high is None and stated.strict):
        return (bound("over", stated.value),)
    if stated.high is None:
        return (bound("at_least", stated.value),)
    if stated.low is None:
        return (bound("under" if stated.strict else "at_most", stated.value),)
    if stated.approximate:
        return bound("at_least", stated.low), bound("at_most", stated.high)
    return (bound("is", stated.value),)


def _listed_with(first: Term, terms: Terms, used: set[Term]) -> list[Term]:
    """ "Leeds, York or Hull"."""
    listed = [first]
    columns = {cell.column for cell in first.cells}
    while (following := after(terms, listed[-1], _LISTING)) and following not in used:
        columns &= {cell.column for cell in following.cells}
        if not columns or following is after(terms, listed[-1]):
            break
        listed.append(following)
    return listed


def _governor(own: Terms, terms: Terms, used: set[Term]) -> Term | None:
    """The "not", "excluding" or "including" that a value falls under."""
    at = terms.index(own[0])
    if at == 1 and own[0].name and terms[0].lower in ("after", "behind"):
        return terms[0]
    for term in reversed(terms[max(at - _NEGATION_REACH, 0) : at]):
        if term.cued("negation", "excluding", "including") and term not in used:
            return term
        if term.mark or term.is_punctuation or (term.is_noun and term.is_plural):
            break
    rest = terms[terms.index(own[-1]) + 1 :]
    # The subject may be a list: "void bills and test accounts are left out".
    later = rest[: next((at + 3 for at, term in enumerate(rest) if term.root == "be"), 0)]
    passive = (term for term in later if term.cued("excluding", "including"))
    return next((term for term in passive if (helper := before(terms, term)) and helper.root == "be"), None)
