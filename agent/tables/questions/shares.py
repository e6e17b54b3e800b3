"""Claims that some rows make up a part of others: "40% of", "12 of our 30", "all", "most"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.focus import Focus
from secondsource.agent.tables.questions.question import Question
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Term, Terms, after, cued
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion
from secondsource.tools.clauses import is_finite


def sweeping(terms: Terms) -> Term | None:
    """The "all" or "most" that a claim's subject opens with."""
    opening = next((at + 1 for at, term in enumerate(terms) if term.text == ","), 0)
    return next(
        (term for term in (terms[0], *terms[opening : opening + 1]) if term.cued("all", "most")), None
    )


class Share(Question):
    is_a_share = True

    def describe(self) -> Sketch:
        if not self.results and (word := sweeping(self.terms)):
            self.answers = [word]
        self.whole = self._whole(self.answers[-1])
        nouns = [term for term in self.nouns_after(self.answers[-1]) if term in self.whole]
        return self.outline((), "" if len(self.answers) > 1 else None, nouns)

    def assertions(self, shaper: Shaper) -> tuple[TableAssertion, ...]:
        may_hold_shares = shaper.measure.kind == "level" and not shaper.measure.unit and not self.whole
        if shaper.measure.unit == "%" or may_hold_shares:
            return (TableAssertion(ask=Ask.VALUE, figure=shaper.figure(), answer=self.answers[0].text),)
        part = self._part(shaper.fit)
        if shaper.summary or not part or shaper.measure.kind == "level":
            raise Unanswerable("what is a part of what")
        if len({each.option.of for each in part if not each.is_presence}) > 1:
            shaper.fit.gaps.append("which conditions hold of the whole too")
        whole = [*(each for each in shaper.fit.bound if each not in part), *self._filled_in(part)]
        figure, baseline = shaper.figure(), shaper.figure(whole)
        if figure.function == "value":
            figure = figure.model_copy(update={"function": "sum"})
        if len(self.answers) > 1:
            # "12 of our 30" states both counts.
            pairs = zip((figure, baseline), self.answers, strict=True)
            return tuple(TableAssertion(ask=Ask.VALUE, figure=each, answer=said.text) for each, said in pairs)
        said = self.answers[0]
        answer = "all" if said.cued("all") else "most" if said.cued("most") else said.text
        return (TableAssertion(ask=Ask.SHARE, figure=figure, baseline=baseline, answer=answer),)

    def focus(self, fit: Fit) -> Focus:
        return replace(super().focus(fit), is_a_set=len(self.answers) > 1)

    def _whole(self, result: Term) -> Terms:
        """The words for the whole: from "of" to the claim's verb, or to its end."""
        following = after(self.terms, result, ("share",))
        if result.quantity and len(self.answers) == 1 and not (following and following.lower == "of"):
            share = cued(self.terms, "share")
            following = share and after(self.terms, share)
            if not (share and following and following.lower == "of"):
                return []
            result = share
        at = self.terms.index(result) + 1
        verb_came = any(is_finite(term) for term in self.terms[:at])
        rest = self.terms[at:]
        verbs = [
            n
            for n, term in enumerate(rest)
            if n and term.is_verb and term.dep != "amod" and not self.names_a_table(term)
        ]
        finite = [n for n in verbs if is_finite(rest[n]) and rest[n].dep not in ("relcl", "acl")]
        ends = [] if verb_came else finite or verbs[-1:]
        return rest[: min(ends, default=len(rest))]

    def _filled_in(self, part: Sequence[Filter]) -> Iterator[Filter]:
        """In "30% of rated stays scored 5", the whole is the rows that have a rating."""
        columns = {each.option.of for each in part if not (each.is_presence or each.negated)}
        for found in filter(None, map(self.finder.presence, self.whole)):
            for option in found.options:
                if option.of in columns and option.op == "not_empty":
                    yield Filter((option,))

    def _is_every_row(self, found: Filter, fit: Fit) -> bool:
        return (
            found.is_presence
            and not found.negated
            and found.option.of == self.lexicon.layout.key_of(fit.measure.table)
        )

    def _part(self, fit: Fit) -> list[Filter]:
        """The filters that set the part off from the whole."""
        comma = next((term for term in self.terms if term.text == ","), None)
        opens = self.terms[0].pos == "ADP" and comma is not None and comma.start < self.answers[0].start
        outer = {*self.whole, *(self.terms[: self.terms.index(comma)] if opens and comma else ())}
        own = [each for each in fit.bound if each.origin == "own" and outer.isdisjoint(each.terms)]
        if (rate := cued(self.terms, "share")) and not self.whole:
            beside = [each for each in own if after(self.terms, each.terms[-1]) is rate]
            return beside or own
        pronoun = self.context.pronoun
        pronoun_is_part = pronoun is not None and pronoun not in outer and bool(self.whole)
        steps_out = bool(cued(self.whole, "whole")) and not cued(self.whole, "they", "it", "he")
        referred = [
            each for each in fit.bound if each.origin == "referred" and not self._is_every_row(each, fit)
        ]
        headed = [each for each in fit.bound if each.origin == "heading"]
        if own and not (pronoun_is_part and steps_out):
            return own if self.whole or len(own) == 1 else own[-1:]
        if own:
            return [*own, *referred]
        return [*referred, *(headed if steps_out else ())] if referred else headed[-1:]
