"""Claims that set one figure against another: over time, or between two things."""

from collections.abc import Sequence
from dataclasses import replace

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.questions.question import Question
from secondsource.agent.tables.results import results
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Sketch
from secondsource.agent.tables.terms import Term, Terms, after, before, cued, rest_after
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Figure, TableAssertion

_SIDES = ("year_before", "period_before", "same_period", "average", "whole", "other")
_TO_THE_SIDE = ("the", "a", "an", "in", "at", "by", "for", "our", "of", "did", "that", "those", "'s")
# Roots of the verbs after which "up" is a direction, and no mere particle as in "signed up".
_MOVING = ("be", "go", "finish", "edg", "tick", "move", "trend")


def direction_of(terms: Terms) -> Term | None:
    """The word that says which way a comparison goes."""
    for term in terms:
        if _outdoes(term) or _is_a_multiple(term, terms) or _is_a_ratio(term, terms) or _points(term, terms):
            return term
    return cued(terms, "change") if any(term.quantity for term in terms) else None


def _points(term: Term, terms: Terms) -> bool:
    """A word such as "up" or "above" that is no stored value, limit or particle."""
    if not term.cued("up", "down", "flat") or (term.cells and not term.is_verb):
        return False
    previous, following = before(terms, term), after(terms, term)
    if following and following.quantity and (term.cued("against") or following not in results(terms)):
        return False
    if term.cued("against") and not any(map(_is_a_side, rest_after(terms, term))):
        return False
    follows_a_deed = previous is not None and previous.is_verb and previous.root not in _MOVING
    return not (term.lower in ("up", "down") and follows_a_deed)


def _is_a_side(term: Term) -> bool:
    """It can stand for what a figure is compared with."""
    return bool(term.cells or term.period or term.cued(*_SIDES))


def _is_a_multiple(term: Term, terms: Terms) -> bool:
    """Not the count in "it came up four times"."""
    is_a_count = term.lower.endswith((" times", "twice")) and not any(
        other.lower in ("than", "as", "what", "that", "the") or other.cued("flat")
        for other in rest_after(terms, term)[:2]
    )
    return term.unit == "x" and not is_a_count


def _outdoes(term: Term) -> bool:
    """Such as "outsold" and "outnumbers"."""
    return (
        term.lower.startswith("out")
        and term.lower.endswith(("ed", "spent", "sold", "grew", "bers", "sells", "earns"))
        and not term.cells
    )


def _is_a_ratio(term: Term, terms: Terms) -> bool:
    """As in "half of what Leeds did" and "half as many"."""
    following = after(terms, term, ("of",))
    return (
        term.unit == "%" and following is not None and (following.lower == "what" or following.cued("flat"))
    )


class Change(Question):
    size: Term | None
    """The 5% of "up 5%"."""
    levels: dict[str, Term]
    """The figures that it runs "from" and "to"."""
    others: list[Filter]
    """The other side, if that is another thing."""
    whole: Term | None
    """The other side, if that is "the average" or "the others"."""
    before: When | None
    """The other side, if that is another period."""

    def describe(self) -> Sketch:
        direction = direction_of(self.terms)
        assert direction is not None
        self.direction, self.guessed_the_period = direction, False
        self.levels = {side: term for term in self.results if (side := self._side_of(term))}
        sizes = [term for term in self.results if term not in self.levels.values()]
        if len(sizes) > 1:
            raise Unanswerable("which of its figures belongs to what")
        self.size = next(iter(sizes), None)
        self.answers = list(dict.fromkeys([direction, *self.results]))
        other_side = self._other_side()
        self.others = self.finder.find(
            [term for term in other_side if term.cells and not term.period]
        ).filters
        self.whole = cued(other_side, "average", "whole", "other") if not self.others else None
        ranged = next((t for t in self.terms if t.period and t.period.precision == "range"), None)
        ends = ranged and not self.others and self.desk.calendar.ends(ranged, self.context.around)
        earlier = self._earlier_period(other_side)
        skipped = [*earlier, *(term for each in self.others for term in each.terms)]
        skipped += filter(None, [ranged if ends else None, self.whole])
        # The direction's own word may name the measure: "faster", "outspent".
        named = replace(direction, root=self._bare(direction), cues=frozenset({"compares"}), mark=None)
        sketch = self.outline(skipped, self._unit(), self.nouns_after(direction))
        now, self.before = self._periods(sketch.when, earlier, ends or None)
        filters = tuple(map(self._like_the_other_side, sketch.filters))
        return replace(sketch, when=now, filters=filters, terms=(*sketch.terms, named))

    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        if self.speaks_of_a_rate(shaper.measure):
            raise Unanswerable("how one rate is set against another")
        if self.before and not shaper.fit.date:
            raise Unanswerable("which date the periods refer to")
        if self.guessed_the_period:
            shaper.fit.guesses.append("which earlier period is meant")
        figure, baseline = shaper.figure(), shaper.figure(self._baseline_filters(shaper), self.before)
        if figure == baseline:
            raise Unanswerable("what is compared with what")
        sides = {"from": baseline, "to": figure}
        levels = [
            TableAssertion(ask=Ask.VALUE, figure=sides[side], answer=term.text)
            for side, term in self.levels.items()
        ]
        is_bare_versus = self.direction.cued("change") and self.size is None
        return (*([] if is_bare_versus else [self._comparison(figure, baseline, shaper)]), *levels)

    def _comparison(self, figure: Figure, baseline: Figure, shaper: Shaper) -> TableAssertion:
        word, size = self.direction, self.size
        if size and size.quantity and (size is word or size.quantity.unit == "x"):
            ask = Ask.SHARE if size.quantity.unit == "%" else Ask.CHANGE
            if word.cued("down"):
                figure, baseline = baseline, figure
            return TableAssertion(ask=ask, figure=figure, baseline=baseline, answer=size.text)
        is_negative = bool(size and size.quantity and size.quantity.value < 0)
        falls = (word.cued("down") != self.is_reversed(word, shaper.measure)) or is_negative
        way = "same" if word.cued("flat") else "down" if falls else "up"
        answer = f"{way} {size.text.lstrip('+-−–')}" if size else way
        return TableAssertion(ask=Ask.CHANGE, figure=figure, baseline=baseline, answer=answer)

    def _earlier_period(self, other_side: Terms) -> list[Term]:
        earlier = [term for term in other_side if term.period or term.cued("same_period", "this_year")]
        earlier += [term for term in self.terms if term.cued("year_before", "period_before")]
        # In "more than York in May", the one period is that of both sides.
        is_shared = self.others and not any(term.period for term in self.terms if term not in earlier)
        return [] if is_shared else earlier

    def _like_the_other_side(self, ours: Filter) -> Filter:
        """Two things that are compared are values of one column."""
        theirs = {option.of for other in self.others for option in other.options}
        shared = tuple(option for option in ours.options if option.of in theirs)
        return replace(ours, options=shared, loose=0) if shared else ours

    def _side_of(self, result: Term) -> str:
        lead = before(self.terms, result)
        return "from" if lead and lead.cued("from_level") else "to" if lead and lead.lower == "to" else ""

    def _unit(self) -> str | None:
        units = [term.quantity.unit for term in self.results if term.quantity]
        return next((unit for unit in units if unit not in ("%", "x", "pp")), None)

    def _bare(self, word: Term) -> str:
        return self.lexicon.english.root(word.lower.removeprefix("out") if _outdoes(word) else word.lower)

    def _other_side(self) -> Terms:
        """From the word that sets the two against each other, to the end of what it names."""
        later = rest_after(self.terms, self.direction)
        if level := self.levels.get("from"):
            rest = rest_after(self.terms, level)
            return rest[: next((at for at, term in enumerate(rest) if term.lower == "to"), len(rest))]
        pivots = [term for term in later if term.lower == "than"] or [
            term for term in later if term.cued("against") and self._leads_to_a_side(term)
        ]
        takes_an_object = (
            self.direction.cued("against", "flat", "change")
            or _outdoes(self.direction)
            or self.direction.is_verb
            or self.direction.quantity
        )
        if takes_an_object and self._leads_to_a_side(self.direction, bare=True):
            pivots = [self.direction, *pivots]
        if not pivots:
            return []
        rest = rest_after(self.terms, pivots[0])
        first = next((at for at, term in enumerate(rest) if term.cells or term.period), len(rest))
        ends = (at for at, term in enumerate(rest) if at > first and term.pos == "ADP" and rest[first].cells)
        return rest[: next(ends, len(rest))]

    def _leads_to_a_side(self, pivot: Term, bare: bool = False) -> bool:
        following = after(self.terms, pivot, ("the", "our", "of", "what") if bare else _TO_THE_SIDE)
        return following is not None and _is_a_side(following)

    def _periods(
        self, now: When | None, earlier: Terms, ends: tuple[When, When] | None
    ) -> tuple[When | None, When | None]:
        """The claim's own period, and the one that it is set against."""
        if ends:
            return replace(ends[1], hints=now.hints if now else frozenset()), ends[0]
        stated, _ = self.desk.calendar.stated(
            [t for t in earlier if not t.cued("this_year")], now or self.context.around
        )
        if not earlier and (self.others or self.whole):
            return now, None
        if now is None or now.is_open:
            if stated is None or stated.is_open:
                raise Unanswerable("which periods are compared")
            self.guessed_the_period = True
            now = stated.shifted(stated.months)
        now = replace(now, own=True)
        if stated:
            self.guessed_the_period |= stated.months != now.months
            # "In May, against May" can only mean that of the year before.
            is_the_same = (stated.first, stated.last) == (now.first, now.last)
            return now, stated.shifted(-12) if is_the_same else stated
        self.guessed_the_period |= not earlier and now.months != 12
        return now, now.shifted(-12 if cued(earlier, "year_before") else -now.months)

    def _baseline_filters(self, shaper: Shaper) -> Sequence[Filter]:
        filters = list(shaper.fit.bound)
        if self.whole:
            named = [each for each in filters if each.origin != "definition" and not each.is_presence][:1]
            rest = [replace(each, negated=not each.negated) for each in named if self.whole.cued("other")]
            if not (shaper.summary or rest):
                raise Unanswerable("what the average is taken over")
            return [*(each for each in filters if each not in named), *rest]
        for other in self.others:
            twin = next((each for each in filters if each.overlaps(other)), None)
            if twin is None:
                raise Unanswerable(f"what “{other.terms[0].text}” is compared with")
            options = tuple(option for option in other.options if option.of == twin.option.of)
            filters[filters.index(twin)] = replace(other, options=options)
        return filters
