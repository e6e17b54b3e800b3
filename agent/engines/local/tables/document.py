"""A document as read against one store: its sentences, each planned in its surroundings."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache

from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.mentions import Mentions
from secondsource.agent.engines.local.tables.plan import Doubt, TablePlan
from secondsource.agent.engines.local.tables.planner import Planner, Read
from secondsource.agent.engines.local.tables.scope import Around
from secondsource.agent.engines.local.tables.sentences import Sentence, SentenceReader, as_text
from secondsource.agent.engines.local.tables.terms import Terms, cued
from secondsource.schemas.claim import Claim, Stretch
from secondsource.schemas.errors import StoreError, Unanswerable
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.tools.documents.blocks import blocks_to_check
from secondsource.tools.text.stretches import Stretches

_NEAREST, _FURTHEST = 8, 40
"""How many sentences of each kind around a claim are looked at, and how far back."""
_UNCLEAR_NOTE = (
    "Word the note plainly, as in “Figures cover paid orders only”, or define its terms under [tables] in"
    " secondsource.toml, or check the text with a model."
)
_STRAYING = "a question that matches the claim: the one proposed does not follow from its words"


def reaches_past(text: str, stretch: Stretch, inner: Stretch) -> bool:
    """Whether a stretch of the text has words outside another."""
    return any(map(str.isalnum, text[stretch.start : inner.start] + text[inner.end : stretch.end]))


class TableDocument:
    def __init__(self, text: str, lexicon: Lexicon, today: date) -> None:
        self.text, self.lexicon, self.today = text, lexicon, today
        blocks = [
            each for each in blocks_to_check(text) if each.kind not in ("code", "header") and not each.runs_on
        ]
        mentions = Mentions(map(as_text, blocks), lexicon, today)
        self._planner, self._terms = Planner(lexicon, today), cache(mentions.terms)
        reader = SentenceReader(lexicon, mentions, self._planner)
        self._sentences = [sentence for block in blocks for sentence in reader.read(block)]
        self._at = {each.claim: at for at, each in enumerate(self._sentences)}
        self._places = Stretches(self._at)
        self._notes = [each for each in self._sentences if each.is_a_note]
        self._unclear = [each for each in self._sentences if _may_be_a_note(each)][:_NEAREST]

    @property
    def claims(self) -> list[Claim]:
        """The sentences and cells that were read."""
        return [each.claim for each in self._sentences if each.found]

    @property
    def unread(self) -> list[Claim]:
        """The sentences that were not read, but rank or compare a stored value."""
        return [each.claim for each in self._sentences if each.failure and _ranks_a_value(each.terms)]

    @property
    def notes(self) -> list[Stretch]:
        """The sentences that only say which rows the figures cover."""
        return [each.claim for each in self._notes]

    def plan_for(self, claim: Stretch, proposed: TableAssertion | None = None) -> TablePlan:
        """That of the one sentence which the claim lies in. No part of a sentence is checked by itself."""
        touched = self._places.overlapping(claim)
        if len(touched) != 1:
            return TablePlan(obstacle="what it says of the tables")
        at = self._at[touched[0]]
        sentence = self._sentences[at]
        if sentence.is_a_note or reaches_past(self.text, claim, sentence.claim):
            return sentence.failure or TablePlan(obstacle="what the rest of it says of the tables")
        try:
            if found := self._chosen(sentence, proposed) if proposed else sentence.found:
                return self._with_unclear_notes(
                    self._planner.plan(sentence.terms, found, self._around(at)), found[0]
                )
        except Unanswerable as error:
            return TablePlan(obstacle=str(error))
        except StoreError as error:
            return TablePlan(error=str(error))
        return sentence.failure if sentence.failure and not proposed else TablePlan(obstacle=_STRAYING)

    def _chosen(self, sentence: Sentence, proposed: TableAssertion) -> Sequence[Read]:
        """The producer knows the answer, so it may only break a tie, or say what a loose word means."""
        found = sentence.found
        if found and (len(found) == 1 or found[0].cost < found[1].cost):
            return found
        with suppress(Unanswerable):
            terms = [replace(term, links=dict(term.links)) for term in sentence.terms]
            found = found or self._planner.read(terms, is_lenient=True)
        return [
            each for each in found if each.cost == found[0].cost and self._planner.is_same(each, proposed)
        ]

    def _with_unclear_notes(self, plan: TablePlan, read: Read) -> TablePlan:
        words = self.lexicon.names.table_words(read.draft.table.name) | read.draft.measure.words
        for note in self._unclear if plan.doubt is None else ():
            is_about_it = any(not (term.is_glue or words.isdisjoint(term.links)) for term in note.terms)
            if is_about_it or note.terms[0].cued("figures"):
                cause = f"“{note.claim.text}” may change what it means, and could not be read."
                return replace(plan, doubt=Doubt(cause, _UNCLEAR_NOTE))
        return plan

    def _around(self, at: int) -> Around:
        sentence, earlier = self._sentences[at], self._sentences[max(at - _FURTHEST, 0) : at]
        block = sentence.block
        opening = [each for each in self._sentences[: min(at, _NEAREST)] if len(each.block.headings) <= 1]
        subjects = [each for each in opening if _is_a_subject_line(each)]
        follows_label = block.index_of(sentence.claim.start) > len(block.label) and not sentence.label
        titles = [*block.headings, block.lead_in, block.label * follows_label, *block.header[:1]]
        headings = [*(each.terms for each in subjects), *map(self._terms, titles), sentence.label]
        above = [
            each for each in earlier if each.block.headings == block.headings[: len(each.block.headings)]
        ]
        nearby = dict.fromkeys([*opening, *list(filter(_is_a_remark, above))[-_NEAREST:], *self._unclear])
        cells = [text for column, text in enumerate(block.row) if column not in (0, block.column_index)]
        remarks = [each.terms for each in nearby if _is_a_remark(each) and each not in subjects]
        return Around(
            headings=list(filter(None, headings)),
            notes=[each.terms for each in self._notes],
            remarks=[*remarks, *map(self._terms, cells)],
            neighbours=[each.terms for each in earlier[-_NEAREST:] if each.found and each.block is block],
        )


def _is_a_remark(sentence: Sentence) -> bool:
    return sentence.failure is not None and sentence.block.kind not in ("heading", "cell")


def _is_a_subject_line(sentence: Sentence) -> bool:
    return [term.lower for term in sentence.terms[:2]] in (["subject", ":"], ["period", ":"], ["re", ":"])


def _may_be_a_note(sentence: Sentence) -> bool:
    """Whether words that were not read may say which rows the figures cover, or what a term means."""
    terms = sentence.terms
    if sentence.failure is None or any(term.quantity for term in terms):
        return False
    is_about_the_data = any((term.links or term.cells or term.period) and not term.is_glue for term in terms)
    return terms[0].cued("figures") or (is_about_the_data and bool(cued(terms, "scoping", "left_out")))


def _ranks_a_value(terms: Terms) -> bool:
    said = [term for term in terms if not term.is_glue]
    is_of_the_data = any(term.cells for term in said) and any(term.links for term in said)
    return (
        is_of_the_data
        and terms[-1].text != "?"
        and bool(cued(terms, "highest", "lowest", "frequent", "more", "less"))
    )
