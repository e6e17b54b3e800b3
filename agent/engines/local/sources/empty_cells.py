"""A table's row says nothing of a column in which its cell is empty."""

from collections.abc import Sequence

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import claimed
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.text.terms import terms


def may_ask_for_an_empty_cell(premise: Sequence[Passage], question: Question) -> bool:
    """Whether the claim names an empty column of its row, or gives a figure and names no filled one."""
    row, said = premise[0], set(question.words)
    if not row.unit.blanks:
        return False
    lang = row.source.lang
    in_prose = {term for passage in premise if not passage.unit.is_row for term in passage.terms}
    empty = (set(terms(column, lang)) - row.terms for column in row.unit.blanks)
    if any(column & said - in_prose for column in empty):
        return True
    cells = (cell.partition(": ") for cell in row.text.split("; "))
    counted = {
        term for column, _, value in cells if any(map(str.isdigit, value)) for term in terms(column, lang)
    }
    is_bare = any(not figure.unit for figure in claimed(question))
    return is_bare and not in_prose and bool(counted) and not counted & said
