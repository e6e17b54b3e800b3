"""Statements about named pages, and about how many pages meet a condition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from secondsource.agent.engines.local.brain.plain.building import (
    PAGE,
    Question,
    assuming,
    count_of,
    of_groups,
    of_pages,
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
from secondsource.agent.engines.local.brain.plain.cues import Cue
from secondsource.agent.engines.local.brain.plain.mentions import Named
from secondsource.agent.engines.local.brain.tokens import (
    SMALL,
    Run,
    after,
    around,
    halves,
    has,
    is_a,
    said,
    thirds,
    without,
    word_list,
)
from secondsource.graphstore.graph.language.fields import NUMBER_OF
from secondsource.schemas.assertion import Kind, Measure
from secondsource.tools.values.quantities import parse_quantity


class PlainStatements:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions, self._mentions, self._reader = conditions, conditions.mentions, conditions.reader

    def questions(self, run: Run) -> Iterator[Question]:
        for subject, predicate in halves(run):
            if (pages := self._mentions.pages(subject)) and self.opens_a_predicate(predicate):
                for condition in self._conditions.predicates(predicate, self.types_of(pages)):
                    if len(pages) == 1 or "both" in said(run) or not self._has_an_amount(condition):
                        yield of_pages(pages, condition)
        yield from self._value_first(run)
        yield from self._key_first(run)
        yield from self._counted(run)
        yield from self._only_ones(run)
        yield from self._alike(run)
        yield from self._distinct(run)
        yield from self._aggregated(run)

    def _has_an_amount(self, condition: Condition) -> bool:
        """ "Marlpit and Dunnock have 40 staff" may be said of each, or of the two together."""
        dates = {column.key for column in self._reader.fields.columns if column.kind == "date"}
        return any(each.op == "is" and each.attribute not in dates for each in condition.filters)

    def types_of(self, pages: Sequence[Named]) -> frozenset[str]:
        """The pages' types, and those that share their keys."""
        type_of, kinds = self._reader.names.type_of, self._conditions.kinds
        return frozenset(each for page in pages for each in kinds.collection_of(type_of(page.term)))

    def opens_a_predicate(self, run: Run) -> bool:
        rest = after(run, "idle", "only", "negators")
        word = rest[0].word if rest else ""
        return bool(word) and (word == "co" or bool(self._reader.english.lemma(word, "verb")))

    def backwards(
        self, subject: Run, phrase: Run, types: frozenset[str]
    ) -> Iterator[tuple[Cue, tuple[Named, ...]]]:
        """The keys of these types under which a subject is a value, as in "Una wrote"."""
        conditions = self._conditions
        if not self.opens_a_predicate(phrase) or not conditions.cues.could_join(phrase, ()):
            return
        holding = conditions.columns(types, lambda column: self._mentions.values(subject, column)[0])
        for cue in conditions.cues.in_phrase(phrase, (), types, holding) if holding else ():
            named, joiner = self._mentions.values(subject, cue.column)
            if named and joiner != "or" and not cue.forward:
                yield cue, named

    def _value_first(self, run: Run) -> Iterator[Question]:
        """ "Una wrote RFC-7", "RFC-7 is required by five proposals", "two people wrote RFC-7"."""
        conditions = self._conditions
        for subject, phrase, rest in thirds(run):
            if not (
                subject and rest and self.opens_a_predicate(phrase) and conditions.cues.could_join(phrase, ())
            ):
                continue
            if pages := self._mentions.pages(rest):
                yield from self._value_of_pages(subject, phrase, pages)
            elif not has(phrase, "only", "negators") and not is_a(phrase[-1], "articles"):
                for amount, whole, group in self._amounts(rest):
                    for cue, values in self.backwards(subject, phrase, group.types):
                        # "Una is the author of five" says no more than that she is on five.
                        for each in conditions.having(replace(cue, definite=False), values):
                            yield from self._how_many(amount, whole, group, each) if len(values) == 1 else ()

    def _value_of_pages(self, subject: Run, phrase: Run, pages: Sequence[Named]) -> Iterator[Question]:
        conditions, types = self._conditions, self.types_of(pages)
        for cue, values in self.backwards(subject, phrase, types):
            # In "Una wrote only RFC-7" it is the pages that are limited.
            if not (cue.only and cue.form != "noun_of") and not (cue.negated and len(pages) > 1):
                for condition in conditions.having(cue, values, "and" * (len(values) > 1)):
                    yield of_pages(pages, condition)
        figure = (
            self._mentions.figure(subject[:-1]) if is_a(subject[-1], "people") and len(pages) == 1 else None
        )
        for cue in (
            conditions.cues.in_phrase(phrase, (), types, frozenset()) if figure and not figure.unit else ()
        ):
            if conditions.keys.is_agent(cue.column) and not (cue.forward or cue.negated or cue.only):
                counted = where(NUMBER_OF + cue.column.key, "is", self._mentions.answer(subject[:-1]))
                yield of_pages(pages, Condition((counted,), cue.distance, cue.assumptions))

    def _key_first(self, run: Run) -> Iterator[Question]:
        """ "The status of RFC-7 is Final", "RFC-7's authors include Una", "Una is RFC-7's editor"."""
        for at, verb in enumerate(run):
            is_partial = verb.word in ("include", "includes")
            negator = run[at + 1 : at + 2] if said(run[at + 1 : at + 2]) == "not" else ()
            left, right = run[:at], after(run[at + 1 + len(negator) :], "idle")
            sides = [(left, right)] if is_partial or is_a(verb, "be") else []
            sides += [(right, left)] if is_a(verb, "be") and "'s" in said(right).split() else []
            for owned, value in sides:
                for page, noun in self._owned(owned) if value else ():
                    having = verb._replace(word="had" if is_a(verb, "past") else "has")
                    is_some = is_partial or bool(negator) or said(owned[:1]) in ("a", "an", "one")
                    phrase = (having, *negator, verb._replace(word="the"), *noun)
                    yield from self._stated(page, phrase, value, is_whole=not is_some)

    def _stated(self, page: Named, phrase: Run, value: Run, is_whole: bool) -> Iterator[Question]:
        conditions, types = self._conditions, self.types_of([page])
        holding = conditions.columns(types, lambda column: self._mentions.values(value, column)[0])
        for cue in conditions.cues.in_phrase(phrase, (), types, holding):
            values, joiner = self._mentions.values(value, cue.column)
            for condition in (
                conditions.having(replace(cue, definite=is_whole), values, joiner) if values else ()
            ):
                yield of_pages([page], condition)
        if self._mentions.figure(value) or self._mentions.date(after(value, "prepositions")):
            is_count = said(phrase[2:4]) == "number of"
            predicate = (phrase[0], *value, *phrase[4:]) if is_count else (*phrase, *value)
            for condition in conditions.predicates(predicate, types):
                if all(each.op == "is" for each in condition.filters):
                    yield of_pages([page], condition)

    def _owned(self, run: Run) -> Iterator[tuple[Named, Run]]:
        """The page and the noun of "the status of RFC-7" or "RFC-7's status"."""
        run = run[2:] if said(run[:2]) == "one of" else run
        pairs = [*around(run, "'s"), *((page, noun) for noun, page in around(run, "of", "for"))]
        for name, noun in pairs:
            noun = after(noun, "articles")
            if noun and not has(noun, "be", "have", "negators") and (page := self._mentions.page(name)):
                yield page, noun

    def _amounts(self, run: Run) -> Iterator[tuple[str, str, Group]]:
        """ "Five of the 12 drafts": how many, out of how many if that is said, and of what."""
        for first, rest in halves(run):
            word = said(first)
            if word in word_list("none") or word in word_list("every") or word in ("most", "the majority"):
                amount = (
                    "none" if word in word_list("none") else "all" if word in word_list("every") else "most"
                )
            elif self._mentions.figure(first):
                amount = self._mentions.answer(first)
            else:
                continue
            is_part = rest[0].word == "of" or said(rest[:2]) == "out of"
            rest = rest[1 + (rest[0].word == "out") :] if is_part else rest
            rest = rest[1:] if is_part and said(rest[:1]) == "all" else rest
            may_give_the_whole = is_part or amount == "all"
            rest = rest[1:] if may_give_the_whole and said(rest[:1]) == "the" else rest
            totals = [
                total for total, _ in halves(rest[:3]) if may_give_the_whole and self._mentions.figure(total)
            ]
            for total in [(), *totals] if not has(rest[:1], "articles") else ():
                for group in self._conditions.groups(rest[len(total) :]):
                    yield amount, self._mentions.answer(total) if total else "", group

    def _counted(self, run: Run) -> Iterator[Question]:
        """ "There are 12 drafts", "no draft requires RFC-7", "about half of the drafts are from 2020"."""
        opening = after(run[1:], "idle")
        rest = after(opening[1:], "idle") if run[0].word == "there" and has(opening[:1], "be") else ()
        for brain, held in around(run, *word_list("holding")):
            rest = held if self._mentions.is_the_brain(brain) else rest
        for amount, whole, group in self._amounts(rest):
            if not whole and amount not in ("all", "most") and "%" not in amount:
                yield from self._how_many(amount, whole, group, ALWAYS)
        for subject, predicate in halves(run):
            for amount, whole, group in self._amounts(subject) if self.opens_a_predicate(predicate) else ():
                is_muddled = amount in ("all", "none") and has(predicate, "negators")
                for condition in () if is_muddled else self._conditions.predicates(predicate, group.types):
                    yield from self._how_many(amount, whole, group, condition)

    def _how_many(self, amount: str, whole: str, group: Group, condition: Condition) -> Iterator[Question]:
        figure, meeting = parse_quantity(amount), group.that(condition)
        values = (value for each in meeting.condition.filters for value in each.values)
        if group.are_others and not any(value in self._reader.fields.pages for value in values):
            return
        if amount in ("all", "most") or (figure and figure.unit == "%"):
            if group.are_others:
                return
            question = two_counts(self._reader, Kind.SHARE, (meeting, group), amount)
        elif figure and figure.unit:
            return
        else:
            question = of_groups(self._reader, Kind.COUNT, [meeting], measure=count_of(PAGE), answer=amount)
        if whole:
            total = of_groups(self._reader, Kind.COUNT, [group], measure=count_of(PAGE), answer=whole)
            question = Question((*question.assertions, *total.assertions), question.basis + total.basis)
        yield question

    def _only_ones(self, run: Run) -> Iterator[Question]:
        """ "RFC-7 is the only draft from 2020", "only RFC-7 and RFC-9 are final"."""
        found: list[tuple[tuple[Named, ...], Group]] = []
        for left, right in around(run, "is", "are"):
            for names, described in ((left, right), (right, left)):
                if said(described[:2]) in ("the only", "the sole") and (pages := self._mentions.pages(names)):
                    found += [(pages, group) for group in self._conditions.groups(described[2:])]
        for names, predicate in halves(run[1:]) if run[0].word == "only" else ():
            if (pages := self._mentions.pages(names)) and self.opens_a_predicate(predicate):
                types = self.types_of(pages)
                found += [
                    (pages, Group(types, each)) for each in self._conditions.predicates(predicate, types)
                ]
        for pages, group in found:
            answer = "; ".join(page.term for page in pages)
            yield of_groups(self._reader, Kind.LIST, [group], assuming(*pages), subject=PAGE, answer=answer)

    def _alike(self, run: Run) -> Iterator[Question]:
        """ "RFC-7 has the same status as RFC-9": the first has whatever one value the second has."""
        for left, right in around(run, "same"):
            subject, verb = left[:-2], said(left[-2:])
            for noun, other in [(right, ()), *around(right, "as")] if verb in word_list("sharing") else ():
                pages = (*self._mentions.pages(subject), *self._mentions.pages(other))
                if len(pages) != 2 or (other and len(self._mentions.pages(other)) != 1):
                    continue
                for key in self._conditions.keys.as_noun(without(noun, "prepositions"), self.types_of(pages)):
                    held = key.column.items.get(pages[1].term, [])
                    if key.column.kind == "text" and len(held) == 1 and "number" not in said(noun):
                        cue = Cue(key.column, key.distance, key.assumptions, definite=True)
                        for condition in self._conditions.having(cue, [Named(held[0].page or held[0].text)]):
                            # Which of the two would have to change is not known.
                            yield of_pages(pages, replace(condition, confirms_only=True))

    def _distinct(self, run: Run) -> Iterator[Question]:
        """ "The drafts fall into three different categories", "there are 40 different authors"."""
        for left, figure, right in thirds(run):
            if not (left and right and self._mentions.figure(figure)) or has(left[-1:], "exactly"):
                continue
            options: list[tuple[Group, Run, Run]] = []
            if left[0].word == "there" and len(left) == 2 and is_a(left[1], "be"):
                having = (left[1]._replace(word="have"),)
                options += [(Group(types), having, right) for types in self._conditions.kinds.collections]
                for noun, rest in around(right, "among", "across", "in", "of"):
                    options += [(group, having, noun) for group in self._conditions.groups(rest)]
            elif has(right[:1], "others") and right[0].word != "other" and left[0].word == "the":
                for subject, phrase in halves(left):
                    options += [(group, phrase, right) for group in self._conditions.groups(subject)]
            for group, phrase, noun in options:
                noun = after(noun, "others")
                is_a_kind = self._conditions.kinds.named(said(noun), None) if noun else True
                for cue in () if is_a_kind else self._conditions.cues.in_phrase(phrase, noun, group.types):
                    if cue.column.kind == "text" and cue.forward and cue.form != "bare" and not cue.negated:
                        measure = Measure(function="distinct", of=PAGE, attribute=cue.column.key)
                        # One name may be spelled in two ways.
                        basis = Condition((), cue.distance, cue.assumptions, confirms_only=True)
                        answer = self._mentions.answer(figure)
                        yield of_groups(
                            self._reader, Kind.COUNT, [group], basis, measure=measure, answer=answer
                        )

    def _aggregated(self, run: Run) -> Iterator[Question]:
        """ "The average price of the drafts is $40", "the drafts have 2.5 authors on average"."""
        for word in (token for token in run if token.word in word_list("aggregates")):
            function, at = word_list("aggregates")[word.word], run.index(word)
            options: list[tuple[Run, Run, Run]] = []
            for left, figure in around(run, "is", "was") if at == 1 and run[0].word == "the" else ():
                options += [
                    (rest, noun, figure)
                    for noun, rest in around(left[2:], "of", "for", "among", "across", "per")
                ]
                options += [((), left[2:], figure)]
            rest = (*run[:at], *run[at + 1 :]) if function in ("average", "sum") else ()
            for subject, predicate in around(rest, "have"):
                options += [(subject, (*a, *b), figure) for a, figure, b in thirds(predicate)]
            for subject, noun, figure in (option for option in options if self._mentions.figure(option[2])):
                subject = subject[1:] if said(subject[:1]) == "all" else subject
                everything = [Group(types) for types in self._conditions.kinds.collections]
                for group in self._conditions.groups(subject) if subject else everything:
                    for key in self._conditions.keys.as_noun(without(noun, *SMALL), group.types):
                        # The authors of two pages may be the same people, so they have no plain total.
                        is_list = key.column.kind == "text" and key.column.several and function != "sum"
                        if (key.column.kind == "number" or is_list) and not group.are_others:
                            attribute = NUMBER_OF * is_list + key.column.key
                            measure = Measure(function=function, of=PAGE, attribute=attribute)
                            parts = {"measure": measure, "answer": self._mentions.answer(figure)}
                            basis = resting_on(key)
                            yield of_groups(self._reader, Kind.AGGREGATE, [group], basis, **parts)
