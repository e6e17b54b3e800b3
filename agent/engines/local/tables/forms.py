"""What the forms of a plain statement share. Each finds the claimed answer, and asks for it of a draft."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from secondsource.agent.engines.local.tables.columns import identifies, is_additive
from secondsource.agent.engines.local.tables.drafts import Draft, Rows
from secondsource.agent.engines.local.tables.filters import Filter
from secondsource.agent.engines.local.tables.lexicon import Lexicon, names_a_measure
from secondsource.agent.engines.local.tables.measures import Wanted
from secondsource.agent.engines.local.tables.names import naming
from secondsource.agent.engines.local.tables.plan import Reading
from secondsource.agent.engines.local.tables.terms import (
    Closeness,
    Term,
    Terms,
    after,
    before,
    cued,
    first,
    listed,
)
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Figure, Function, TableAssertion

_CUES_OF_NOUNS = {"rows", "scoping", "report", "kinds", "figures", "covers"}


@dataclass(frozen=True)
class Asked:
    readings: Sequence[Reading]
    """Where the wording leaves a choice, the claim must hold on each."""
    guesses: Sequence[str] = ()


@dataclass(frozen=True)
class Question:
    taken: Sequence[Term | None]
    """The terms that the form accounts for."""
    wanted: Wanted
    ask: Callable[[Draft], Asked]
    """Raises Unanswerable if the draft does not fit the form."""
    answers: Sequence[Term | None] = ()
    strain: int = 0


def value(figure: Figure, answer: Term) -> TableAssertion:
    return TableAssertion(ask=Ask.VALUE, figure=figure, answer=answer.text)


class Form(ABC):
    """For one sentence."""

    def __init__(self, terms: Terms, lexicon: Lexicon, rows: Rows) -> None:
        self.terms, self.lexicon, self.rows = terms, lexicon, rows
        self.amounts = [term for term in terms if term.quantity]

    @abstractmethod
    def questions(self) -> Iterator[Question]:
        """Each way in which the sentence may have this form."""

    def lead(self, term: Term) -> Term:
        """The word before a term and its article."""
        return first(before(self.terms, term), "article")

    def is_owner(self, term: Term) -> bool:
        return first(after(self.terms, term)).lower in ("'s", "'")

    def is_plural(self, term: Term) -> bool:
        english, word = self.lexicon.english, term.lower
        is_a_noun = english.lemma(word, "noun") or not english.lemma(word, "verb") or word == "people"
        return (english.singular(word) != word and bool(is_a_noun)) or word in listed("uninflected")

    def is_verb(self, term: Term) -> bool:
        is_inflected = term.is_word and self.lexicon.english.is_inflected_verb(term.lower)
        return self.lexicon.is_plain_verb(term) or (
            is_inflected and not (term.links and self.is_plural(term))
        )

    def names_rows(self, draft: Draft, terms: Terms) -> bool:
        return naming(self.lexicon.names.of_rows(draft.table.name), terms) is not None

    def phrase_after(self, term: Term) -> Terms:
        """The noun phrase that follows, without its article."""

        def opens(each: Term) -> bool:
            return each.cued("article", "distinct", "all") or each.lower == "of"

        def goes_on(each: Term) -> bool:
            is_verb = self.lexicon.is_plain_verb(each) and not (each.links or each.cells or each.cued("rows"))
            return each.lower == "'s" or not (
                each.is_glue or each.quantity or is_verb or each.lower == "than"
            )

        return list(takewhile(goes_on, dropwhile(opens, after(self.terms, term))))

    def noun_after(self, term: Term) -> Term | None:
        """The head of the noun phrase that follows. In "kinds of fruit" it is "fruit"."""
        nouns = list(filter(self._may_be_a_noun, self.phrase_after(term)))
        plurals = list(filter(self.is_plural, nouns))
        last = [each for each in nouns if not self.is_verb(each)][-1:] or nouns[-1:]
        noun = next(iter([each for each in plurals if not each.cells] or plurals or last), None)
        is_vague = noun and noun.cued("kinds") and Closeness.SAME not in noun.links.values()
        if noun and is_vague and first(after(self.terms, noun)).lower == "of":
            return self.noun_after(noun)
        return noun

    def _may_be_a_noun(self, term: Term) -> bool:
        is_a_word = term.links or term.cells or not self.lexicon.english.is_function_word(term.lower)
        return bool(is_a_word) and not term.period and term.cues <= _CUES_OF_NOUNS

    def counted_noun(self) -> Term | None:
        """In "the number of orders" and "the order count"."""
        if number := cued(self.terms, "number"):
            return self.noun_after(number)
        leads = (self.lead(term) for term in self.terms if term.lower == "count")
        return next((lead for lead in leads if lead.links), None)

    def figure(self, draft: Draft, filters: Sequence[Filter], noun: Term | None) -> tuple[Figure, list[str]]:
        """With any guesses. Where no word gives the function, the figure is one row's value or a sum."""
        figure, column = draft.figure(filters), draft.measure.column
        if draft.measure.function or column is None:
            return figure, []
        is_a_sum = self.says_a_sum(draft, noun)
        is_of_one = any(identifies(each.field.column, self.lexicon.schema) for each in filters)
        if is_a_sum and is_additive(column) and not is_of_one:
            return draft.figure(filters, "sum"), []
        if self.rows.count(figure) <= 1:
            return figure, []
        if stated := self.stated_statistic(draft):
            return draft.figure(filters, stated), [f"Several rows fit, and their {stated} is taken."]
        if cued(self.terms, "total") and not is_additive(column):
            if any(each.name in listed("bare", "quantities") for each in draft.table.columns):
                raise Unanswerable(f"whether each {column.header} is to be multiplied by its quantity")
            return draft.figure(filters, "sum"), [f"{column.header} is added up as it stands."]
        if is_additive(column) and is_a_sum:
            return draft.figure(filters, "sum"), []
        return figure, ["Several rows fit, and nothing says how to make one figure of them."]

    def says_a_sum(self, draft: Draft, noun: Term | None) -> bool:
        is_takings = any(listed("takings") & self.lexicon.forms(term.lower) for term in draft.measure.heads)
        is_counted = noun is not None and (self.is_plural(noun) or self.lead(noun).cued("of_numbers"))
        return bool(cued(self.terms, "total")) or is_takings or is_counted

    def stated_statistic(self, draft: Draft) -> Function | None:
        """The function in the column's own name, as the sentence says it: "the average rating"."""
        said = [term for term in self.terms if term in draft.measure.used]
        return "average" if cued(said, "average") else "median" if cued(said, "median") else None

    def require_a_scale(self, degree: Term, draft: Draft) -> None:
        """Raises Unanswerable unless more of the draft's measure is what the word of degree means."""
        is_of_another = names_a_measure(degree) and degree not in draft.measure.used
        if is_of_another or not draft.measure.words.isdisjoint(listed("placings")):
            raise Unanswerable("what it compares by")
