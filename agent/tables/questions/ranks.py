"""Claims about what comes first, last or at some place, and about the extreme figure itself."""

from collections.abc import Sequence
from dataclasses import replace

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.focus import Focus
from secondsource.agent.tables.lexicon import Field
from secondsource.agent.tables.questions.question import Question
from secondsource.agent.tables.questions.winners import Winners, called, superlative_of
from secondsource.agent.tables.references import POSSESSIVE
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term, after, cued, word_before
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Figure, TableAssertion
from secondsource.tools.dates import Period


class Rank(Question):
    winners: list[Term]
    """The words for what is put in that place."""
    referred: Filter | None
    """The winner, where a pronoun stands for it."""
    goes_on: bool
    """It continues the last claim's ranking: "Leeds came second"."""

    def describe(self) -> Sketch:
        word = superlative_of(self.terms)
        assert word is not None
        self.word = word
        self.place = next((t for t in self.terms if t.quantity and t.quantity.ordinal), None)
        self.winners = Winners(self.lexicon, self.terms, word, bool(self.context.pronoun)).named()
        self.referred = None if self.winners else self._referred_winner()
        self.answers = [*self.winners, *self.results]
        self.cycle = self._cycle()
        self.goes_on = word.cued("second") or (word is self.place and self.context.previous.group is not None)
        groups = self._groups()
        if not (groups or self.cycle or self.results):
            raise Unanswerable("what is being ranked")
        skipped = [
            t for t in self.terms if t is word or t is self.place or t.cued("other") or t.root == self.cycle
        ]
        skipped += [self.terms[0]] if self.terms[0].cued("negation") else []
        unit = self.results[0].unit if self.results else None
        sketch = self.outline(skipped, None if unit == "%" else unit, self._counted_nouns(unit))
        filters = [each for each in sketch.filters if not (self.referred and each.overlaps(self.referred))]
        if self.goes_on and self.context.previous.group:
            filters += [
                replace(each, origin="referred")
                for each in self.context.previous.filters
                if each not in filters
            ]
            sketch = replace(sketch, refers_back=True, when=sketch.when or self.context.previous.when)
        named = replace(word, cues=frozenset({"compares"}), mark=None)
        return replace(sketch, filters=tuple(filters), groups=groups, terms=(*sketch.terms, named))

    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        if self.speaks_of_a_rate(shaper.measure):
            raise Unanswerable("how rates are ranked")
        gives_a_share = any(term.unit == "%" for term in self.results) and shaper.measure.unit != "%"
        if len(self.results) > 1 or gives_a_share:
            raise Unanswerable("which of its figures belongs to what")
        lowest = self._is_lowest(shaper.fit)
        if not (self.winners or self.referred):
            extreme = self._extreme(shaper, lowest)
            return (TableAssertion(ask=Ask.VALUE, figure=extreme, answer=self.results[0].text),)
        figure = shaper.figure(per=self._per(shaper.fit))
        if figure.function == "sum" and cued(self.terms, "single"):
            figure = figure.model_copy(update={"function": "max"})
        if lowest and figure.function == "max":
            figure = figure.model_copy(update={"function": "min"})
        rank = TableAssertion(
            ask=Ask.RANK,
            figure=figure,
            order="lowest" if lowest else "highest",
            position=self._position(),
            allows_ties=bool(cued(self.terms, "tied")) or self.terms[0].cued("negation"),
            answer="; ".join(self._spelled(shaper.fit)),
        )
        return (rank, *self._winners_figure(shaper))

    def caveats(self) -> list[str]:
        """The largest of all is also "the largest of the three", but not the other way about."""
        sizes = (term for term in self.terms if term.quantity and term is not self.place)
        is_of_some = any(word_before(self.terms, term) == "the" for term in sizes)
        return ["which contenders are meant"] if is_of_some else []

    def focus(self, fit: Fit) -> Focus:
        winner = self._winner_filter(fit)
        focus = replace(
            super().focus(fit),
            group=fit.group,
            position=self._position(),
            order_is_lowest=self._is_lowest(fit),
        )
        if self.cycle and self.winners[0].period:
            return replace(focus, won=self.desk.calendar.of(self.winners[0], self.terms, self.context.around))
        return replace(focus, subject=winner or focus.subject)

    def _counted_nouns(self, unit: str | None) -> list[Term]:
        """The orders of "the most orders", but not the town of "the most popular town"."""
        if unit == "":
            return self.nouns_after(self.results[0])
        following = after(self.terms, self.word)
        is_graded = following is not None and following.pos in ("ADJ", "ADV", "VERB") and not following.cells
        counts = self.word.lower in ("most", "fewest", "more", "fewer") and not is_graded
        return self.nouns_after(self.word) if counts else []

    def _is_lowest(self, fit: Fit) -> bool:
        if self.goes_on and not self.word.cued("highest", "lowest"):
            return self.context.previous.order_is_lowest
        return self.word.cued("lowest", "down") != self.is_reversed(self.word, fit.measure)

    def _position(self) -> int:
        if self.place and self.place.quantity:
            return int(self.place.quantity.value)
        follows = cued(self.terms, "second")
        if follows is None:
            return 1
        return 2 if follows.lower.startswith("runner") else max(self.context.previous.position, 1) + 1

    def _referred_winner(self) -> Filter | None:
        """As in "it is the largest" and "they placed the most", but not in "its largest order"."""
        pronoun = self.context.pronoun or cued(self.terms[:1], "they", "it", "he")
        if pronoun:
            is_the_winner = pronoun.lower not in POSSESSIVE and (not self.results or pronoun is self.terms[0])
        else:
            is_the_winner = self.context.refers_back and not self.results
        if not is_the_winner:
            return None
        named = (each for each in self.context.filters if each.origin != "definition" and each.picks_values)
        return min(named, key=lambda each: not self.lexicon.layout.identifies(each.option.of), default=None)

    def _cycle(self) -> str:
        """The unit of time that is ranked, if one is."""
        first = self.winners[0] if self.winners else None
        if first and first.period and not first.cells:
            return first.period.precision
        return "weekday" if first and first.lower.removesuffix("s") in self.lexicon.meanings.weekdays else ""

    def _groups(self) -> tuple[Field, ...]:
        """The columns that may hold the contenders."""
        lexicon = self.lexicon
        if self.referred:
            refs = self.referred.columns
            return tuple(field for fields in lexicon.fields.values() for field in fields if field.ref in refs)
        if self.cycle or not self.winners:
            return ()
        if cells := self.winners[0].cells:
            return tuple(field for cell in cells for field in lexicon.fields[cell.column])
        # The tables lack the winner, so only a noun can say what it is.
        nouns = [term for term in self.terms if term.is_noun and not term.is_plural]
        labels = [lexicon.fields[f"{t.name}.{t.label}"][0] for t in lexicon.schema.tables if t.label]
        plain = [fields[0] for fields in lexicon.fields.values() if fields[0].column.values]
        return tuple(
            field
            for field in [*labels, *plain]
            if any(lexicon.spells(noun, called(lexicon, field)) for noun in nouns)
        )

    def _per(self, fit: Fit) -> str:
        if self.cycle:
            date = fit.date or self._date_of(fit.measure.table)
            if date is None or self.cycle not in self.lexicon.meanings.words["calendar"]:
                raise Unanswerable("which date the ranking goes by")
            return f"{self.cycle}({date.ref})" if date.column.kind == "date" else date.ref
        assert fit.group is not None
        layout = self.lexicon.layout
        return layout.key_of(fit.group.table) if layout.identifies(fit.group.ref) else fit.group.ref

    def _date_of(self, table: str) -> Field | None:
        """Its own first date, or else that of the event that its rows are part of."""
        layout, dates = self.lexicon.layout, self.desk.fitter.dates
        own = [date for date in dates if date.table == table]
        borrowed = [
            date for date in dates if layout.leads_to(table, date.table) and not layout.is_entity(date.table)
        ]
        return next(iter(own or borrowed), None)

    def _winner_filter(self, fit: Fit) -> Filter | None:
        found = self.referred or (
            self.finder.value(self.winners) if self.winners and self.winners[0].cells else None
        )
        options = tuple(o for o in (found.options if found else ()) if fit.group and o.of == fit.group.ref)
        return replace(found, options=options) if found and options else None

    def _spelled(self, fit: Fit) -> Sequence[str]:
        if winner := self._winner_filter(fit):
            return winner.option.values
        return [self._dated(term, term.period) if term.period else term.text for term in self.winners]

    def _dated(self, term: Term, period: Period) -> str:
        when = self.desk.calendar.of(term, self.terms, self.sketch.when or self.context.around)
        needs_a_year = (
            not period.year_given and period.precision in ("month", "quarter") and self.sketch.when is None
        )
        return f"{term.text} {when.first.year}" if needs_a_year and self.context.around else term.text

    def _winners_figure(self, shaper: Shaper) -> list[TableAssertion]:
        if not self.results:
            return []
        winner = self._winner_filter(shaper.fit)
        when = (
            self.desk.calendar.of(self.winners[0], self.terms, shaper.fit.when)
            if self.cycle and self.winners[0].period
            else None
        )
        if not (winner or (when and shaper.fit.date)):
            raise Unanswerable("whose figure is given")
        figure = shaper.figure([*shaper.fit.bound, *([winner] if winner else [])], when)
        return [TableAssertion(ask=Ask.VALUE, figure=figure, answer=self.results[0].text)]

    def _extreme(self, shaper: Shaper, lowest: bool) -> Figure:
        """The largest order is one row; the top customer is a sum of rows."""
        end = "min" if lowest else "max"
        size = after(self.terms, self.word)
        if self._position() != 1 or (size and size.quantity and size not in self.results):
            raise Unanswerable("whose figure is given")
        per = next(filter(None, map(shaper.grouped_by, self.nouns_after(self.word)[-1:])), "")
        if per and not cued(self.terms, "single"):
            return shaper.figure(per=per).model_copy(update={"then": end})
        if shaper.measure.is_count or shaper.summary:
            raise Unanswerable("what is being ranked")
        return shaper.rows(shaper.fit.bound).model_copy(update={"function": end})
