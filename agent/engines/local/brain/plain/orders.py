"""Statements that put pages in order: extremes and comparisons."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from secondsource.agent.engines.local.brain.plain.building import (
    PAGE,
    Question,
    of_groups,
    resting_on,
    two_counts,
)
from secondsource.agent.engines.local.brain.plain.conditions import (
    ALWAYS,
    Condition,
    Conditions,
    Group,
    where,
)
from secondsource.agent.engines.local.brain.plain.facts import PlainStatements
from secondsource.agent.engines.local.brain.plain.keys import Distance, Key
from secondsource.agent.engines.local.brain.plain.mentions import Named
from secondsource.agent.engines.local.brain.tokens import (
    SMALL,
    Run,
    after,
    around,
    halves,
    has,
    said,
    thirds,
    until,
    without,
    word_list,
)
from secondsource.agent.engines.local.derive.values import ANY_VALUE
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.schemas.assertion import Assertion, Kind, Measure
from secondsource.tools.text.names import name_key

Scale = Mapping[str, Any]
"""An entry of the superlatives or comparatives in data/plain.toml."""


class Orders:
    def __init__(self, conditions: Conditions, facts: PlainStatements) -> None:
        self._conditions, self._mentions, self._reader = conditions, conditions.mentions, conditions.reader
        self._facts = facts

    def questions(self, run: Run) -> Iterator[Question]:
        if has(run, "negators", "only"):
            return
        for before, middle, behind in thirds(run):
            if scale := word_list("superlatives").get(said(middle)):
                yield from self._extremes(before, scale, behind)
                yield from self._commonest(before, behind) if said(middle) == "most" else ()
            if scale := word_list("comparatives").get(said(middle)):
                is_whole = said(middle) in ("before", "after", "predates")
                for between, rival in [((), behind)] if is_whole else around(behind, "than"):
                    if said(rival[:2]) == "any other" or said(rival) in ("anyone else", "anybody else"):
                        top = (*before, middle[0]._replace(word="the"))
                        among = (*between, rival[0]._replace(word="of"), *rival[2:]) if rival[2:] else between
                        yield from self._extremes(top, scale, among)
                        yield from self._commonest(top, between) if said(middle) == "more" else ()
                    yield from self._pages_compared(before, scale, between, rival)
                    yield from (
                        self._counts_compared(before, scale, between, rival) if "count" in scale["of"] else ()
                    )

    def _extremes(self, before: Run, scale: Scale, behind: Run) -> Iterator[Question]:
        """ "RFC-7 has the most authors of any draft", "the oldest draft is RFC-7"."""
        position = self._mentions.ordinal(before[-1:])
        before = before[:-1] if position else before
        options = [
            (name, lead, behind) for name, lead in halves(before) if self._facts.opens_a_predicate(lead)
        ]
        options += [(name, before, rest) for rest, name in around(behind, "is", "was")]
        for name, lead, rest in options:
            # "Was created first" needs no article, but "has most authors" is no ranking.
            is_marked = said(lead[-1:]) == "the" or (bool(lead) and self._is_a_time(scale))
            winner = self._mentions.page(name) if is_marked else None
            for group, first, last in (
                self._rivals(lead, rest, self._facts.types_of([winner])) if winner else ()
            ):
                for key, attribute in self._measures(scale, first, last, group.types):
                    assert winner is not None
                    yield of_groups(
                        self._reader,
                        Kind.RANK,
                        [group.that(self._having_the_date(key, group))],
                        resting_on(key, winner),
                        subject=PAGE,
                        measure=Measure(of=PAGE, attribute=attribute),
                        order=scale["order"],
                        position=position or 1,
                        answer=winner.term,
                    )

    def _having_the_date(self, key: Key, group: Group) -> Condition:
        """A page without `updated` was never updated. One without its age or size may still come first."""
        column, pages = key.column, self._reader.fields.pages.values()
        is_an_event = column.kind == "date" and column not in self._conditions.births(group.types)
        if is_an_event and any(page.type in group.types and page.slug not in column.items for page in pages):
            assumed = f"A page that gives no {column.key} has none."
            return Condition((where(column.key, "has", ANY_VALUE),), 0, (assumed,))
        return ALWAYS

    def _rivals(self, lead: Run, rest: Run, own: frozenset[str]) -> Iterator[tuple[Group, Run, Run]]:
        """The pages that are ranked, and the words that are left before and behind the superlative."""
        # A claim that names no rivals may have fewer in mind than all.
        yield Group(own, Condition((), 1, confirms_only=True)), lead, rest
        for left, middle, right in thirds(lead):
            verb = after(right, "relatives")
            verb = (verb[0]._replace(word="has"), *verb[1:]) if said(verb[:1]) == "with" else verb
            groups = self._conditions.groups(middle) if verb and not without(left, "be", "articles") else []
            yield from ((group, verb, rest) for group in groups if group.types & own)
        for left, middle, right in thirds(rest):
            is_set_off = said(left[-1:]) in ("of", "among") or said(left[-2:]) in ("of all", "among all")
            kept = until(left, "every", "prepositions") if is_set_off else left
            groups = self._conditions.groups(middle) if is_set_off or has(lead, "be") or not lead[1:] else []
            yield from ((group, lead, (*kept, *right)) for group in groups if group.types & own)

    def _measures(
        self, scale: Scale, before: Run, behind: Run, types: frozenset[str]
    ) -> Iterator[tuple[Key, str]]:
        """The attributes that the words around a superlative or a comparative name."""
        conditions, content = self._conditions, without((*before, *behind), *SMALL)
        if not content:
            yield from ((key, key.column.key) for key in self._implied(scale, types))
            return
        is_counted = "count" in scale["of"] or said(behind[:2]) == "number of"
        phrase = until(before, "articles")
        if is_counted and not has(phrase[-1:], "be"):
            noun = behind[2:] if said(behind[:2]) == "number of" else behind
            yield from (
                (cue, attribute) for cue, attribute in conditions.measures(phrase, noun, types) if cue.forward
            )
            return
        keys = conditions.keys.as_noun(content, types)
        if not keys and self._is_a_time(scale):
            keys = list(conditions.cues.in_phrase((content[0]._replace(word="was"), *content), (), types))
        for key in keys:
            is_inverted = key.column.key.rpartition("_")[2] in word_list("inverted")
            if key.column.kind == ("date" if self._is_a_time(scale) else "number") and not is_inverted:
                yield key, key.column.key

    def _implied(self, scale: Scale, types: frozenset[str]) -> Iterator[Key]:
        """What "oldest" or "cheapest" orders by, where only one key can be meant."""
        columns = self._conditions.births(types) if self._is_a_time(scale) else []
        if "base" in scale:
            groups = nouns("scales")[scale["base"]]["by"]
            keys = {item.key for item in self._reader.catalogue.attributes.in_group(types, groups)}
            columns = [column for column in self._reader.fields.columns if {column.key} == keys]
        return (Key(column, Distance.PARTIAL, (f"The order is by {column.key}.",)) for column in columns)

    def _commonest(self, before: Run, behind: Run) -> Iterator[Question]:
        """ "Draft is the most common status", "Una wrote the most drafts"."""
        if said(before[-1:]) != "the":
            return
        conditions, found = self._conditions, list[tuple[Key, Sequence[Named], Group]]()
        for subject, phrase in halves(before[:-1]):
            for group in conditions.groups(behind):
                found += [
                    (cue, values, group)
                    for cue, values in self._facts.backwards(subject, phrase, group.types)
                ]
        options = [(before[:-2], behind)] if has(before[-2:-1], "be") else []
        options += [(value, rest) for rest, value in around(behind, "is") if len(before) == 1]
        for value, rest in options:
            is_frequent, rest = has(rest[:1], "often"), after(rest, "often")
            everything = [(rest, Group(types)) for types in conditions.kinds.collections]
            among = [
                (a, group)
                for a, b in around(rest, "among", "of", "across", "in")
                for group in conditions.groups(after(b, "every"))
            ]
            for noun, group in (*everything, *among) if is_frequent else ():
                noun = noun[1:] if said(noun[:1]) == "used" else noun
                for key in conditions.keys.as_noun(without(noun, *SMALL), group.types):
                    found.append((key, self._mentions.values(value, key.column)[0], group))
        for each in found:
            yield from self._most_listed(*each)

    def _most_listed(self, key: Key, values: Sequence[Named], group: Group) -> Iterator[Question]:
        if len(values) == 1:
            [value] = values
            item = key.column.spellings.get(value.term if value.is_page else name_key(value.term))
            measure = Measure(function="commonest", of=PAGE, attribute=key.column.key)
            basis = resting_on(key, value)
            answer = item.page or item.text if item else value.term
            yield of_groups(
                self._reader, Kind.RANK, [group], basis, subject=PAGE, measure=measure, answer=answer
            )

    def _pages_compared(self, before: Run, scale: Scale, between: Run, rival: Run) -> Iterator[Question]:
        """ "RFC-7 has more authors than RFC-9", "RFC-7 was created before RFC-9"."""
        other = self._mentions.page(until(rival, "be", "have", "do"))
        for name, lead in [(before, ()), *halves(before)]:
            page = self._mentions.page(name) if not lead or self._facts.opens_a_predicate(lead) else None
            if not (page and other):
                continue
            for key, attribute in self._measures(scale, lead, between, self._facts.types_of([page, other])):
                one, two = (Measure(of=each.term, attribute=attribute) for each in (page, other))
                answer = self._direction(scale, before, between or rival)
                assertion = Assertion(kind=Kind.COMPARISON, measure=one, baseline=two, answer=answer)
                yield Question((assertion,), resting_on(key, page, other))

    def _counts_compared(self, before: Run, scale: Scale, between: Run, rival: Run) -> Iterator[Question]:
        if said(before) == "there are":
            pairs = self._two_kinds(between, rival)
        elif before:
            return
        else:
            pairs = self._two_predicates(between, rival)
        for pair in pairs:
            answer = self._direction(scale, before, between)
            yield two_counts(self._reader, Kind.COMPARISON, pair, answer)

    def _two_kinds(self, noun: Run, rival: Run) -> Iterator[tuple[Group, Group]]:
        """ "There are more drafts than final ones"."""
        conditions, rest = self._conditions, rival[:-1] if said(rival[-1:]) == "ones" else rival
        for one in conditions.groups(noun) if rest else ():
            is_elliptic = not conditions.groups(rival) and len(one.condition.filters) == 1
            alike = conditions.predicates(rest, one.types) if is_elliptic else []
            yield from (
                (one, two) for two in [*conditions.groups(rival), *(Group(one.types, c) for c in alike)]
            )

    def _two_predicates(self, clause: Run, rival: Run) -> Iterator[tuple[Group, Group]]:
        """ "More proposals are in draft than in review": the second half leaves out what it shares."""
        conditions = self._conditions
        for noun, predicate in halves(clause) if rival else ():
            echoes = [rival, *((*shared, *rival) for shared, _ in halves(predicate))]
            for group in conditions.groups(noun) if self._facts.opens_a_predicate(predicate) else ():
                ones = conditions.predicates(predicate, group.types)
                twos = [two for echo in echoes if ones for two in conditions.predicates(echo, group.types)]
                for one, two in product(ones, twos):
                    if [each.attribute for each in one.filters] == [each.attribute for each in two.filters]:
                        yield group.that(one), group.that(two)

    def _direction(self, scale: Scale, before: Run, behind: Run) -> str:
        """The claim's own word if code can compare it, so that an edit can turn it round."""
        way = "more" if scale["order"] == "highest" else "less"
        written = self._mentions.between(before, behind)
        return written if written in nouns("directions")[way] else way

    def _is_a_time(self, scale: Scale) -> bool:
        return "time" in scale["of"]
