"""Reads a document from top to bottom against one store, and plans each claim in its scope."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import pairwise, takewhile

from secondsource.agent.tables.discourse import Discourse
from secondsource.agent.tables.fitting import Fitter
from secondsource.agent.tables.focus import Context
from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.mentions import BEFORE_A_CELL, Mentions
from secondsource.agent.tables.nearby import Extent, Surroundings
from secondsource.agent.tables.periods import Calendar
from secondsource.agent.tables.plan import TablePlan, TableReading
from secondsource.agent.tables.planner import Planned, plan
from secondsource.agent.tables.questions.question import Desk
from secondsource.agent.tables.results import results
from secondsource.agent.tables.scope import Scope, Setting
from secondsource.agent.tables.segments import segments
from secondsource.agent.tables.terms import Term, Terms, cued
from secondsource.schemas.claim import Claim, Stretch
from secondsource.tools.clauses import is_finite
from secondsource.tools.documents import Block, read_blocks
from secondsource.tools.words import words

_ADDRESS_LINES = ("to", "from", "cc", "date")
_BARE_HEADERS = ("", "value", "figure", "detail", "details")
_SUBJECT_LINES = ("subject", "re", "period", "scope")
_LONGEST_LINE_LABEL = 10


@dataclass
class TableDocument:
    text: str
    today: date
    lexicon: Lexicon
    mentions: Mentions
    measures: Sequence[Measure]
    plans: dict[Claim, TablePlan] = field(default_factory=dict)
    """Every stretch of every sentence, whether or not it could be planned."""
    contexts: dict[Claim, tuple[Terms, Context]] = field(default_factory=dict)
    """The words of each, and what it takes from its surroundings."""
    sentences: list[tuple[Stretch, list[Claim]]] = field(default_factory=list)
    notes: list[Stretch] = field(default_factory=list)
    """Sentences that only say what the figures cover."""

    def parts_of(self, stretch: Stretch) -> list[Claim]:
        """The planned stretches that overlap this one. For use once the document is read."""
        first = bisect_right(self._in_order, stretch.start, key=lambda part: part.end)
        return self._in_order[first : bisect_left(self._in_order, stretch.end, key=lambda part: part.start)]

    @cached_property
    def _in_order(self) -> list[Claim]:
        return sorted(self.plans, key=lambda part: part.start)

    def plan_for(self, claim: Claim) -> TablePlan:
        """The plan for a stretch, however it was cut."""
        plans = [self.plans[part] for part in self.parts_of(claim)]
        if len(plans) == 1:
            return plans[0]
        if failed := next((each for each in plans if not each.readings), None):
            return failed
        if not plans or any(len(each.readings) > 1 for each in plans):
            return TablePlan(obstacle="what it says of the tables")
        assertions = tuple(assertion for each in plans for assertion in each.readings[0].assertions)
        guesses = tuple(guess for each in plans for guess in each.guesses)
        gaps = tuple(gap for each in plans for gap in each.gaps)
        return TablePlan((TableReading(assertions),), guesses=guesses, gaps=gaps)


def read_document(text: str, fitter: Fitter, today: date) -> TableDocument:
    blocks = [
        block for block in read_blocks(text) if block.kind not in ("code", "header") and not block.runs_on
    ]
    mentions = Mentions([_as_text(block) for block in blocks], fitter.lexicon, today)
    reader = _Reader(fitter, TableDocument(text, today, fitter.lexicon, mentions, fitter.measures))
    parsed = [(block, [] if block.kind == "cell" else mentions.sentences(block.text)) for block in blocks]
    reader.look_ahead(parsed)
    for block, sentences in parsed:
        reader.read(block, sentences)
    return reader.document


def _as_text(block: Block) -> str:
    """A cell is read with its row's label and its column's header."""
    if block.kind != "cell" or not block.column_index:
        return block.text
    is_list_of_fields = len(block.row) == 2 and block.column.lower() in _BARE_HEADERS
    label = block.row[0] if is_list_of_fields else f"{block.row[0]} / {block.column}"
    return f"{label}{BEFORE_A_CELL}{block.text}"


class _Reader:
    def __init__(self, fitter: Fitter, document: TableDocument) -> None:
        self.document, mentions = document, document.mentions
        calendar = Calendar(document.today, fitter.lexicon.schema.fiscal_year_starts)
        self.desk, self.mentions = Desk(fitter, calendar, mentions.favoured), mentions
        self.scope = Scope(fitter.lexicon, fitter.finder, calendar)
        self.discourse, self.surroundings = Discourse(self.scope), Surroundings(self.scope)

    def look_ahead(self, parsed: Sequence[tuple[Block, Sequence[Terms]]]) -> None:
        """A note under a table, or after the last figure, speaks of those above it."""
        sentences = [sentence for _, each in parsed for sentence in each]
        closing = takewhile(lambda each: not results(each), reversed(sentences))
        under_tables = (
            each[0] for (above, _), (_, each) in pairwise(parsed) if above.kind == "cell" and each
        )
        for sentence in filter(self.scope.is_a_note, (*closing, *under_tables)):
            self.surroundings.hear_remark(sentence)

    def read(self, block: Block, sentences: Sequence[Terms]) -> None:
        path = (*block.headings, block.text) if block.kind == "heading" else block.headings
        self.discourse.next_block(path)
        self.surroundings.leave(Extent.BLOCK)
        if block.kind == "cell":
            self._read_cell(block)
            return
        local = [self._setting(each) for each in (block.lead_in, block.label) if each]
        for sentence in sentences:
            self.discourse.next_sentence()
            self.surroundings.leave(Extent.SENTENCE)
            is_the_label = sentence[-1].end <= len(block.label)
            if not is_the_label or sentence[0].lower in _SUBJECT_LINES:
                self._read_sentence(block, sentence, tuple(local))

    def _setting(self, text: str) -> Setting:
        """Of a lead-in, label or header, which holds for one block."""
        terms = self.mentions.sentences(text)[-1]
        self.surroundings.hear_remark(terms, Extent.BLOCK)
        return self.scope.setting(terms, "heading")

    def _read_sentence(self, block: Block, sentence: Terms, local: tuple[Setting, ...]) -> None:
        if sentence[0].lower in _ADDRESS_LINES and len(sentence) > 1 and sentence[1].text == ":":
            return
        whole = self._stretch(block, sentence)
        is_subject_line = sentence[0].lower in _SUBJECT_LINES and ":" in block.text[:_LONGEST_LINE_LABEL]
        if block.kind == "heading" or is_subject_line:
            self.scope.adopt(sentence, "heading")
            self.surroundings.hear_heading(sentence)
            has_unit = any(term.unit for term in sentence)
            if not (results(sentence) and (has_unit or any(map(is_finite, sentence[:-1])))):
                return
        if self.scope.is_a_note(sentence):
            self.scope.adopt(sentence, "definition", is_unsure=not self.scope.is_read_in_full(sentence))
            self.surroundings.hear_remark(sentence, Extent.DOCUMENT)
            if self.scope.says_nothing_else(sentence):
                self.document.notes.append(whole)
            return
        if not any(map(is_finite, sentence)) and not results(sentence) and cued(sentence, "all", "all_time"):
            # "All statuses again."
            self.scope.adopt(sentence, "definition")
        if sentence[-1].text == "?":
            is_answered_here = sentence[-1].end < len(block.text)
            self.surroundings.hear_remark(sentence, Extent.BLOCK if is_answered_here else Extent.SECTION)
            return
        claims = [self._plan(block, part, part, local) for part in segments(sentence)]
        self.document.sentences.append((whole, claims))
        opens_the_text = not any(plan.readings for plan in self.document.plans.values())
        is_a_remark = not results(sentence) and sentence[-1].text != ","  # A greeting ends in a comma.
        if opens_the_text and is_a_remark and any(map(self.scope.may_narrow, sentence)):
            is_sure = cued(sentence, "only") and self.scope.is_read_in_full(sentence)
            self.scope.adopt(sentence, "definition", is_unsure=not is_sure)

    def _read_cell(self, block: Block) -> None:
        if not block.column_index:
            return
        text = _as_text(block)
        terms = [term for sentence in self.mentions.sentences(text) for term in sentence]
        shift = len(text) - len(block.text)
        own = [term for term in terms if term.start >= shift]
        if not own:
            return
        self.discourse.lose_track()
        label = [term for term in terms if term not in own and not term.is_punctuation]
        for term in label:
            if term.text == block.row[0] and self._heads(block.header[0], term):
                term.loose = 0
        local = (self._setting(block.header[0]),) if block.header[0] else ()
        for part in segments(own):
            said = part if self.discourse.shares == "sentence" else [*label, *part]
            claim = self._plan(block, said, part, local, shift)
            self.document.sentences.append((claim, [claim]))

    def _heads(self, header: str, value: Term) -> bool:
        """Whether a header names the column or table that holds a value."""
        lexicon = self.document.lexicon
        names = [lexicon.name_of(cell.column) for cell in value.cells]
        return any(lexicon.link(word, name) for word in words(header) for name in names)

    def _plan(
        self, block: Block, terms: Terms, spanned: Terms, local: tuple[Setting, ...], shift: int = 0
    ) -> Claim:
        """The claim spans only `spanned` of its terms, whose offsets run `shift` ahead of the block's."""
        context = self.discourse.context(terms, local, self.surroundings.nearby())
        planned = plan(self.desk, terms, context)
        self._follow(planned, terms, block)
        place = self._stretch(block, spanned, shift)
        wording = _as_text(block)[terms[0].start : terms[-1].end]
        if block.kind == "cell":
            wording = wording.replace(BEFORE_A_CELL, ": ").replace(" / ", ", ")
        claim = Claim(
            start=place.start,
            end=place.end,
            text=wording[:1].upper() + wording[1:],
            section=block.headings[-1] if block.headings else "",
            answers=planned.answers,
        )
        self.document.plans[claim] = planned.plan
        self.document.contexts[claim] = terms, context
        return claim

    def _follow(self, planned: Planned, terms: Terms, block: Block) -> None:
        has_a_result = results(terms) or cued(terms, "highest", "lowest")
        if block.kind != "cell":
            hear = (
                self.surroundings.hear_claim
                if planned.focus or has_a_result
                else self.surroundings.hear_remark
            )
            hear(terms)
        if planned.focus:
            self.discourse.remember(planned.focus)
            return
        if has_a_result:
            self.discourse.lose_track()
            self.discourse.is_lost = True
        self.discourse.notice(terms)

    def _stretch(self, block: Block, terms: Sequence[Term], shift: int = 0) -> Stretch:
        start, end = block.locate(terms[0].start - shift, terms[-1].end - shift)
        return Stretch(start=start, end=end)
