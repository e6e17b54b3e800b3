"""The consistency check: every contradiction within a document, as a finding that points at both places."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from operator import attrgetter

from secondsource.agent.checks.consistency.arithmetic import (
    wrong_count_in_sentence,
    wrong_count_of_list,
    wrong_percentages,
    wrong_total_in_sentence,
    wrong_total_of_column,
    wrong_total_of_list,
)
from secondsource.agent.checks.consistency.conflict import Conflict
from secondsource.agent.checks.consistency.contradictions import (
    figures_given_twice,
    impossible_dates,
    posts_given_twice,
)
from secondsource.agent.checks.consistency.excerpts import Excerpt, sentences, whole
from secondsource.agent.checks.consistency.statements import read_statements
from secondsource.agent.protocols import Context
from secondsource.agent.verdicts import side_of
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim, LaneName, Stretch
from secondsource.schemas.report import Finding
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.documents.blocks import Block, line_number, read_blocks


class Consistency:
    def run(self, context: Context, claims: list[CheckedClaim]) -> list[Finding]:
        """Two claims that the user's data both bear out do not contradict each other, however they read."""
        reader = next(iter(context.evidence.brains_for(context.text)), context.evidence.reader)
        sure = [each for each in claims if each.lane is LaneName.DATA and side_of(each) == 2]
        found = conflicts(context.text, claims, context.lang, reader)
        return [_contradiction(context.text, e) for e in found if not (e.first in sure and e.second in sure)]


def _contradiction(text: str, conflict: Conflict) -> Finding:
    places = tuple(Stretch(start=each.start, end=each.end) for each in (conflict.first, conflict.second))
    first, second = sorted(line_number(text, place.start) for place in places)
    return Finding(
        id="",
        severity="P0",
        claim=None,
        location=f"Line {first}" if first == second else f"Lines {first} and {second}",
        problem=f"The text contradicts itself. {conflict.problem}",
        fix="Correct whichever is wrong, or say how the two differ.",
        places=places,
    )


def conflicts(text: str, claims: Sequence[Claim], lang: str, reader: Reader) -> list[Conflict]:
    """Every conflict in a document, in order.

    Arithmetic is checked in English and Spanish, and statements in English.
    """
    blocks = [block for block in read_blocks(text) if block.kind != "code" and not block.runs_on]
    found = list(_in_arithmetic(blocks, reader.today, lang)) if lang in ("en", "es") else []
    if lang == "en" and len(claims) > 1:
        statements = list(read_statements(claims, blocks, reader))
        found += figures_given_twice(statements, reader)
        found += posts_given_twice(statements)
        found += impossible_dates(statements, reader.english)
    return sorted(found, key=lambda conflict: conflict.first.start)


def _in_arithmetic(blocks: Sequence[Block], today: date, lang: str) -> Iterator[Conflict]:
    for at, block in enumerate(blocks):
        if block.kind not in ("paragraph", "item"):
            continue
        read = list(sentences(block, today, lang))
        for sentence in read:
            yield from wrong_percentages(sentence, lang)
            yield from wrong_total_in_sentence(sentence, lang)
            yield from wrong_count_in_sentence(sentence, lang)
        if read and block.text.endswith(":"):
            items = [whole(item, today, lang) for item in _items_under(at, blocks)]
            yield from wrong_total_of_list(read[-1], items, lang)
            yield from wrong_count_of_list(read[-1], items, lang)
    for column in _columns(blocks, today, lang):
        yield from wrong_total_of_column(column, lang)


def _items_under(lead_in: int, blocks: Sequence[Block]) -> Iterator[Block]:
    """Without those nested further in."""
    for at in range(lead_in + 1, len(blocks)):
        if blocks[at].kind != "item" or blocks[at].lead_in == blocks[lead_in].lead_in != blocks[lead_in].text:
            return
        if blocks[at].lead_in == blocks[lead_in].text:
            yield blocks[at]


def _columns(blocks: Sequence[Block], today: date, lang: str) -> Iterator[list[Excerpt]]:
    """Those with a value in every row."""
    for is_cell, run in groupby(blocks, key=lambda block: block.kind == "cell"):
        cells = [block for block in run if is_cell and block.column_index]
        rows = len({block.row for block in cells})
        by_column = attrgetter("column_index")
        for _, group in groupby(sorted(cells, key=by_column), key=by_column):
            if len(column := list(group)) >= max(rows, 3):
                yield [whole(block, today, lang) for block in column]
