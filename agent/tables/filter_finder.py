"""Finds the filters in a claim's words: stored values, limits, and what rows have or lack."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from secondsource.agent.tables import weights
from secondsource.agent.tables.filters import Filter, Option
from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.results import is_figure, results
from secondsource.agent.tables.terms import (
    Term,
    Terms,
    after,
    before,
    cued,
    rest_after,
    word_after,
    word_before,
)
from secondsource.agent.tables.thresholds import threshold
from secondsource.graphstore.tables.schema import Column
from secondsource.schemas.table_assertion import Condition
from secondsource.tools.words import fold

_NEGATION_REACH = 5
_LISTING = (",", "and", "or", "nor", "the", '"', "“", "”", "/")


@dataclass
class Found:
    filters: list[Filter] = field(default_factory=list)
    used: set[Term] = field(default_factory=set)
    lifted: set[str] = field(default_factory=set)
    """Columns on which the claim drops any condition from its surroundings: "whatever the status"."""

    def add(self, new: Filter, terms: Terms) -> None:
        """As the words around it have it: asked for, left out, or of no matter."""
        if not new.options:
            return
        next_two = rest_after(terms, new.terms[-1])[:2]
        governor = _governor(new.terms, terms, self.used)
        if governor and governor.cued("including") and cued(terms, "only"):
            # "Counting paid orders only."
            self.used.add(governor)
            governor = None
        if [term.lower for term in next_two] == ["or", "not"]:
            self.lifted |= new.columns
            self.used.update([new.terms[-1], *next_two])
        elif governor and governor.cued("including"):
            self.lifted |= new.columns
            self.used.update([governor, *new.terms])
        else:
            if governor:
                new = replace(new, negated=True, loose=0, terms=(governor, *new.terms))
            self.filters.append(new)
            self.used.update(() if new.loose else new.terms)


class FilterFinder:
    def __init__(self, lexicon: Lexicon, measures: Sequence[Measure]) -> None:
        self._lexicon, self._measures = lexicon, measures
        self._present: dict[str, tuple[Option, ...]] = {}
        self._own_kinds = tuple(
            f"{join.table}.{join.column}." for join in lexicon.schema.joins if join.table == join.target
        )
        """How the refs begin that follow a column to its own table, as a manager's id does."""

    def find(self, terms: Terms, skipped: Collection[Term] = ()) -> Found:
        """`skipped` are the claim's answers, and words that the question has used."""
        found = Found(used=set(skipped))
        claimed = results(terms)
        for term in terms:
            if term in found.used or term in claimed:
                continue
            if term.cells and not term.period:
                found.add(self._placed(self.value(_listed_with(term, terms, found.used)), terms), terms)
            elif is_figure(term, terms):
                found.add(threshold(term, terms, self._lexicon, self._measures), terms)
            elif term.cued("including", "all"):
                self._lift(found, term, terms)
        for term in terms:
            if term not in found.used and (absence := self._absence(term, terms)):
                found.filters.append(absence)
                found.used.update(absence.terms)
        return found

    def value(self, terms: Terms) -> Filter:
        """That a column holds one of these values, with an option for each column that holds them all."""
        options = []
        for ref in dict.fromkeys(cell.column for cell in terms[0].cells):
            held = [[cell.value for cell in term.cells if cell.column == ref] for term in terms]
            if all(held):
                values = tuple(value for each in held for value in each)
                options += [
                    Option((Condition(of=each.ref, values=values),), each.table, each.name, each.role)
                    for each in self._lexicon.fields[ref]
                ]
        return Filter(tuple(options), tuple(terms), terms[0].loose if len(terms) == 1 else 0)

    def presence(self, term: Term) -> Filter | None:
        """That a row has what the word names: a related row, a filled cell or a flag."""
        if not term.is_plain:
            return None
        if term.lower not in self._present:
            self._present[term.lower] = tuple(self._presences(term))
        options = self._present[term.lower]
        return Filter(options, (term,)) if options else None

    def flag(self, term: Term) -> Filter | None:
        """That the flag which the word names is set."""
        found = self.presence(term)
        options = tuple(option for option in (found.options if found else ()) if option.op == "is")
        return Filter(options, (term,)) if options else None

    def rows_of(self, table: str) -> Filter:
        condition = Condition(of=self._lexicon.layout.key_of(table), op="not_empty")
        return Filter((Option((condition,), table, self._lexicon.name_of(table)),), origin="referred")

    def _placed(self, found: Filter, terms: Terms) -> Filter:
        """The words beside a value may tell two columns apart: "from Leeds to York"."""
        lead, following = before(terms, found.terms[0], ("the",)), after(terms, found.terms[-1])
        beyond = following and after(terms, following)
        if following and following.lower == "to" and beyond and beyond.cells:
            beside = ["from"]
        else:
            beside = [term.lower for term in (lead, following) if term and term.is_plain]

        def weight(option: Option) -> float:
            if option.of.startswith(self._own_kinds):
                return weights.SUPERIOR if _is_superior(found.terms[0], terms) else weights.NOT_SUPERIOR
            links = (self._lexicon.link(word, option.name | option.role) for word in beside)
            return weights.WORD_BESIDE * max(links, default=0)

        return replace(found, options=tuple(replace(each, weight=weight(each)) for each in found.options))

    def _presences(self, term: Term) -> Iterator[Option]:
        lexicon = self._lexicon
        for table in lexicon.schema.tables:
            name = lexicon.name_of(table.name)
            by_role = weights.TABLE_OR_COLUMN * lexicon.strength(term, lexicon.roles[table.name])
            if strength := max(lexicon.strength(term, name), by_role):
                weight = strength - weights.A_WORD_OF_NAME * len(name)
                yield replace(self.rows_of(table.name).option, weight=weight)
            for column in table.columns:
                name = lexicon.name_of(column.name)
                strength = lexicon.strength(term, name)
                if strength and (flag := _yes(column)):
                    yield Option(
                        (Condition(of=column.ref, values=(flag,)),), table.name, name, weight=strength
                    )
                elif strength and strength != weights.SYNONYM and column.empty:
                    weight = strength - weights.A_WORD_OF_NAME * len(name)
                    yield Option((Condition(of=column.ref, op="not_empty"),), table.name, name, weight=weight)

    def _lift(self, found: Found, cue: Term, terms: Terms) -> None:
        """For "whatever the status" and "all customers"."""
        lexicon = self._lexicon
        noun = after(terms, cue, ("the", "all", "every", "any", "their", "its"))
        if noun is None:
            return
        for ref, column in lexicon.schema.columns.items():
            if column.values and lexicon.spells(noun, lexicon.name_of(column.name)):
                found.lifted.add(ref)
                found.used.update([cue, noun])
            names_its_table = cue.cued("all") and lexicon.strength(noun, lexicon.name_of(column.table))
            if names_its_table and lexicon.layout.identifies(ref):
                found.lifted.add(ref)

    def _absence(self, term: Term, terms: Terms) -> Filter | None:
        """For "unpaid", and for "no email"."""
        if term.lower.startswith("un") and term.pos in ("ADJ", "VERB") and not term.cells:
            bare = Term(term.text[2:], term.start, term.end, term.lower[2:])
            bare.cells = self._lexicon.values_by_root.get(self._lexicon.english.root(bare.lower), ())
            found = self.value([bare]) if bare.cells else self.presence(bare)
            return found and replace(found, negated=True, terms=(term,))
        if not term.cued("negation", "absent"):
            return None
        candidates = sorted(rest_after(terms, term)[:_NEGATION_REACH], key=lambda other: not other.is_noun)
        found = next(filter(None, map(self.presence, candidates)), None)
        return found and replace(found, negated=True, terms=(term, *found.terms))


def _is_superior(name: Term, terms: Terms) -> bool:
    """Ann, in "Bo reports to Ann", "Ann manages Bo" and "Bo's manager is Ann"."""

    def is_over(term: Term) -> bool:
        return word_before(terms, term) in ("to", "by", "under")

    is_under = name.dep == "dobj" or word_before(terms, name) == "of" or word_after(terms, name) == "'s"
    others = [term for term in terms if term.name and term is not name]
    return is_over(name) or (bool(others) and not is_under and not any(map(is_over, others)))


def _yes(column: Column) -> str:
    """The value that sets a flag, if the column is one."""
    if column.kind == "boolean":
        return "true"
    spelled = {fold(value): value for value in column.values}
    return spelled.get("yes", spelled.get("y", "")) if len(spelled) == 2 else ""


def _listed_with(first: Term, terms: Terms, used: set[Term]) -> list[Term]:
    """The values of one column in a list such as "Leeds, York or Hull"."""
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
    # "After Leeds, York is the largest."
    if at == 1 and own[0].name and terms[0].lower in ("after", "behind"):
        return terms[0]
    for term in reversed(terms[max(at - _NEGATION_REACH, 0) : at]):
        if term.cued("negation", "excluding", "including") and term not in used:
            return term
        if term.mark or term.is_punctuation or (term.is_noun and term.is_plural):
            break
    if trailing := _trailing_governor(rest_after(terms, own[-1])):
        return trailing
    # The subject may be a list: "void bills and test accounts are left out".
    clause = takewhile(lambda term: term.text != ";", rest_after(terms, own[-1]))
    verb = next((term for term in clause if term.root == "be"), None)
    for term in rest_after(terms, verb)[:2] if verb else ():
        helper = before(terms, term)
        if term.cued("excluding", "including") and helper and helper.root == "be":
            return term
    return None


def _trailing_governor(following: Terms) -> Term | None:
    """The participle that closes a phrase with no verb of its own: "(void bills excluded)"."""
    phrase = list(takewhile(lambda term: not term.is_punctuation, following))
    if not phrase or not phrase[-1].cued("excluding", "including"):
        return None
    is_bare = all(term.is_noun or term.cells or term.lower in _LISTING for term in phrase[:-1])
    return phrase[-1] if is_bare else None
