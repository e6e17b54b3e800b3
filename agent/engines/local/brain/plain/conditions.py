"""What a predicate asks of a page, and which pages a noun phrase describes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from secondsource.agent.engines.local.brain.plain.cues import Cue, Cues
from secondsource.agent.engines.local.brain.plain.keys import Distance, KeyNames
from secondsource.agent.engines.local.brain.plain.kinds import Kinds, PageSet
from secondsource.agent.engines.local.brain.plain.mentions import Mentions, Named
from secondsource.agent.engines.local.brain.plain.near import NearWords
from secondsource.agent.engines.local.brain.tokens import (
    SMALL,
    Run,
    after,
    halves,
    has,
    is_a,
    said,
    thirds,
    without,
    word_list,
)
from secondsource.agent.engines.local.derive.values import ANY_VALUE
from secondsource.graphstore.graph.language.fields import NUMBER_OF, Column
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Filter
from secondsource.tools.text.names import name_key

_MOST_OPTIONS = 8


@dataclass(frozen=True)
class Condition:
    """Filters that must all hold of a page. Their `of` is left empty."""

    filters: tuple[Filter, ...]
    distance: int = 0
    assumptions: tuple[str, ...] = ()
    confirms_only: bool = False
    """It is plain enough, but to find otherwise may be the brain's spelling or the claim's shorthand."""

    def __add__(self, other: "Condition") -> "Condition":
        return Condition(
            (*self.filters, *other.filters),
            self.distance + other.distance,
            (*self.assumptions, *other.assumptions),
            self.confirms_only or other.confirms_only,
        )


ALWAYS = Condition(())


@dataclass(frozen=True)
class Group:
    """The pages of some types that meet a condition."""

    types: frozenset[str]
    condition: Condition = ALWAYS
    are_others: bool = False
    """As in "five other proposals", which leaves out a page that must be named."""

    def that(self, condition: Condition) -> "Group":
        return replace(self, condition=self.condition + condition)


class Conditions:
    """Reads the predicates and noun phrases of one statement."""

    def __init__(self, text: str, reader: Reader, kinds: Kinds, near: NearWords | None) -> None:
        self.reader, self.kinds, self._near, self._english = reader, kinds, near, reader.english
        self.mentions, self.keys = Mentions(text, reader, kinds, near), KeyNames(reader, near)
        self.cues = Cues(reader, self.keys)
        self.predicates, self.groups = cache(self._predicates), cache(self._groups)
        self._one, self._modifiers = cache(self._one_of), cache(self._modifiers_of)

    def _predicates(self, run: Run, types: frozenset[str]) -> list[Condition]:
        """ "Is final", "was written by Una and requires RFC-7", "with the status Draft from 2020"."""
        found = list(self._one(run, types))
        for left, right in halves(run):
            joined = right[1:] if right[0].word in ("and", "but") else ()
            follows = is_a(right[0], "relatives") or (
                is_a(right[0], "prepositions") and not has(left, "be", "have", "do")
            )
            if (joined or follows) and not has(left, "negators") and (firsts := self._one(left, types)):
                found += [a + b for a, b in product(firsts, self.predicates(joined or right, types))]
        return _closest(found)

    def _groups(self, run: Run) -> list[Group]:
        """ "The final proposals that require RFC-7"."""
        run, found = after(run, "determiners"), []
        are_others, run = said(run[:1]) == "other", after(run, "others")
        for modifiers, noun, tail in thirds(run):
            is_noun = len(noun) <= 3 and all(token.word.isalpha() for token in noun) and not has(noun, *SMALL)
            is_clause = has(modifiers, "be", "have", "do", "relatives")
            for group in self._headed_by(noun) if is_noun and not is_clause and self._restricts(tail) else ():
                firsts = self._modifiers(modifiers, group.types) if modifiers else [ALWAYS]
                lasts = self.predicates(tail, group.types) if tail and firsts else [ALWAYS]
                found += [
                    replace(group.that(a + b), are_others=are_others) for a, b in product(firsts, lasts)
                ]
        return sorted(dict.fromkeys(found), key=lambda group: group.condition.distance)[:_MOST_OPTIONS]

    def _restricts(self, tail: Run) -> bool:
        """Whether these words can follow a noun within its phrase."""
        if not tail or is_a(tail[0], "relatives"):
            return True
        is_verb = self._english.is_inflected_verb(tail[0].word) and not tail[0].word.endswith("s")
        opens = (
            is_verb or is_a(tail[0], "prepositions") or tail[0].word in ("without", "not", "last", "first")
        )
        return opens and (has(tail, "relatives") or not has(tail, "be", "have", "do"))

    def _headed_by(self, noun: Run) -> Iterator[Group]:
        """By a word for a kind of page, or by a value such as "drafts"."""
        if pages := self.kinds.named(said(noun), None):
            yield _group(pages)
            return
        is_noun, everything = (
            self._english.lemma(noun[-1].word, "noun"),
            frozenset().union(*self.kinds.collections),
        )
        found = [
            Group(frozenset().union(*map(self.kinds.collection_of, cue.column.types)), condition)
            for cue in (self.cues.in_phrase((), (), everything) if is_noun else ())
            if cue.distance is Distance.EXACT
            for condition in self._valued(cue, noun)
        ]
        pages = None if found else self.kinds.named(said(noun), self._near)
        yield from [_group(pages, Distance.NEAR)] if pages else found

    def _modifiers_of(self, run: Run, types: frozenset[str]) -> list[Condition]:
        found = [] if is_a(run[0], "prepositions", "negators") else list(self._one(run, types))
        for left, right in halves(run) if not found and len(run) < 6 else ():
            found += [a + b for a, b in product(self._modifiers(left, types), self._modifiers(right, types))]
        return _closest(found)

    def _one_of(self, run: Run, types: frozenset[str]) -> list[Condition]:
        found = [*self._unvalued(run, types), *self._of_a_kind(run, types)]
        for before, middle, behind in thirds(run):
            if self.cues.could_join(before, behind):
                found += self._with_a_value(before, middle, behind, types)
            found += self._with_a_date(before, middle, behind, types)
            found += self._with_a_figure(before, middle, behind, types)
        return _closest(found)

    def _of_a_kind(self, run: Run, types: frozenset[str]) -> Iterator[Condition]:
        """ "Is a final proposal"."""
        rest = after(run, "be", "idle")
        if has(run[:2], "be") and not has(run[:2], "past") and said(rest[:1]) in ("a", "an"):
            for group in (group for group in self.groups(rest) if group.types & types):
                is_of_type = Condition((where("type", "has", *sorted(group.types)),))
                if not types <= group.types:
                    yield is_of_type + group.condition
                elif group.condition.filters:
                    yield group.condition

    def _unvalued(self, run: Run, types: frozenset[str]) -> Iterator[Condition]:
        """ "Is featured", "has a nickname", "has no dependencies"."""
        options = [(run, False)] * (not is_a(run[-1], "prepositions"))
        options += [
            (stated, True)
            for stated, noun in halves(run)
            if noun[0].word in ("a", "an", "any", "another") and self._counts_pages(noun[1:])
        ]
        for stated, has_an_object in options:
            wanted = self.columns(types, lambda column: column.kind == "flag" or column.names_pages)
            for cue in self.cues.in_phrase(stated, (), types, wanted):
                key, is_flag = cue.column.key, cue.column.kind == "flag"
                is_had = has(stated, "have", "prepositions", "negators") and not has(stated, "be")
                is_fit = (
                    cue.column.names_pages if has_an_object else is_flag or is_had or cue.form == "participle"
                )
                # With no value to bear it out, a near word may mean anything.
                if (
                    is_fit
                    and (is_flag or has_an_object or cue.distance is not Distance.NEAR)
                    and cue.forward
                    and cue.form != "bare"
                    and not cue.only
                    and key not in ("title", "type")
                ):
                    given = where(
                        key, "lacks" if cue.negated else "has", *(nouns("yes") if is_flag else [ANY_VALUE])
                    )
                    # Most things have a date of creation, whether or not their page gives it.
                    assumed = () if cue.column.is_optional else (f"A page that gives no {key} has none.",)
                    yield Condition((given,), cue.distance + (not is_flag), (*cue.assumptions, *assumed))

    def columns(self, types: frozenset[str], test: Callable[[Column], object]) -> frozenset[Column]:
        return frozenset(
            column for column in self.reader.fields.columns if column.types & types and test(column)
        )

    def _with_a_value(
        self, before: Run, middle: Run, behind: Run, types: frozenset[str]
    ) -> Iterator[Condition]:
        is_a_count = self.mentions.figure(middle) and behind and self._is_plural(behind[-1].word)
        holding = self.columns(types, lambda column: self.mentions.values(middle, column)[0])
        is_a_name = self.mentions.is_a_stranger(middle) if self._near and not holding else False
        may_be_absent = is_a_name or (self._near is not None and len(middle) == 1 and not holding)
        if is_a_count or not (holding or may_be_absent):
            return
        wanted = self.columns(types, lambda column: column.kind == "text") if is_a_name else holding
        for cue in self.cues.in_phrase(before, behind, types, wanted):
            is_guess = cue.form == "bare" and (
                not holding or (cue.distance and not self._is_mostly(middle, cue, holding))
            )
            if cue.forward and not is_guess:
                yield from self._valued(cue, middle, may_be_absent)

    def _is_mostly(self, run: Run, cue: Cue, holding: frozenset[Column]) -> bool:
        """Whether a value stands under this key far more often than under all others."""
        name = name_key(self.mentions.written(run))
        uses = {c: sum(name in item.names for items in c.items.values() for item in items) for c in holding}
        return uses.get(cue.column, 0) >= 0.75 * sum(uses.values())

    def _valued(self, cue: Cue, run: Run, may_be_absent: bool = False) -> Iterator[Condition]:
        values, joiner = self.mentions.values(run, cue.column)
        if not values and may_be_absent and (absent := self.mentions.absent_value(run, cue.column)):
            values = (absent,)
        if values:
            yield from self.having(cue, values, joiner)

    def having(self, cue: Cue, values: Sequence[Named], joiner: str = "") -> Iterator[Condition]:
        """That a page lists these values, or with "or" one of them."""
        key, terms = cue.column.key, tuple(value.term for value in values)
        is_whole = (cue.only or cue.definite) and cue.column.several
        # "Is the only editor" speaks of the other pages.
        if cue.only and cue.form == "bare":
            return
        if (cue.negated and (joiner == "and" or is_whole)) or (joiner == "or" and is_whole):
            return
        op = "lacks" if cue.negated else "has"
        options = [terms] if joiner == "or" else [(term,) for term in terms]
        filters = [where(key, op, *each) for each in options]
        filters += [where(NUMBER_OF + key, "is", str(len(terms)))] if is_whole else []
        assumptions = (*cue.assumptions, *(each for value in values for each in value.assumptions))
        is_unsure = any(value.has_variants for value in values) or (is_whole and not cue.only)
        is_unsure |= len(options) > 1 and not cue.column.several
        yield Condition(tuple(filters), cue.distance, assumptions, is_unsure)

    def _with_a_date(
        self, before: Run, middle: Run, behind: Run, types: frozenset[str]
    ) -> Iterator[Condition]:
        if not (before or behind) or not self.mentions.date(middle):
            return
        op = word_list("dates").get(said(before[-1:]), "is")
        if said(without(before, "be")) in ("from", "dates from", "date from") and not behind:
            assumed = "The date is the one under {}."
            cues = [Cue(each, Distance.PARTIAL, (assumed.format(each.key),)) for each in self.births(types)]
        elif has(before[-1:], "bounding") or said(before[-2:]) == "as of":
            return
        else:
            stated = before if op == "is" else (*before[:-1], before[-1]._replace(word="in"))
            cues = self.cues.in_phrase(stated, behind, types, self.columns(types, lambda c: c.kind == "date"))
        for cue in cues:
            if cue.column.kind == "date" and not cue.negated and not cue.only:
                dated = where(cue.column.key, op, self.mentions.written(middle))
                yield Condition((dated,), cue.distance, cue.assumptions)

    def births(self, types: frozenset[str]) -> list[Column]:
        """The one key that says how old such pages are."""
        attributes = self.reader.catalogue.attributes
        keys = {item.key for item in attributes.in_group(types, ["birth", "start"])}
        dates = [
            column for column in self.reader.fields.columns if column.kind == "date" and column.types & types
        ]
        plain = set(nouns("attributes")["date"]["keys"])
        found = [c for c in dates if c.key in keys] or [c for c in dates if set(c.key.split("_")) <= plain]
        return found if len(found) == 1 else []

    def _with_a_figure(
        self, before: Run, middle: Run, behind: Run, types: frozenset[str]
    ) -> Iterator[Condition]:
        figure, is_single = self.mentions.figure(middle), said(middle) in ("a single", "only a single")
        # The "under" of "under 5" is the figure's.
        is_cut_short = any(self.mentions.figure((*before[-reach:], *middle)) for reach in (1, 2))
        if not (figure or is_single) or not before or is_cut_short:
            return
        answer = "1" if is_single else self.mentions.answer(middle)
        for cue, attribute in self.measures(before, behind, types):
            is_count = attribute != cue.column.key
            is_fit = behind and not (figure and figure.unit) if is_count else not has(before[-1:], "bounding")
            if is_fit and cue.forward and not cue.negated and not cue.only:
                yield Condition((where(attribute, "is", answer),), cue.distance, cue.assumptions)

    def measures(self, before: Run, behind: Run, types: frozenset[str]) -> Iterator[tuple[Cue, str]]:
        """The attributes that the words around a figure name: a number, or how many items a key has."""
        noun = after(behind, "others")
        wanted = self.columns(
            types, lambda column: column.kind == "number" or (noun and self._is_countable(column))
        )
        for cue in self.cues.in_phrase(before, noun, types, wanted):
            if cue.column.kind == "number":
                yield cue, cue.column.key
            elif cue.column in wanted and self.keys.by_own_words(without(noun, *SMALL), types):
                yield cue, NUMBER_OF + cue.column.key
        kind, are_people = self._counts_pages(noun), len(noun) == 1 and is_a(noun[0], "people")
        wanted = self.columns(types, lambda column: column.names_pages)
        for cue in self.cues.in_phrase(before, (), types, wanted) if kind or are_people else ():
            column, type_of = cue.column, self.reader.names.type_of
            listed = {type_of(item.page) for item in column.spellings.values() if item.page}
            is_fit = column.names_pages and listed <= kind.types if kind else self.keys.is_agent(column)
            if is_fit and cue.form != "bare":
                assumed = (*cue.assumptions, *(kind.assumptions if kind else ()))
                yield replace(cue, assumptions=assumed), NUMBER_OF + column.key

    def _counts_pages(self, noun: Run) -> PageSet | None:
        noun = after(noun, "others")
        return self.kinds.named(said(noun), self._near) if len(noun) == 1 and noun[0].word.isalpha() else None

    def _is_countable(self, column: Column) -> bool:
        """Not so `staff: about 40 people`, which is one value."""
        has_figures = any(name[0].isdigit() for name in column.spellings) and not column.names_pages
        return column.kind == "text" and (
            column.several or (not has_figures and self.keys.is_agent(column)) or column.names_pages
        )

    def _is_plural(self, word: str) -> bool:
        return self._english.singular(word) != word


def where(attribute: str, op: str, *values: str) -> Filter:
    """A filter on a page that is yet to be named."""
    return Filter.model_validate({"of": "", "attribute": attribute, "op": op, "values": values})


def _group(pages: PageSet, distance: int = 0) -> Group:
    return Group(pages.types, Condition(pages.filters, distance, pages.assumptions))


def _closest(conditions: Sequence[Condition]) -> list[Condition]:
    return sorted(dict.fromkeys(conditions), key=lambda condition: condition.distance)[:_MOST_OPTIONS]
