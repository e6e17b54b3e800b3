"""The form of a share: "40% of orders are paid", "Ana placed 3 of the 8 orders", "most orders are paid"."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from secondsource.agent.engines.local.tables.columns import is_additive, is_flag
from secondsource.agent.engines.local.tables.drafts import Draft
from secondsource.agent.engines.local.tables.filters import Filter
from secondsource.agent.engines.local.tables.forms import Asked, Form, Question, value
from secondsource.agent.engines.local.tables.measures import Wanted
from secondsource.agent.engines.local.tables.terms import Term, Terms, after, before, cued, first
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Condition, Figure, TableAssertion


def _share(figure: Figure, whole: Figure, answer: Term) -> TableAssertion:
    if figure == whole:
        raise Unanswerable("which rows are its part")
    return TableAssertion(ask=Ask.SHARE, figure=figure, baseline=whole, answer=answer.text)


class Share(Form):
    def questions(self) -> Iterator[Question]:
        word, opener = cued(self.terms, "share"), first(self._body())
        sweeping = [opener] if opener.cued("all", "most") else []
        for answer in [*(term for term in self.amounts if term.unit in ("", "%")), *sweeping]:
            if joints := self._joints(answer, word):
                size = first(after(self.terms, joints[-1]), "article", "all")
                sizes = [size] if size.quantity and not size.unit else []
                if sizes or answer.unit or answer in sweeping:
                    wanted = Wanted(noun=self.noun_after([*joints, *sizes][-1]))
                    ask = partial(self._ask, answer, joints[-1], sizes)
                    yield Question([answer, word, *sizes, *joints], wanted, ask, [answer])
            if word and word.lower == "rate" and answer.unit:
                ask = partial(self._ask_rate, answer, word)
                yield Question([answer, word], Wanted(is_any_count=True), ask, [answer])

    def _body(self) -> Terms:
        """The sentence without an opening such as "In 2024,", which holds for the part and the whole."""
        comma = next((term for term in self.terms if term.text == ","), None)
        return after(self.terms, comma) if comma and self.terms[0].cued("preposition") else self.terms

    def _joints(self, answer: Term, word: Term | None) -> Terms:
        """The terms that lead to the whole, which follows the last of them."""
        if not answer.quantity:
            return [answer]
        for lead in filter(None, (answer, word)):
            following = after(self.terms, lead)[:2]
            for joints in (following[:1], following):
                if [term.lower for term in joints] in (["of"], ["out", "of"]):
                    return joints
        return self.terms[:1] if self.terms[0].lower == "of" else ()

    def _ask(self, answer: Term, joint: Term, sizes: Terms, draft: Draft) -> Asked:
        measure, function = draft.measure, draft.measure.function or "sum"
        if not measure.counts and (function != "sum" or (measure.column and not is_additive(measure.column))):
            raise Unanswerable("what it is a share of")
        part, guesses = self._part(draft, joint)
        rest = [each for each in draft.filters if each not in part]
        # In "Peru has 1% of the world's people", the part stands in place of the whole.
        replaced = {each.field for each in part if each.term.cells}
        figure = draft.figure([*(each for each in rest if each.field not in replaced), *part], function)
        whole = draft.figure(rest, function)
        share = _share(figure, whole, answer)
        for size in sizes:
            if not first(before(self.terms, size)).cued("article", "all"):
                guesses.append(f"“{size.text}” is taken for the size of the whole.")
        for each in part:
            column, is_of_gaps = each.field.column, each.conditions[0].op in ("empty", "not_empty")
            may_have_gaps = column.empty and not (is_of_gaps or each.field.is_to_many)
            if may_have_gaps and self.rows.count(whole, Condition(of=each.field.ref, op="empty")):
                guesses.append(f"Rows with no {column.header} are part of the whole.")
        stated = value(figure, answer) if answer.quantity and not answer.unit else share
        return Asked([(stated, *(value(whole, size) for size in sizes))], guesses)

    def _part(self, draft: Draft, joint: Term) -> tuple[list[Filter], list[str]]:
        """The conditions that make the part of the whole, with any guesses."""
        stated = [each for each in draft.filters if each.term in self._body()]
        leading = [each for each in stated if each.term.start < joint.start]
        end = self._end_of_whole(joint, has_a_subject=bool(leading))
        part = leading + [each for each in stated if end and each.term.start >= end.start]
        undated = [each for each in part if not each.term.period]
        if not part or (undated and any(each.term.period for each in leading)):
            raise Unanswerable("which rows are its part")
        # In "60% of accounts are small in France", France may belong to the whole.
        if any(self.lead(each.term).cued("preposition") for each in undated[1:]):
            raise Unanswerable("which rows are its whole")
        if end is None or end.cued("be", "have") or end.text == "," or len(stated) == 1:
            return undated or part, []
        return undated or part, [f"The whole is taken to end before “{end.text}”."]

    def _end_of_whole(self, joint: Term, has_a_subject: bool) -> Term | None:
        """The verb of "40% of orders are paid", and of "the share of orders that are paid"."""
        pairs = list(pairwise(after(self.terms, joint)))
        is_a_share_of = first(before(self.terms, joint)).cued("share")
        for earlier, term in pairs:
            is_relative = earlier.lower in ("that", "who", "which")
            if term.text == "," or (term.cued("be", "have") and is_relative == is_a_share_of):
                return term
        english = self.lexicon.english
        words = [term for earlier, term in pairs if term.text.islower() and not earlier.is_glue]
        sure = [term for term in words if self.is_verb(term) or term.lower in ("did", "do")]
        likely = [term for term in words if english.lemma(term.lower, "verb") and not self.is_plural(term)]
        return None if has_a_subject else next(reversed(sure or likely), None)

    def _ask_rate(self, answer: Term, word: Term, draft: Draft) -> Asked:
        """ "The renewal rate", of a flag."""
        flag = first(before(self.terms, word))
        rest = [each for each in draft.filters if each.term is not flag or not is_flag(each.field.column)]
        return Asked([(_share(draft.figure(draft.filters), draft.figure(rest), answer),)])
