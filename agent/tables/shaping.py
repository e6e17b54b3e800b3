"""Turns a fit into the figure that it stands for."""

from collections.abc import Sequence

from secondsource.agent.tables import weights
from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term, after, cued
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition, Figure, Function, Operator, Summary

_OPPOSITE: dict[Operator, Operator] = {
    "is": "is_not",
    "not_empty": "empty",
    "over": "at_most",
    "at_least": "under",
    "under": "at_least",
    "at_most": "over",
}


class Shaper:
    def __init__(self, lexicon: Lexicon, sketch: Sketch, fit: Fit, summary: Summary = "") -> None:
        """`summary` is the average or median that the claim asks for, if it does."""
        self.lexicon, self.sketch, self.fit, self.summary = lexicon, sketch, fit, summary
        self.measure, self.layout = fit.measure, lexicon.layout

    def figure(
        self, filters: Sequence[Filter] | None = None, when: When | None = None, per: str = ""
    ) -> Figure:
        """By default, with the fit's own filters and period."""
        filters = self.fit.bound if filters is None else filters
        tallied = next((each for each in filters if self._needs_adding_up(each)), None)
        rows = self.rows([each for each in filters if each is not tallied], when)
        if tallied:
            return self._having(rows, tallied, per)
        function, each = self._natural(filters, per), self._each()
        if self.summary and each and not per:
            return rows.model_copy(update={"function": function, "per": each, "then": self.summary})
        if self.summary and (self.measure.is_count or each):
            raise Unanswerable("what the average is taken over")
        return rows.model_copy(update={"function": self.summary or function, "per": per})

    def rows(self, filters: Sequence[Filter], when: When | None = None) -> Figure:
        """A count of the rows that meet these filters."""
        table, defined, date = self.measure.table, self.measure.defined, self.fit.date
        tested = [
            (option.table, option.conditions, each.negated) for each in filters for option in each.options
        ]
        if date and (when := when or self.fit.when):
            tested.append((date.table, when.conditions(date.ref, date.column.kind != "date"), False))
        # "No late orders" is said of a customer's orders together, and so are the other conditions on them.
        lacking = {other for other, _, negated in tested if negated and self._fans_out(other)}
        named = {condition.of for _, conditions, _ in tested for condition in conditions}
        where = [condition for condition in (defined.where if defined else ()) if condition.of not in named]
        without: list[Condition] = []
        for other, conditions, negated in tested:
            if self._fans_out(other) and any(self.layout.leads_to(each, other) for each in lacking):
                without += conditions
            elif negated and len(conditions) > 1:
                raise Unanswerable("which rows are left out")
            elif negated:
                where.append(conditions[0].model_copy(update={"op": _OPPOSITE[conditions[0].op]}))
            else:
                where += [each for each in conditions if not self._is_idle(each, other, table)]
        of = "" if self.measure.kind == "rows" and not defined else self.measure.of
        return Figure(
            function="count", table=table, of=of, where=tuple(dict.fromkeys(where)), without=tuple(without)
        )

    def is_pinned(self, filters: Sequence[Filter]) -> bool:
        """Whether one row of the measure's table is named."""
        options = (each.option for each in filters if not each.negated)
        return any(
            option.table == self.measure.table
            and self.layout.identifies(option.of)
            and len(option.values) == 1
            for option in options
        )

    def _natural(self, filters: Sequence[Filter], per: str) -> Function:
        """What is done with the measure where the claim asks for no average."""
        if self.measure.defined:
            return self.measure.defined.function
        if self.measure.is_count:
            return "count" if self.measure.kind == "rows" else "distinct"
        if per == self.layout.key_of(self.measure.table):
            return "max"
        if self.is_pinned(filters) and not per and not cued(self.sketch.sentence, "total"):
            return "value"
        if self.measure.kind == "date":
            raise Unanswerable("which row's date is meant")
        if self.measure.kind == "amount" or cued(self.sketch.sentence, "total"):
            return "sum"
        if not self.summary and "money" in self.measure.amounts:
            raise Unanswerable("whether a sum or an average is meant")
        if not self.summary:
            self.fit.guesses.append("that an average is meant")
        return "average"

    def _each(self) -> str:
        """What an average is taken over, if not the measure's own rows."""
        terms, lexicon = self.sketch.sentence, self.lexicon
        per = cued(terms, "each")
        noun = per and after(terms, per)
        while noun and noun.cells:
            noun = after(terms, noun)
        if noun and noun.is_noun and not noun.cued("average"):
            return self.grouped_by(noun)
        spoken_of = (
            self.sketch.previous.table if self.sketch.previous and self.sketch.previous.is_count else ""
        )
        if per and spoken_of not in ("", self.measure.table) and not self._fans_out(spoken_of):
            # "Each" is each of those just counted, but the groups are all the rows of their table.
            if self.sketch.previous_was_narrowed:
                raise Unanswerable(f"what “{per.text}” ranges over")
            return lexicon.layout.key_of(spoken_of)
        own = lexicon.name_of(self.measure.table)
        if per and any(term.lower in ("with", "who") for term in terms[: terms.index(per)]):
            # "Guests with a booking paid $90 each" is of neither every booking nor every guest.
            raise Unanswerable(f"what “{per.text}” ranges over")
        named = any(term.is_noun and lexicon.strength(term, own) >= weights.KINDRED for term in terms)
        adds_up = self.measure.kind == "amount" and self.measure.amounts & {"money", "quantity"} and not named
        if not (adds_up or self.measure.is_count):
            return ""
        return next(filter(None, (self.grouped_by(term) for term in terms if term.is_noun)), "")

    def grouped_by(self, noun: Term) -> str:
        """The groups that a noun names, unless it names the measure's own rows."""
        lexicon = self.lexicon
        if noun.root in lexicon.meanings.words["calendar"] and self.fit.date:
            return f"{noun.root}({self.fit.date.ref})"
        strengths = {
            table.name: lexicon.coverage([noun], lexicon.name_of(table.name))
            + lexicon.strength(noun, lexicon.roles[table.name]) / 2
            for table in lexicon.schema.tables
            if not self._fans_out(table.name)
        }
        best = max(strengths, key=strengths.__getitem__)
        return lexicon.layout.key_of(best) if strengths[best] and best != self.measure.table else ""

    def _needs_adding_up(self, limit: Filter) -> bool:
        tally = limit.option.tally
        return tally is not None and (
            tally.kind == "rows" or (tally.kind == "amount" and self._fans_out(tally.table))
        )

    def _having(self, rows: Figure, limit: Filter, per: str) -> Figure:
        """A count of groups, such as "customers with more than five orders"."""
        tally = limit.option.tally
        assert tally is not None
        if per or limit.negated or rows.without or not self.measure.is_count or tally.table == rows.table:
            raise Unanswerable("how the limit applies")
        return Figure(
            function="count" if tally.kind == "rows" else self.summary or "sum",
            table=tally.table,
            of=tally.of,
            where=tuple(each for each in rows.where if not self._is_idle(each, tally.table, tally.table)),
            per=self.measure.of or self.layout.key_of(rows.table),
            having=tuple(each.model_copy(update={"of": ""}) for each in limit.option.conditions),
            then="count",
        )

    def _is_idle(self, condition: Condition, table: str, start: str) -> bool:
        """Every row has its own key, and a claim that merely mentions a parent sets no condition."""
        is_key = condition.op == "not_empty" and condition.of == self.layout.key_of(table)
        return is_key and self.layout.leads_to(start, table)

    def _fans_out(self, table: str) -> bool:
        return not self.layout.leads_to(self.measure.table, table)
