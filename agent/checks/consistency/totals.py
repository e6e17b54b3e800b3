"""Parts that do not add up to their total: in a sentence, a list or a table."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from secondsource.agent.checks.consistency.conflict import Conflict, is_only, phrases, says
from secondsource.agent.checks.consistency.passages import Passage, are_apart, intervals, shown
from secondsource.schemas.claim import Stretch
from secondsource.tools.text.words import word_lists, words
from secondsource.tools.values.quantities import Quantity

Stated = tuple[Passage, Quantity]
_LONGEST_LABEL = 3


def in_a_sentence(sentence: Passage, lang: str) -> Iterator[Conflict]:
    """ "We have 40 staff: 20 cooks, 15 waiters and 5 porters"."""
    if len(sentence.figures) < 3:
        return
    total, *parts = sentence.figures
    link = sentence.text[total.end : parts[0].start]
    ends = [*(each.start for each in parts[1:]), len(sentence.text)]
    labels = [sentence.text[part.end : end] for part, end in zip(parts, ends, strict=True)]
    # Longer labels say what the parts do, and one thing may do two of those.
    are_kinds = all(len(_without_joiners(label, lang)) <= _LONGEST_LABEL for label in labels)
    is_whole = says(link, "breakdown", lang) or (
        re.search(r":\s*$", link) and are_kinds and _is_additive(sentence, total, labels, lang)
    )
    if is_whole and not says(sentence.text[total.end :], "partial", lang):
        yield from _compared((sentence, total), [(sentence, part) for part in parts])


def in_a_list(lead_in: Passage, items: Sequence[Passage], lang: str) -> Iterator[Conflict]:
    is_a_total = says(lead_in.text, "total", lang) or says(lead_in.text, "breakdown", lang)
    if not is_a_total or len(lead_in.figures) != 1 or says(lead_in.text, "partial", lang):
        return
    if all(len(item.figures) == 1 for item in items) and not says(lead_in.text, "not_added", lang):
        yield from _compared((lead_in, lead_in.figures[0]), [(item, item.figures[0]) for item in items])


def in_a_table(cells: Sequence[Passage], lang: str) -> Iterator[Conflict]:
    """`cells` are those of one column, from the top."""
    *rows, last = cells
    label = last.block.row[0]
    names_the_rest = says(label, "total", lang) and len(words(label)) <= 2
    if not names_the_rest or any(says(cell.block.row[0], "total", lang) for cell in rows):
        return
    if any(len(cell.figures) != 1 for cell in cells) or says(last.block.column, "not_added", lang):
        return
    values = [cell.figures[0].value for cell in rows]
    # A last row that lies among the others is their average, and one of percentages is seldom their sum.
    if last.figures[0].unit != "%" and rows and not min(values) <= last.figures[0].value <= max(values):
        yield from _compared((last, last.figures[0]), [(cell, cell.figures[0]) for cell in rows])


def _without_joiners(label: str, lang: str) -> list[str]:
    return [word for word in words(label) if word not in phrases("and", lang)]


def _is_additive(sentence: Passage, total: Quantity, labels: Sequence[str], lang: str) -> bool:
    """Money splits. A count does so only if its parts are kinds of it, and not things that it does."""
    if total.unit in word_lists("secondsource.tools.values", "quantities")["currencies"]:
        return not says(sentence.text, "not_added", lang)
    return says(sentence.text[: sentence.figures[1].start], "total", lang) or (
        not total.unit
        and all(
            len(_without_joiners(label, lang)) == 1 or is_only(words(label)[0], "places", lang)
            for label in labels
            if words(label)
        )
    )


def _compared(total: Stated, parts: Sequence[Stated]) -> Iterator[Conflict]:
    figures = [figure for _, figure in parts]
    ends = intervals([total[1], *figures])
    if len(parts) < 2 or not ends or any(figure.unit != total[1].unit for figure in figures):
        return
    added = sum((low for low, _ in ends[1:]), Decimal(0)), sum((high for _, high in ends[1:]), Decimal(0))
    if are_apart(ends[0], added):
        first, last = (passage.place_of(figure) for passage, figure in (parts[0], parts[-1]))
        result = shown(sum((figure.value for figure in figures), Decimal(0)))
        problem = f"The parts add up to {result}, but the total is given as {total[0].written(total[1])}."
        yield Conflict(total[0].place_of(total[1]), Stretch(start=first.start, end=last.end), problem)
