"""The form of a fact about one named thing: "Ana's title is Buyer", "Bo was hired in 2019"."""

from collections.abc import Iterator

from secondsource.agent.engines.local.tables.columns import identifies, is_category
from secondsource.agent.engines.local.tables.drafts import Draft
from secondsource.agent.engines.local.tables.filters import Filter
from secondsource.agent.engines.local.tables.forms import Asked, Form, Question, value
from secondsource.agent.engines.local.tables.measures import Wanted
from secondsource.agent.engines.local.tables.terms import before, cued, listed
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion


class Fact(Form):
    def questions(self) -> Iterator[Question]:
        has_a_verb = any(
            t.cued("be", "have") or (self.is_verb(t) and not t.text.istitle()) for t in self.terms
        )
        if has_a_verb and not cued(self.terms, "distinct", "total", "number"):
            yield Question([], Wanted(is_any_count=True), self._ask, strain=1)

    def _ask(self, draft: Draft) -> Asked:
        subjects = [each for each in draft.filters if self._may_be_the_subject(each, draft)]
        subjects.sort(key=lambda each: not identifies(each.field.column, self.lexicon.schema))
        said = [each for each in draft.filters if each not in subjects[:1]]
        if not (subjects and said) or any(each.is_absence for each in said):
            raise Unanswerable("what it says, and of which row")
        guesses = [guess for each in said for guess in self._guesses(each, subjects[0])]
        rows = draft.figure(subjects[:1], "value")
        if len(said) == 1 and _is_one_value(said[0]):
            return Asked([(value(rows.model_copy(update={"of": said[0].field.ref}), said[0].term),)], guesses)
        # One row among several would do for a test, where the sentence speaks of them all.
        is_of_all = any(each.is_negated or not (each.term.period or each.field.is_to_many) for each in said)
        if is_of_all and not any(each.term.period for each in said) and self.rows.count(rows) != 1:
            raise Unanswerable("which row it is about")
        return Asked([(TableAssertion(ask=Ask.EXISTS, figure=draft.figure(draft.filters)),)], guesses)

    def _may_be_the_subject(self, found: Filter, draft: Draft) -> bool:
        column, schema = found.field.column, self.lexicon.schema
        if found.field.route or found.is_negated:
            return False
        if found.term.period:
            return column.distinct == draft.table.rows and self.rows.count(draft.figure([found])) == 1
        return identifies(column, schema) or (bool(found.term.cells) and not is_category(column, schema))

    def _guesses(self, said: Filter, subject: Filter) -> list[str]:
        """Raises Unanswerable unless the wording gives the relation, and its direction."""
        column, term = said.field.column, said.term
        if term.quantity and not term.cells:
            raise Unanswerable("which figure it states")
        if any(cell.column == subject.field.column.ref for cell in term.cells) and not self._owns(
            subject, said
        ):
            raise Unanswerable(f"who is whose {column.header}")
        if said.is_named or not (term.cells or term.period):
            return []
        # Working for someone is not being their manager, and a link to a thing is not having made it.
        is_a_place = not said.words.isdisjoint(listed("places"))
        is_a_kind = is_category(column, self.lexicon.schema) and not self._is_of_doers(said)
        if term.period or not (is_a_kind or is_a_place) or len(said.field.route) > 1:
            raise Unanswerable(f"how it relates the two, since no word names {column.header}")
        return [f"“{term.text}” is taken to be its {column.header}."] * bool(said.field.route)

    def _is_of_doers(self, said: Filter) -> bool:
        head = self.lexicon.names.own(said.field.column.ref).head
        is_a_doer = head.endswith(("er", "or", "ant", "ent", "ist", "ee", "by")) or head in listed("doers")
        return is_a_doer and head not in listed("not_doers")

    def _owns(self, subject: Filter, said: Filter) -> bool:
        """ "Ana's manager", "the manager of Ana", or "Ana reports to" for a column `reports_to`."""
        name = said.field.route[0].column if said.field.has_role else said.field.column.name
        if (preposition := name.rpartition("_")[2]) in ("to", "by", "on"):
            return self.lead(said.term).lower == preposition
        if [term.lower for term in before(self.terms, said.term)[:2]] in (
            ["to", "reports"],
            ["to", "report"],
        ):
            return True
        return self.is_owner(subject.term) or self.lead(subject.term).cued("owner")


def _is_one_value(said: Filter) -> bool:
    """Whether the term can be compared with the subject's own cell."""
    test, term = said.conditions[0], said.term
    is_plain = len(said.conditions) == len(test.values) == 1 and test.op == "is" and test.of == said.field.ref
    return is_plain and bool(term.cells or term.period) and not (term.is_respelt or said.field.is_to_many)
