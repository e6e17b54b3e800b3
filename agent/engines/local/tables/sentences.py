"""Reads each whole sentence of a document by itself, and each cell with its row and column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from secondsource.agent.engines.local.tables.columns import identifies
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.mentions import Mentions
from secondsource.agent.engines.local.tables.names import naming
from secondsource.agent.engines.local.tables.plan import TablePlan
from secondsource.agent.engines.local.tables.planner import Planner, Read
from secondsource.agent.engines.local.tables.scope import is_a_note
from secondsource.agent.engines.local.tables.terms import Term, Terms, cued
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import StoreError, Unanswerable
from secondsource.schemas.table_assertion import Ask
from secondsource.tools.documents.blocks import Block
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.values.cell_dates import read_date

_BARE_HEADERS = ("", "value", "figure", "detail", "details")
_UNIT_OF_COLUMN = re.compile(r",? \(?([$€£%])\)?$")
_LONGEST_LABEL = 6


@dataclass(frozen=True, eq=False)
class Sentence:
    block: Block
    terms: Terms
    claim: Claim
    """What it would be as a claim."""
    label: Terms = ()
    """Words before a colon, which were not read with it."""
    found: Sequence[Read] = ()
    """Its readings, plainest first."""
    failure: TablePlan | None = None
    """Why it has none."""
    is_a_note: bool = False


def as_text(block: Block) -> str:
    """A cell's is "row, column = cell", with any sign of a unit moved from the header to the figure."""
    if block.kind != "cell" or not block.column_index:
        return block.text
    header, cell = block.column, block.text
    if (unit := _UNIT_OF_COLUMN.search(header)) and cell[0].isdigit() and unit[1] not in cell:
        header, cell = header[: unit.start()], f"{cell}%" if unit[1] == "%" else unit[1] + cell
    is_list_of_fields = len(block.row) == 2 and header.lower() in _BARE_HEADERS
    return f"{block.row[0]} = {cell}" if is_list_of_fields else f"{block.row[0]}, {header} = {cell}"


class SentenceReader:
    def __init__(self, lexicon: Lexicon, mentions: Mentions, planner: Planner) -> None:
        self._lexicon, self._mentions, self._planner = lexicon, mentions, planner

    def read(self, block: Block) -> Iterator[Sentence]:
        if block.kind == "cell":
            if block.column_index and any(map(str.isalnum, block.text)):
                text = as_text(block)
                claim = _claim(block, 0, len(block.text), text.replace(" = ", ": "))
                yield self._read(Sentence(block, self._mentions.terms(text), claim), None)
            return
        previous = None
        for span in sentence_spans(block.text):
            backwards = self._mentions.terms(block.text, *span)[::-1]
            if terms := list(dropwhile(lambda term: term.text in ".!", backwards))[::-1]:
                previous = self._read_prose(block, terms, previous)
                yield previous

    def _read_prose(self, block: Block, terms: Terms, previous: Sentence | None) -> Sentence:
        whole = _sentence(block, terms)
        if is_a_note(terms, self._lexicon):
            return replace(whole, is_a_note=True)
        whole = self._read(whole, previous)
        colon = next((at for at, term in enumerate(terms[:_LONGEST_LABEL]) if term.text == ":"), 0)
        if whole.found or not (colon and cued(terms[colon + 1 :], "be", "have")):
            return whole
        # "Stock: there are 8 crates." The label is left to be a claim of its own, if it is one.
        rest = self._read(replace(_sentence(block, terms[colon + 1 :]), label=terms[:colon]), None)
        return rest if rest.found else whole

    def _read(self, sentence: Sentence, previous: Sentence | None) -> Sentence:
        try:
            found = self._readings(sentence.terms, previous)
        except Unanswerable as error:
            return replace(
                sentence, failure=TablePlan(obstacle=str(error), hints=self._hints(sentence.terms))
            )
        except StoreError as error:
            return replace(sentence, failure=TablePlan(error=str(error)))
        answers = tuple(term.text for term in found[0].question.answers if term)
        return replace(sentence, found=found, claim=sentence.claim.model_copy(update={"answers": answers}))

    def _hints(self, terms: Terms) -> tuple[str, ...]:
        """Why a column that the sentence names, or the only dates that it could test, are kept as text."""
        is_dated, hints = any(term.period for term in terms), []
        for table in self._lexicon.tables_for(terms):
            lacks_dates = is_dated and all(column.kind != "date" for column in table.columns)
            for column in (each for each in table.columns if each.why_text):
                is_named = naming([self._lexicon.names.own(column.ref)], terms)
                if is_named or (lacks_dates and any(map(read_date, column.values))):
                    hints.append(f"Note that {column.why_text}")
        return tuple(hints)

    def _readings(self, terms: Terms, previous: Sentence | None) -> list[Read]:
        """A pronoun that opens a sentence stands for what the one before was about, and for nothing else."""
        pronoun, *rest = terms
        if not (pronoun.cued("they", "it") and rest and previous and previous.found):
            return self._planner.read(terms)
        draft, assertion = previous.found[0].draft, previous.found[0].asked.readings[0][0]
        is_a_count = assertion.ask is Ask.VALUE and draft.measure.function == "count"
        has_one_noun = all(each.term.cells or not each.field.route for each in draft.filters)
        if (
            pronoun.cued("they")
            and is_a_count
            and has_one_noun
            and (rows := assertion.figure)
            and not (rows.per or rows.without)
        ):
            return self._planner.read(rest, rows)
        names = [each.term for each in draft.filters if identifies(each.field.column, self._lexicon.schema)]
        if pronoun.cued("it") and names == previous.terms[:1] and names[0].cells:
            name = replace(names[0], start=pronoun.start, end=pronoun.end)
            owner = Term("'s", name.end, name.end, cues=frozenset(["idle"]))
            return self._planner.read([name, *[owner] * (pronoun.lower in ("its", "his", "her")), *rest])
        return self._planner.read(terms)


def _sentence(block: Block, terms: Terms) -> Sentence:
    start, end = terms[0].start, terms[-1].end
    return Sentence(block, terms, _claim(block, start, end, block.text[start:end]))


def _claim(block: Block, start: int, end: int, wording: str) -> Claim:
    first, last = block.locate(start, end)
    section = block.text if block.kind == "heading" else block.headings[-1] if block.headings else ""
    return Claim(start=first, end=last, text=wording[:1].upper() + wording[1:], section=section)
